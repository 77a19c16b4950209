package bundle_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/recipe"
)

func TestPlainHTTPReachesTheInstallerOrIsNamed(t *testing.T) {
	catalog, d := recipe.Load(recipe.Layers{})
	quiet(t, d)
	r, d := catalog.Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "eks", Intent: "training"}})
	quiet(t, d)
	var options bundle.Options
	options.PlainHTTP = true

	for deployer, want := range map[string]struct{ files, text string }{
		"helm":     {"*/upstream.env", "CHART_FLAGS='--plain-http'"},
		"helmfile": {"level-*.yaml", "plainHttp: true"},
		"flux":     {"sources/ocirepo-*.yaml", "insecure: true"},
		"sveltos":  {"*/*.yaml", "plainHTTP: true"},
	} {
		paths, err := filepath.Glob(filepath.Join(write(t, compile(t, r, deployer, options)), want.files))
		must(t, err)
		var all strings.Builder
		for _, path := range paths {
			data, err := os.ReadFile(path)
			must(t, err)
			all.Write(data)
		}
		if !strings.Contains(all.String(), want.text) {
			t.Errorf("%s: %s lacks %s", deployer, want.files, want.text)
		}
	}
	_, d = bundle.Build(t.Context(), r, optionsFor("argocd", options))
	if !strings.Contains(d.String(), "--plain-http") {
		t.Errorf("argocd says: %s", d)
	}
}
