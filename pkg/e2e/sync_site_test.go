package e2e

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// syncPart is a component whose chart holds the given objects. Each needs the one before it.
type syncPart struct{ name, mode, objects, gate string }

func appPart(objects string) syncPart { return syncPart{name: "app", objects: objects} }

func syncSite(t *testing.T) site {
	t.Helper()
	t.Parallel()
	return newSite(t, testcluster.Helm4)
}

// syncBundle compiles the parts into the folder out, as the bundle of the given name.
func (s site) syncBundle(out, name string, parts ...syncPart) {
	s.t.Helper()
	var charts []testcluster.Chart
	for _, part := range parts {
		templates := testcluster.Files{"templates/all.yaml": part.objects}
		charts = append(charts, testcluster.Chart{Name: part.name, Version: "1.0.0", Files: templates})
	}
	source := testcluster.ServeCharts(s.t, charts...)
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	refs := "\n  componentRefs:"
	previous := ""
	for _, part := range parts {
		const ref = "\n    - {name: %s, syncMode: %s, dependencyRefs: [%s], waitFor: [%s]}"
		registry += registryEntry(part.name, source, s.namespace)
		refs += fmt.Sprintf(ref, part.name, cmp.Or(part.mode, "full"), previous, part.gate)
		previous = part.name
	}
	files := catalog(source, s.namespace, refs)
	files["registry.yaml"] = registry
	s.bundle(out, files, "--deployer", "manifests", "--name", name)
}

// syncApp compiles one component into "out", and syncs it.
func (s site) syncApp(mode, objects string, flags ...string) testcluster.Result {
	s.t.Helper()
	s.syncBundle("out", s.namespace, syncPart{name: "app", mode: mode, objects: objects})
	return s.sync(flags...)
}

func (s site) sync(flags ...string) testcluster.Result {
	s.t.Helper()
	return s.Run(binary, append([]string{"sync", "out"}, flags...)...)
}

// syncInBackground starts a sync of "out", which ends with the test at the latest.
func (s site) syncInBackground(flags ...string) *exec.Cmd {
	s.t.Helper()
	args := append([]string{"sync", "out", "--kubeconfig", s.cluster.Kubeconfig}, flags...)
	cmd := exec.CommandContext(s.t.Context(), binary, args...)
	cmd.Dir = s.Dir
	cmd.Env = []string{"HOME=" + s.Dir}
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = cmd.Wait() }) // it has been killed
	return cmd
}

func (s site) kubectl(args ...string) string {
	s.t.Helper()
	return s.Run("kubectl", append([]string{"-n", s.namespace}, args...)...).Stdout
}

func (s site) syncEdit(object, patch string) {
	s.t.Helper()
	s.kubectl("patch", object, "--type=merge", "-p", patch)
}

func (s site) syncWantValue(name, want string) {
	s.t.Helper()
	if got := s.object(s.namespace, "configmaps/"+name).Data["v"]; got != want {
		s.t.Errorf("ConfigMap %s holds %q, want %q", name, got, want)
	}
}

func (s site) syncInventory(which string) string {
	s.t.Helper()
	return s.object("kube-system", "configmaps/aicr."+s.namespace+"."+which).Data["inventory.json"]
}

func (s site) syncJobUID(name string) string {
	s.t.Helper()
	return s.removalLives("/apis/batch/v1/namespaces/" + s.namespace + "/jobs/" + name).Metadata.UID
}

// syncPrints checks that stdout has the texts in that order. NS stands for the site's namespace.
func (s site) syncPrints(result testcluster.Result, inOrder ...string) {
	s.t.Helper()
	var found bool
	rest := strings.Join(strings.Fields(result.Stdout), " ")
	for _, text := range inOrder {
		_, rest, found = strings.Cut(rest, strings.ReplaceAll(text, "NS", s.namespace))
		if !found {
			s.t.Fatalf("stdout lacks %q, or has it too early:\n%s%s", text, result.Stdout, result.Stderr)
		}
	}
}

func syncMap(name, value string) string { return "---\n" + configMap(name, "v: "+value) }

// syncWidget is a resource of the kind that removalCRD defines.
func syncWidget(group, metadata string) string {
	return "\n---\n{apiVersion: " + group + "/v1, kind: Widget, metadata: {" + metadata + "}}\n"
}

// ownedByWidget returns the metadata of an object that a live Widget owns.
func (s site) ownedByWidget(name, group, widget string) string {
	s.t.Helper()
	uid := s.kubectl("get", "widgets."+group+"/"+widget, "-o", "jsonpath={.metadata.uid}")
	const metadata = "{name: %s, ownerReferences: [{apiVersion: %s/v1, kind: Widget, name: %s, uid: %s}]}"
	return fmt.Sprintf(metadata, name, group, widget, uid)
}

func syncSecret(value string) string {
	return "---\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + value + "}}\n"
}

const syncHeld = testcluster.HoldAnnotation + ": held"

func syncHook(event string, weight int) string {
	return fmt.Sprintf("helm.sh/hook: %s, helm.sh/hook-weight: '%d'", event, weight)
}

func syncJob(name, image, annotations, podAnnotations string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s, annotations: {%s}}
spec:
  template:
    metadata: {annotations: {%s}}
    spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}
`, name, annotations, podAnnotations, image)
}
