package recipe_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/recipe"
)

func TestInitWritesAValidCatalog(t *testing.T) {
	t.Chdir(t.TempDir())
	written, d := recipe.Init("c")
	if len(d) > 0 || !slices.Contains(written, "registry.yaml") {
		t.Fatalf("wrote %v: %s", written, d)
	}
	recipes, findings := recipe.Validate(recipe.Layers{Dirs: []string{"c"}})
	if recipes == 0 || len(findings) > 0 {
		t.Errorf("resolved %d recipes: %s", recipes, findings)
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	testcatalog.Write(t, "-- c/registry.yaml --")
	for dir, want := range map[string]string{
		"c":               "c/registry.yaml: error: this is in the way, so nothing was written",
		"c/registry.yaml": `: error: "c/registry.yaml" is not a folder`,
	} {
		written, d := recipe.Init(dir)
		testcatalog.Expect(t, d, want)
		entries, err := os.ReadDir("c")
		if written != nil || len(entries) != 1 {
			t.Errorf("wrote %v, and the folder holds %v (%v)", written, entries, err)
		}
	}
}

func TestValidateGivesFindingsCodes(t *testing.T) {
	testcatalog.Write(t, `
-- c/overlays/o.yaml --
--- {metadata: {name: eks}, spec: {criteria: {service: eks}}}
--- {metadata: {name: gke}, spec: {criteria: {service: gke}, base: absent}}
--- {metadata: {name: orphan}}`)
	for _, c := range []struct {
		dir     string
		recipes int
		codes   []string
	}{
		{dir: "c", recipes: 1, codes: []string{"unreachable-overlay", "does-not-resolve"}},
		{dir: "absent", codes: []string{"does-not-load"}},
	} {
		recipes, findings := recipe.Validate(external(c.dir))
		var codes []string
		for _, finding := range findings {
			codes = append(codes, finding.Code)
		}
		if recipes != c.recipes || !slices.Equal(codes, c.codes) {
			t.Errorf("%s: %d recipes, with the codes %v: %s", c.dir, recipes, codes, findings)
		}
	}
}

func TestSchema(t *testing.T) {
	for _, kind := range append(recipe.SchemaKinds(), "recipemetadata") {
		schema, d := recipe.Schema(kind)
		if len(d) > 0 || !json.Valid(schema) {
			t.Errorf("%s has no schema: %s", kind, d)
		}
	}
	_, d := recipe.Schema("overlya")
	testcatalog.Expect(t, d, `
: error: unknown kind "overlya"
  hint: did you mean "overlay"?`)
}
