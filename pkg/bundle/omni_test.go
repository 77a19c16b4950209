package bundle_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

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
		text, err := os.ReadFile(name)
		must(t, err)
		if !strings.HasSuffix(name, "-resources.yaml") { // not a template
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
	b, d := bundle.Build(t.Context(), recipeOf(t, app), options)
	if b == nil || !strings.Contains(d.String(), "app changes from one-time to full") {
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
	appended := recipeOf(t, once("m"), part{name: "n", template: mapOf("n", "")}, once("z"))
	_, d := bundle.Build(t.Context(), appended, options)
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
	once := part{name: "a", ref: "syncMode: one-time", template: mapOf("a", "")}
	for want, parts := range map[string][]part{
		"Namespace shop moves from m (full) to a (one-time)": {once, job},
		"Job job of m changes":                               {newImage},
	} {
		_, d := bundle.Build(t.Context(), recipeOf(t, parts...), options)
		if len(d) != 1 || !strings.Contains(d[0].Message, want) {
			t.Errorf("want %s, got %q", want, d)
		}
	}
}
