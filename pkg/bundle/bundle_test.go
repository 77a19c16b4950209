package bundle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/golden"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

func TestGolden(t *testing.T) {
	names := []string{"upstream", "manifests", "kustomize", "pre-namespace", "pre-configmap", "pre-chart-post", "talos"}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			catalog := "shapes"
			criteria := recipe.Criteria{Platform: name}
			if name == "talos" {
				catalog = "talos"
				criteria = recipe.Criteria{OS: "talos"}
			}
			dir := write(t, build(t, catalogs+catalog, criteria))
			golden.Golden(t, "../../testdata/golden/helm/"+name, dir, golden.WithoutDigests)
		})
	}
}

type object struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Data map[string]string
}

func decode(t *testing.T, text []byte) (o object) {
	t.Helper()
	if err := yaml.Unmarshal(text, &o); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return o
}

func TestBuiltInTalosMovesPrivilegedComponents(t *testing.T) {
	b := build(t, "", recipe.Criteria{Service: "eks", Accelerator: "h100", Intent: "training", OS: "talos"})
	releases := b.Releases()
	privileged := []string{
		"gpu-operator",
		"network-operator",
		"nvsentinel",
		"nvidia-dra-driver-gpu",
		"nodewright-operator",
	}
	for _, name := range privileged {
		i := slices.IndexFunc(releases, func(r bundle.Release) bool { return r.Name == name })
		if i < 1 {
			t.Errorf("%s and its pre release are not in %v", name, releases)
			continue
		}
		pre := releases[i-1]
		main := releases[i]
		want := "privileged-" + name
		namespace := decode(t, b.File(pre.Folder+"/namespaces.yaml")).Metadata
		if pre.Name != name+"-pre" || pre.Namespace != want || main.Namespace != want || namespace.Name != want {
			t.Errorf("%v and %v declare %q, want all in %s", pre, main, namespace.Name, want)
		}
		labels := map[string]string{
			"app.kubernetes.io/managed-by": "aicr",
			"app.kubernetes.io/component":  name,
			"aicr.run/os":                  "talos",
		}
		for _, mode := range []string{"enforce", "audit", "warn"} {
			labels["pod-security.kubernetes.io/"+mode] = "privileged"
		}
		if diff := cmp.Diff(labels, namespace.Labels); diff != "" {
			t.Errorf("labels of %s (-want +got):\n%s", want, diff)
		}
	}
}

func TestBuiltInUbuntuMovesNothing(t *testing.T) {
	b := build(t, "", recipe.Criteria{Service: "eks", Accelerator: "h100", Intent: "training", OS: "ubuntu"})
	for _, r := range b.Releases() {
		if strings.HasPrefix(r.Namespace, "privileged-") {
			t.Errorf("%s is in %s", r.Name, r.Namespace)
		}
	}
}

func TestSameBytesFromAnyFolder(t *testing.T) {
	moved := filepath.Join(t.TempDir(), "another place")
	if err := os.CopyFS(moved, os.DirFS(catalogs+"shapes")); err != nil {
		t.Fatal(err)
	}
	for _, platform := range []string{"upstream", "kustomize", "pre-chart-post"} {
		criteria := recipe.Criteria{Platform: platform}
		here := build(t, catalogs+"shapes", criteria)
		there := build(t, moved, criteria)
		if diff := cmp.Diff(string(here.File("checksums.txt")), string(there.File("checksums.txt"))); diff != "" {
			t.Errorf("%s:\n%s", platform, diff)
		}
	}
}

func TestTextSurvivesHelm(t *testing.T) {
	helm := need.Tool(t, "helm")
	want := map[string]string{
		"alert":      "{{ $labels.job }} is down",
		"silent":     "{{ .pod }}",
		"odd":        "{{{ a }}} {{- b -}} {{/* c */}} {",
		"missing":    "<no value>",
		"block":      "one <no value>\n---\n{{ two }}\n",
		"<no value>": "key",
	}
	data, err := yaml.Marshal(map[string]any{"data": want})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	testcluster.Files{
		"overlays/base.yaml": `
kind: RecipeMetadata
metadata: {name: base}
spec: {componentRefs: [{name: app, manifestFiles: [_text.raw.yaml]}]}`,
		"overlays/eks.yaml": "{kind: RecipeMetadata, metadata: {name: eks}, spec: {criteria: {service: eks}}}",
		"_text.raw.yaml":    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: text}\n" + string(data),
	}.Write(t, dir)
	written := write(t, build(t, dir, recipe.Criteria{Service: "eks"}))
	cmd := exec.CommandContext(t.Context(), helm, "template", "app", filepath.Join(written, "001-app"))
	cmd.Env = []string{"HOME=" + dir, "KUBECONFIG=" + filepath.Join(dir, "none")}
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, decode(t, out).Data); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
