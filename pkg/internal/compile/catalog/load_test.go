package catalog

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

func TestLoadReportsMistakes(t *testing.T) {
	for name, c := range map[string]struct{ files, want string }{
		"all files at once": {`
-- c/overlays/a.yaml --
metadata: {name: a}
spec:
  componentRefs:
    - {name: web, dependencyRef: [db]}
    - {name: web, overrides: {enabled: "false"}}
    - {name: db, overrides: [x]}
-- c/mixins/m.yml --
spec: {}`, `
c/mixins/m.yml:1:1: error: the document needs a value for "metadata"
c/overlays/a.yaml:4:19: error: unknown field "dependencyRef" in an item of componentRefs
  hint: did you mean "dependencyRefs"?
c/overlays/a.yaml:5:14: error: component "web" is listed twice
  c/overlays/a.yaml:4:14: note: first listed here
c/overlays/a.yaml:5:40: error: enabled switches the component and must be a boolean, not text
c/overlays/a.yaml:6:29: error: overrides must be a map, not a list`},
		"headers": {`
-- c/overlays/a.yaml --
kind: RecipeMixin
--- {apiVersion: v9}
--- [a]`, `
c/overlays/a.yaml:1:7: error: want kind RecipeMetadata here, not "RecipeMixin"
c/overlays/a.yaml:2:18: error: unknown apiVersion "v9"
c/overlays/a.yaml:3:5: error: a RecipeMetadata must be a map, not a list`},
		"one name twice in a layer": {`
-- c/overlays/a.yaml --
metadata: {name: a}
-- c/overlays/sub/b.yaml --
metadata: {name: a}`, `
c/overlays/sub/b.yaml:1:18: error: overlay "a" is defined twice
  c/overlays/a.yaml:1:18: note: first defined here`},
		"registry": {`
-- c/registry.yaml --
components:
  - name: a
    helm: {defaultRepository: oci://r}
    kustomize: {defaultPath: p}
    install: {timeout: 10}
    validations: [{message: x}]`, `
c/registry.yaml:4:5: error: component "a" has both a Helm repository and Kustomize defaults
c/registry.yaml:5:24: error: "10" is not a duration in whole seconds, such as 90s or 10m
c/registry.yaml:6:19: error: a validation needs either function or when`},
		"files that are not read": {"-- c/overlays/a.json --\n-- c/overlays/._a.yaml --\n[\n-- c/overlays/README --", "c/overlays/a.json: warning: the file is not read"},
		"not a catalog":           {"-- c/notes.txt --", "--data c: warning: the folder has no registry.yaml, overlays/, mixins/ or components/"},
		"no folder":               {"", "--data c: error: cannot open the catalog folder: no such file or directory"},
	} {
		t.Run(name, func(t *testing.T) {
			testcatalog.Write(t, c.files)
			loaded, d := Load(Options{Dirs: []string{"c"}, ExternalOnly: true})
			testcatalog.Expect(t, d, c.want)
			if (loaded == nil) != d.HasErrors() {
				t.Errorf("the catalog is %v", loaded)
			}
		})
	}
}

func load(t *testing.T, options Options) *Catalog {
	t.Helper()
	c, d := Load(options)
	if len(d) > 0 {
		t.Fatal(d)
	}
	return c
}

func TestLaterLayerWins(t *testing.T) {
	testcatalog.Write(t, `
-- a/registry.yaml --
components: [{name: db}, {name: web, displayName: Web}]
-- a/overlays/base.yaml --
metadata: {name: root}
-- a/overlays/same-path.yaml --
this: [is never read
-- a/components/v.yaml --
from: a
-- b/registry.yaml --
components: [{name: web}]
-- b/overlays/same-path.yaml --
metadata: {name: root}
-- b/components/v.yaml --
from: b`)
	c := load(t, Options{Dirs: []string{"a", "./b/"}, ExternalOnly: true})
	var d diag.List
	got := fmt.Sprintln(c.Entry("db").At(), c.Entry("web").At(), c.Entry("web").DisplayName == "", c.Base.At(), len(c.Overlays),
		c.Files.Values("components/v.yaml", diag.Pos{}, &d).At("from"))
	testcatalog.Equal(t, got, "a/registry.yaml:1:14 b/registry.yaml:1:14 true b/overlays/same-path.yaml:1:1 1 b/components/v.yaml:1:7")
}

func TestDataGoesOverTheBuiltinCatalog(t *testing.T) {
	testcatalog.Write(t, "-- c/overlays/mine.yaml --\nmetadata: {name: base}")
	builtin := load(t, Options{})
	layered := load(t, Options{Dirs: []string{"c"}})
	if !builtin.Base.Builtin || layered.Base.Builtin || len(layered.Overlays) != len(builtin.Overlays) {
		t.Errorf("the base is %s, among %d overlays", layered.Base.At(), len(layered.Overlays))
	}
	_, d := Load(Options{ExternalOnly: true})
	testcatalog.Expect(t, d, "--external-only: error: no catalog is left")
}

func TestFileReferences(t *testing.T) {
	testcatalog.Write(t, "-- outside.yaml --\n-- c/components/values.yaml --\n-- c/big.yaml --")
	err := errors.Join(os.Symlink("../outside.yaml", "c/out.yaml"), os.Symlink("components/values.yaml", "c/in.yaml"),
		os.Truncate("c/big.yaml", yml.MaxFileSize+1))
	if err != nil {
		t.Fatal(err)
	}
	files := load(t, Options{Dirs: []string{"c"}, ExternalOnly: true}).Files
	for ref, want := range map[string]string{
		"./components/values.yaml": "",
		"in.yaml":                  "",
		"components/value.yaml":    "ref: error: the catalog has no components/value.yaml\n  hint: did you mean components/values.yaml?",
		"../outside.yaml":          `ref: error: the path "../outside.yaml" leaves the catalog`,
		"/in.yaml":                 `ref: error: the path "/in.yaml" leaves the catalog`,
		"out.yaml":                 "ref: error: cannot read c/out.yaml: path escapes from parent",
		"components":               "ref: error: cannot read c/components: it is not a regular file",
		"big.yaml":                 "ref: error: cannot read c/big.yaml: it is over the limit of 16 MiB",
	} {
		for range 2 { // the second reading may come from the cache
			var d diag.List
			if n := files.Values(ref, diag.At("ref"), &d); (n != nil) != (want == "") {
				t.Errorf("%s gave %s", ref, n)
			}
			testcatalog.Expect(t, d, want)
		}
	}
}
