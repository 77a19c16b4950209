package recipe_test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/recipe"
)

const files = `
-- c/overlays/eks.yaml --
metadata: {name: eks}
spec:
  criteria: {service: eks}
  constraints: [{name: K8s.server.version, value: ">= 1.30"}]
  componentRefs:
    - {name: app, source: "oci://r", version: 1.10, dependencyRefs: ["no", spare],
       overrides: {a: null, b: "on", c: 1.5}}
    - {name: "no", path: overlays}
    - {name: spare, overrides: {enabled: false}}
`

func load(t *testing.T, layers recipe.Layers) *recipe.Catalog {
	t.Helper()
	c, d := recipe.Load(layers)
	if len(d) > 0 {
		t.Fatal(d)
	}
	return c
}

func external(dirs ...string) recipe.Layers { return recipe.Layers{Dirs: dirs, ExternalOnly: true} }

func read(t *testing.T, c *recipe.Catalog, text string) (*recipe.Recipe, diag.List) {
	t.Helper()
	if err := os.WriteFile("r", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return c.ReadRecipe("r")
}

func TestLoadReportsMissingLayers(t *testing.T) {
	testcatalog.Write(t, "-- broken/overlays/a.yaml --\nspec: {}")
	const absent = "--data absent: error: cannot open the catalog folder: no such file or directory"
	for name, c := range map[string]struct {
		layers recipe.Layers
		want   string
	}{
		"no layer":  {layers: external(), want: "--external-only: error: no catalog is left"},
		"no folder": {layers: external("absent"), want: absent},
		"the other layers are still read": {
			layers: external("absent", "broken"),
			want:   absent + "\n" + `broken/overlays/a.yaml:1:1: error: the document needs a value for "metadata"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			catalog, d := recipe.Load(c.layers)
			testcatalog.Expect(t, d, c.want)
			if catalog != nil {
				t.Error("there is a catalog")
			}
		})
	}
}

func TestRecipeFileRoundTrip(t *testing.T) {
	testcatalog.Write(t, files)
	c := load(t, external("c"))
	r, d := c.Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "eks"}, ToolVersion: "1.0"})
	if r == nil {
		t.Fatal(d)
	}
	testcatalog.Equal(t, fmt.Sprint(r.Overlays()), "[eks]")
	testcatalog.Equal(t, fmt.Sprint(r.Components()), "[{no Kustomize     []} {app Helm  oci://r  1.10 [no]}]")
	for _, text := range [][]byte{r.YAML(), r.JSON()} {
		back, d := read(t, c, string(text))
		if len(d) != 1 || d[0].Message != "the version of app is a range, so two installs of one bundle can differ" {
			t.Fatal(d)
		}
		testcatalog.Equal(t, string(back.YAML()), string(r.YAML()))
	}
	_, d = read(t, load(t, external("c", "c")), string(r.YAML()))
	testcatalog.Expect(t, d, "r:40:5: error: the recipe was resolved with 1 --data and --external-only, "+
		"but this run has 2 --data and --external-only")
}

func TestReadRecipe(t *testing.T) {
	testcatalog.Write(t, files)
	c := load(t, external("c"))
	const refs = "componentRefs:\n- {name: a, path: overlays}\n- {name: b, path: overlays, dependencyRefs: [a]}\n"
	for text, want := range map[string]string{
		refs:                          "",
		refs + "deploymentOrder: [b]": "r:3:46: warning: b is installed before a, which it depends on",
		refs + "---\n" + refs:         "r:5:1: error: the file must hold one document, and this is a second",
		"kind: RecipeMetadata":        `r:1:7: error: want kind RecipeResult here, not "RecipeMetadata"`,
		"":                            "r: error: the file is empty",

		refs + "deploymentOrder: [c]": `
r:4:19: error: deploymentOrder lists "c", which is not in componentRefs
  hint: choose from: a, b`,
		"metadata: {catalog: {builtin: true}}": "r:1:21: error: the recipe was resolved with " +
			"0 --data and with the built-in catalog, but this run has 1 --data and --external-only",
	} {
		r, d := read(t, c, text)
		testcatalog.Expect(t, d, want)
		if (r == nil) != d.HasErrors() {
			t.Errorf("%q gave the recipe %v", text, r)
		}
	}
}

func TestSnapshotIsMissing(t *testing.T) {
	_, d := load(t, recipe.Layers{}).Resolve(recipe.Query{Snapshot: "absent"})
	testcatalog.Expect(t, d, "absent: error: cannot read the snapshot: no such file or directory")
	if d[0].Class != diag.NotFound {
		t.Errorf("the class is %d", d[0].Class)
	}
}

func TestOneCatalogServesManyQueriesAtOnce(t *testing.T) {
	resolve := func(c *recipe.Catalog, system string) string {
		cluster := recipe.Criteria{Service: "eks", Accelerator: "h100", Intent: "training", OS: system}
		r, d := c.Resolve(recipe.Query{Criteria: cluster})
		if r == nil {
			t.Error(d)
			return ""
		}
		return string(r.YAML())
	}
	shared := load(t, recipe.Layers{})
	var wg sync.WaitGroup
	for _, system := range []string{"talos", "ubuntu", "talos", "ubuntu"} {
		alone := resolve(load(t, recipe.Layers{}), system)
		wg.Go(func() { testcatalog.Equal(t, resolve(shared, system), alone) })
	}
	wg.Wait()
}
