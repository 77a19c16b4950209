package bundle_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/recipe"
)

const catalogs = "../../testdata/catalogs/"

// quiet fails on any diagnostic, so it is stricter than --strict.
func quiet(t *testing.T, d diag.List) {
	t.Helper()
	if len(d) > 0 {
		t.Fatal(d)
	}
}

// build compiles the catalog in dir, or the built-in one if dir is empty.
func build(t *testing.T, dir string, criteria recipe.Criteria) *bundle.Bundle {
	t.Helper()
	var layers recipe.Layers
	if dir != "" {
		layers = recipe.Layers{Dirs: []string{dir}, ExternalOnly: true}
	}
	c, d := recipe.Load(layers)
	quiet(t, d)
	r, d := c.Resolve(recipe.Query{Criteria: criteria, ToolVersion: "test"})
	quiet(t, d)
	b, d := bundle.Build(t.Context(), r, bundle.Options{})
	quiet(t, d)
	return b
}

func write(t *testing.T, b *bundle.Bundle) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	_, d := b.WriteDir(dir)
	quiet(t, d)
	_, d = bundle.Verify(t.Context(), dir, bundle.Access{})
	quiet(t, d)
	return dir
}

// optionsFor adds what a deployer cannot do without.
func optionsFor(deployer string, o bundle.Options) bundle.Options {
	o.Deployer = deployer
	switch deployer {
	case "argocd", "argocd-helm", "flux":
		o.Repo = gitURL
		o.RepoPath = gitPath
	case "sveltos":
		o.ClusterSelector = "site=lab"
	case "omni":
		o.TalosVersion = "1.13.9"
		o.KubeVersion = "1.34.3"
	}
	return o
}

func compile(t *testing.T, r *recipe.Recipe, deployer string, o bundle.Options) *bundle.Bundle {
	t.Helper()
	b, d := bundle.Build(t.Context(), r, optionsFor(deployer, o))
	if d.HasErrors() {
		t.Fatalf("%s: %s", deployer, d)
	}
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func resolveIn(t *testing.T, dir, platform string) *recipe.Recipe {
	t.Helper()
	c, d := recipe.Load(recipe.Layers{Dirs: []string{dir}, ExternalOnly: true})
	quiet(t, d)
	r, d := c.Resolve(recipe.Query{Criteria: recipe.Criteria{Platform: platform}, ToolVersion: "test"})
	quiet(t, d)
	return r
}

func assertRefused(t *testing.T, r *recipe.Recipe, options bundle.Options, reason string) {
	t.Helper()
	if b, d := bundle.Build(t.Context(), r, options); b != nil || !strings.Contains(d.String(), reason) {
		t.Errorf("%s: got %.500q, want a refusal with %q", options.Deployer, d, reason)
	}
}

func assertLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func parseYAML(t *testing.T, text []byte) []*yml.Node {
	t.Helper()
	var d diag.List
	docs := yml.Parse(&diag.Source{Name: "output", Text: string(text)}, &d)
	quiet(t, d)
	return docs
}

func objectsIn(t *testing.T, text []byte) []kube.Object {
	t.Helper()
	var d diag.List
	objects := kube.Objects(parseYAML(t, text), &d)
	quiet(t, d)
	return objects
}
