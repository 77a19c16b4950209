package fleet_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/fleet"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

// siteFiles ends with the start of the fleet file, whose spec begins on line 4.
const siteFiles = `-- c/overlays/all.yaml --
metadata: {name: all}
spec:
  criteria: {service: lab}
  machine: {extensions: [siderolabs/gpu]}
  componentRefs:
    - {name: app, source: "file://app", manifestFiles: [m.yaml], overrides: {size: 1, where: "${aicr:labels.site}"}}
---
metadata: {name: ams}
spec: {criteria: {service: lab, labels: {site: ams}}, componentRefs: [{name: app, overrides: {size: 2}}]}
-- c/app/Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0}
-- c/app/templates/cm.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {all: {{ toJson .Values | quote }} } }
-- c/m.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {size: {{ .Values.app.size | quote }} } }
-- fleet.yaml --
apiVersion: bundle.aicr/v1
kind: Fleet
spec:
`

const threeSites = `  defaults: {criteria: {service: lab}}
  clusters:
    - {name: a, labels: {site: ams}}
    - {name: b, labels: {site: ams}}
    - {name: c, labels: {site: fra}}
`

const omniSites = `  defaults:
    criteria: {service: lab}
    deployer: omni
    talosVersion: v1.13.9
    kubeVersion: v1.34.3
    machinePools: [{name: cp, role: controlplane, labels: {pool: cp}}, ` + gpuPool + `]
  clusters:
    - {name: ams-1, labels: {provider: acme, site: ams}}
    - {name: fra-1, labels: {provider: acme, site: fra}}
    - {name: osl-1, labels: {provider: other, site: osl}}
`

const gpuPool = "{name: gpu, role: worker, size: 8, labels: {pool: gpu}}"

// manySites returns the spec of n clusters, with more defaults after the criteria.
func manySites(n int, defaults string) string {
	var spec strings.Builder
	spec.WriteString("  defaults: {criteria: {service: lab}" + defaults + "}\n  clusters:\n")
	for i := range n {
		fmt.Fprintf(&spec, "    - {name: c%d, labels: {site: s%d}, set: [app:size=%d]}\n", i, i, i%7)
	}
	return spec.String()
}

// site is a catalog in c/ and a fleet file, in the working folder.
type site struct{ t *testing.T }

func newSite(t *testing.T, spec string) site {
	t.Helper()
	testcatalog.Write(t, siteFiles+spec)
	return site{t: t}
}

func (s site) mustPass(d diag.List) {
	s.t.Helper()
	if d.HasErrors() {
		s.t.Fatal(d)
	}
}

func (s site) catalog() *recipe.Catalog {
	s.t.Helper()
	catalog, d := recipe.Load(recipe.Layers{Dirs: []string{"c"}, ExternalOnly: true})
	s.mustPass(d)
	return catalog
}

func (s site) fleet() *fleet.Fleet {
	s.t.Helper()
	f, d := fleet.Read("fleet.yaml")
	s.mustPass(d)
	return f
}

// tryBuild builds the fleet into out, and may fail.
func (s site) tryBuild(options fleet.BuildOptions) (*fleet.Built, diag.List) {
	s.t.Helper()
	return s.fleet().Build(s.t.Context(), s.catalog(), "out", options)
}

func (s site) build(dir string, options fleet.BuildOptions) *fleet.Built {
	s.t.Helper()
	built, d := s.fleet().Build(s.t.Context(), s.catalog(), dir, options)
	s.mustPass(d)
	return built
}

// buildSingle writes single/NAME without the fleet. It loads a catalog of its own, so nothing can leak into it.
func (s site) buildSingle(siteLabel string, options bundle.Options) {
	s.t.Helper()
	criteria := recipe.Criteria{Service: "lab", Labels: map[string]string{"site": siteLabel}}
	r, d := s.catalog().Resolve(recipe.Query{Criteria: criteria})
	s.mustPass(d)
	b, d := bundle.Build(s.t.Context(), r, options)
	s.mustPass(d)
	_, d = b.WriteDir("single/" + options.Name)
	s.mustPass(d)
}

func (s site) diff() *fleet.Reach {
	s.t.Helper()
	reach, d := s.fleet().Diff(s.t.Context(), s.catalog(), "out", fleet.Options{})
	s.mustPass(d)
	return reach
}

func (s site) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s site) write(name, text string) { testcluster.Files{name: text}.Write(s.t, ".") }

func (s site) edit(name, old, replacement string) {
	s.t.Helper()
	text := s.read(name)
	contains(s.t, text, old)
	s.write(name, strings.Replace(text, old, replacement, 1))
}

// declareNamespace gives the component a pre-manifest with its Namespace.
func (s site) declareNamespace(metadata string) {
	s.edit("c/overlays/all.yaml", "manifestFiles:", "preManifestFiles: [ns.yaml], manifestFiles:")
	s.write("c/ns.yaml", "{apiVersion: v1, kind: Namespace, metadata: {"+metadata+" } }")
}

// tree returns the files below a folder.
func (s site) tree(dir string) map[string]string {
	s.t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = s.read(filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return files
}

func shard(i, n int) fleet.BuildOptions {
	return fleet.BuildOptions{Options: fleet.Options{Shard: i, Shards: n}}
}

func selecting(selector string) fleet.BuildOptions {
	return fleet.BuildOptions{Options: fleet.Options{Selector: selector}}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %s in:\n%s", want, text)
	}
}
