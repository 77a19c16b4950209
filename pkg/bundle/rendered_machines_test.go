package bundle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcharts"
)

func inlined(t *testing.T, config []byte) (objects []kube.Object) {
	for _, m := range parseYAML(t, config)[0].Get("cluster", "inlineManifests").List() {
		objects = append(objects, objectsIn(t, []byte(m.Get("contents").Str()))...)
	}
	return objects
}

// Talos only creates, and Omni takes an object once, so whichever copy comes first must be whole.
func TestRenderedSharedNamespaceKeepsItsLabels(t *testing.T) {
	r := recipeOf(t, part{name: "a", ref: "bootstrap: true", template: mapOf("a", "")},
		part{
			name:     "b",
			ref:      "bootstrap: true",
			template: objectOf("v1", "Namespace", "name: shop, labels: {team: web}"),
		})
	for deployer, objects := range map[string][]kube.Object{
		"talos": inlined(t, compile(t, r, "talos", bundle.Options{}).File("patches/controlplane.yaml")),
		"omni":  objectsIn(t, compile(t, r, "omni", bundle.Options{}).File("001-a/a.yaml")),
	} {
		meta := objects[0].Node.Get("metadata")
		if meta.Get("labels", "team").Str() != "web" || !meta.Get("annotations").IsEmpty() {
			t.Errorf("%s: the first Namespace has %s", deployer, meta)
		}
	}
}

func TestTalosctlAcceptsThePatches(t *testing.T) {
	talosctl := need.Tool(t, "talosctl")
	dir := t.TempDir()
	run := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), talosctl, args...)
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + dir}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("talosctl %v: %v\n%s", args, err, output)
		}
	}
	const text = "one: $patch\n---\n  two\n"
	out := write(t, compile(t, sample(t, text), "talos", bundle.Options{}))
	run("gen", "config", "lab", "https://127.0.0.1:6443")
	patches := map[string]string{"controlplane.yaml": "controlplane.yaml", "worker.yaml": "gpu-nodes.yaml"}
	for config, patch := range patches {
		patchFile := filepath.Join(out, "patches", patch)
		run("machineconfig", "patch", config, "--patch", "@"+patchFile, "-o", "patched-"+config)
		run("validate", "-m", "metal", "--strict", "-c", "patched-"+config)
	}
	config, err := os.ReadFile(filepath.Join(dir, "patched-controlplane.yaml"))
	must(t, err)
	if objects := inlined(t, config); len(objects) != 2 || objects[1].Node.Get("data", "text").Str() != text {
		t.Errorf("the config holds:\n%s", kube.Encode(objects))
	}
	config, err = os.ReadFile(filepath.Join(dir, "patched-worker.yaml"))
	must(t, err)
	modules := parseYAML(t, config)[0].Get("machine", "kernel", "modules").List()
	if len(modules) != 1 || modules[0].Get("name").Str() != "nvidia" {
		t.Errorf("the worker loads %v", modules)
	}
}

func TestRenderedPrometheusStack(t *testing.T) {
	var stack strings.Builder
	for _, r := range testcharts.Rendered(t) {
		if r.Name == "prometheus-operator-crds" || r.Name == "kube-prometheus-stack" {
			for _, f := range r.Files {
				stack.WriteString("---\n" + strings.ReplaceAll(f.Text, "{{", `{{"{{"}}`))
			}
		}
	}
	r := recipeOf(t, part{name: "stack", ref: "bootstrap: true, hooks: keep", template: stack.String()})
	refusal := regexp.MustCompile(`(?s)take \d{7} bytes \(\d\.\d MiB\), over the budget of 1048576` +
		`.*KiB: CustomResourceDefinition prometheuses.*aicr sync`)
	inTalos, d := bundle.Build(t.Context(), r, bundle.Options{Deployer: "talos"})
	if inTalos != nil || !refusal.MatchString(d.String()) {
		t.Errorf("talos: got %s", d)
	}
	b := compile(t, r, "omni", bundle.Options{})
	names := map[string]bool{}
	objects := 0
	for _, group := range parseYAML(t, b.File("cluster-template.yaml"))[0].Get("kubernetes", "manifests").List() {
		name := group.Get("name").Str()
		text := b.File(group.Get("file").Str())
		if names[name] || len(text) == 0 || len(text) > 1<<20 {
			t.Errorf("group %s is there twice, or has %d bytes", name, len(text))
		}
		names[name] = true
		objects += len(objectsIn(t, text))
	}
	if want := len(layout(t, compile(t, r, "manifests", bundle.Options{}))); objects != want || len(names) < 4 {
		t.Errorf("%d groups hold %d of %d objects", len(names), objects, want)
	}
}
