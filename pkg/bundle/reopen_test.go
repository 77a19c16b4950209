package bundle_test

import (
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

func TestARenderedBundleEqualsItselfReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	testcluster.Files{
		"c/overlays/o.yaml": `
metadata: {name: o}
spec:
  criteria: {service: lab}
  componentRefs: [{name: app, source: 'file://app', overrides: {a: 1}}]`,
		"c/app/Chart.yaml":        "{apiVersion: v2, name: app, version: 1.0.0}",
		"c/app/templates/cm.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: app} }",
	}.Write(t, ".")
	catalog, _ := recipe.Load(recipe.Layers{Dirs: []string{"c"}, ExternalOnly: true})
	r, _ := catalog.Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "lab"}})
	built, d := bundle.Build(t.Context(), r, bundle.Options{Deployer: "manifests"})
	if built == nil {
		t.Fatal(d)
	}
	built.WriteDir("out")
	opened, d := bundle.Open(t.Context(), "out", bundle.Access{})
	if opened == nil {
		t.Fatal(d)
	}
	if changes, _ := bundle.Diff(t.Context(), opened, built, bundle.DiffOptions{}); !changes.Empty() {
		t.Error(changes.Text())
	}
}
