package bundle_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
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
		part{name: "b", ref: "bootstrap: true", template: objectOf("v1", "Namespace", "name: shop, labels: {team: web}")})
	for deployer, objects := range map[string][]kube.Object{
		"talos": inlined(t, compile(t, r, "talos", bundle.Options{}).File("patches/controlplane.yaml")),
		"omni":  objectsIn(t, compile(t, r, "omni", bundle.Options{}).File("001-a/a.yaml")),
	} {
		if meta := objects[0].Node.Get("metadata"); meta.Get("labels", "team").Str() != "web" || !meta.Get("annotations").IsEmpty() {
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
	for config, patch := range map[string]string{"controlplane.yaml": "controlplane.yaml", "worker.yaml": "gpu-nodes.yaml"} {
		run("machineconfig", "patch", config, "--patch", "@"+filepath.Join(out, "patches", patch), "-o", "patched-"+config)
		run("validate", "-m", "metal", "--strict", "-c", "patched-"+config)
	}
	config, err := os.ReadFile(filepath.Join(dir, "patched-controlplane.yaml"))
	must(t, err)
	if objects := inlined(t, config); len(objects) != 2 || objects[1].Node.Get("data", "text").Str() != text {
		t.Errorf("the config holds:\n%s", kube.Encode(objects))
	}
	config, err = os.ReadFile(filepath.Join(dir, "patched-worker.yaml"))
	must(t, err)
	if modules := parseYAML(t, config)[0].Get("machine", "kernel", "modules").List(); len(modules) != 1 || modules[0].Get("name").Str() != "nvidia" {
		t.Errorf("the worker loads %v", modules)
	}
}

// fieldsOf adds the path of each scalar.
func fieldsOf(n *yml.Node, path string, fields map[string]bool) {
	for _, f := range n.Fields {
		fieldsOf(f.Value, path+"."+f.Key, fields)
	}
	for _, item := range n.List() {
		fieldsOf(item, path+"[]", fields)
	}
	if len(n.Fields)+len(n.List()) == 0 {
		fields[path] = true
	}
}

func templateFields(t *testing.T, text []byte, fields map[string]bool) {
	for _, doc := range parseYAML(t, text) {
		if kind := doc.Get("kind").Str(); kind != "" {
			fieldsOf(doc, kind, fields)
		}
	}
}

func TestOmniKnowsEveryField(t *testing.T) {
	// From the YAML tags in Omni's client/pkg/template/internal/models: those that its examples lack.
	fromModels := []string{"ControlPlane.machineClass.name", "ControlPlane.machineClass.size", "Workers.patches[].file"}
	examples, _ := filepath.Glob(filepath.Join(need.SharedData(t, "schemas/omni"), "*.yaml"))
	known := map[string]bool{}
	written := map[string]bool{}
	for _, name := range examples {
		if text, err := os.ReadFile(name); err != nil {
			t.Fatal(err)
		} else if !strings.HasSuffix(name, "-resources.yaml") { // not a template
			templateFields(t, text, known)
		}
	}
	templateFields(t, compile(t, sample(t, ""), "omni", bundle.Options{}).File("cluster-template.yaml"), written)
	maps.DeleteFunc(written, func(path string, _ bool) bool { return known[path] })
	assertLines(t, slices.Sorted(maps.Keys(written)), fromModels...)
}

func TestOmniWarnsOfAModeChange(t *testing.T) {
	app := part{name: "app", entry: "syncMode: one-time", template: mapOf("a", "")}
	options := optionsFor("omni", bundle.Options{})
	options.Previous = write(t, compile(t, recipeOf(t, app), "omni", options))
	_, d := bundle.Build(t.Context(), recipeOf(t, app), options)
	quiet(t, d)
	app.ref = "syncMode: full"
	if b, d := bundle.Build(t.Context(), recipeOf(t, app), options); b == nil || !strings.Contains(d.String(), "app changes from one-time to full") {
		t.Errorf("got %q", d)
	}
	options.Previous = filepath.Join(t.TempDir(), "absent")
	_, d = bundle.Build(t.Context(), recipeOf(t, app), options)
	quiet(t, d)
}

func TestOmniWarnsOfAOneTimeGroupThatMoves(t *testing.T) {
	once := func(name string) part {
		return part{name: name, entry: "syncMode: one-time", template: mapOf(name, "")}
	}
	options := optionsFor("omni", bundle.Options{})
	options.Previous = write(t, compile(t, recipeOf(t, once("m")), "omni", options))
	_, d := bundle.Build(t.Context(), recipeOf(t, once("m"), part{name: "n", template: mapOf("n", "")}, once("z")), options)
	quiet(t, d)
	_, d = bundle.Build(t.Context(), recipeOf(t, once("a"), once("m")), options)
	if len(d) != 1 || !strings.Contains(d[0].Message, "a one-time group of m has a new name or place") {
		t.Errorf("got %q", d)
	}
}

func TestOmniWarnsOfObjectsThatItCannotChange(t *testing.T) {
	job := part{name: "m", ref: "hooks: keep", template: hookOf("name: job", "pre-install", 0)}
	options := optionsFor("omni", bundle.Options{})
	options.Previous = write(t, compile(t, recipeOf(t, job), "omni", options))
	newImage := part{name: "m", ref: job.ref, template: strings.Replace(job.template, "a:1", "a:2", 1)}
	for want, parts := range map[string][]part{
		"Namespace shop moves from m (full) to a (one-time)": {{name: "a", ref: "syncMode: one-time", template: mapOf("a", "")}, job},
		"Job job of m changes":                               {newImage},
	} {
		if _, d := bundle.Build(t.Context(), recipeOf(t, parts...), options); len(d) != 1 || !strings.Contains(d[0].Message, want) {
			t.Errorf("want %s, got %q", want, d)
		}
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
	refusal := regexp.MustCompile(`(?s)take \d{7} bytes \(\d\.\d MiB\), over the budget of 1048576.*KiB: CustomResourceDefinition prometheuses.*aicr sync`)
	if b, d := bundle.Build(t.Context(), r, bundle.Options{Deployer: "talos"}); b != nil || !refusal.MatchString(d.String()) {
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
		objects = objects + len(objectsIn(t, text))
	}
	if want := len(layout(t, compile(t, r, "manifests", bundle.Options{}))); objects != want || len(names) < 4 {
		t.Errorf("%d groups hold %d of %d objects", len(names), objects, want)
	}
}
