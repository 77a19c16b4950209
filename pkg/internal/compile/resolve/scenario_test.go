package resolve

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

const registry = `
-- registry.yaml --
components:
  - {name: db, helm: {defaultRepository: "oci://r", defaultVersion: 1.0.0}}
  - name: web
    helm: {defaultRepository: "oci://r", defaultVersion: 1.0.0, defaultChart: repo/site, defaultNamespace: www}
    mixinSafeOverridePaths: [open]
-- one.yaml --
-- two.yaml --
`

// documents turns each line `NAME SPEC` into a document whose spec starts in column 1 of line 2, 4, 6...
func documents(lines string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		name, spec, _ := strings.Cut(strings.TrimSpace(line), " ")
		fmt.Fprintf(&b, "--- {metadata: {name: %s}, spec: {\n%s}}\n", name, spec)
	}
	return b.String()
}

func load(t *testing.T, overlays, mixins string) *catalog.Catalog {
	t.Helper()
	return loadArchive(t, registry+
		"-- overlays/o.yaml --\n"+documents(overlays)+
		"-- mixins/m.yaml --\n"+documents(mixins))
}

func loadArchive(t *testing.T, archive string) *catalog.Catalog {
	t.Helper()
	testcatalog.Write(t, archive)
	layers := []catalog.Layer{{Dir: ".", FS: os.DirFS(".")}}
	c, d := catalog.Load(catalog.Options{Layers: layers, ExternalOnly: true})
	if len(d) > 0 {
		t.Fatal(d)
	}
	return c
}

func eks() Query { return Query{Criteria: spec.Criteria{Service: "eks"}} }

// scenario is a catalog, a query, and the diagnostics and parts of the recipe that they give.
type scenario struct {
	overlays, mixins string
	// query is eks() if it is zero.
	query Query
	want  string
	// recipe maps paths in the recipe to their JSON.
	recipe map[string]string
}

func run(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			if reflect.ValueOf(s.query).IsZero() {
				s.query = eks()
			}
			r, d := Resolve(load(t, s.overlays, s.mixins), s.query)
			s.check(t, r, d)
		})
	}
}

func (s scenario) check(t *testing.T, r *Recipe, d diag.List) {
	t.Helper()
	testcatalog.Expect(t, d, s.want)
	if (r == nil) != d.HasErrors() {
		t.Errorf("the recipe is %v", r)
	}
	for key, want := range s.recipe {
		path, err := yml.ParsePath(key)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(yml.From(r).Lookup(path).AppendJSON(nil)); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
}
