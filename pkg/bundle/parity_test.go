package bundle_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/recipe"
	"github.com/aicr/aicr/recipes"
)

const (
	gitURL  = "https://git.example.invalid/fleet.git"
	gitPath = "clusters/lab"
)

// engines are the deployers that leave the rendering to another program than the helm command.
func engines() []string {
	return slices.DeleteFunc(bundle.Deployers(), func(name string) bool {
		return name == "helm" || slices.Contains(flatteners(), name)
	})
}

// assertParity fails unless b's engine would install what the helm bundle base does.
func assertParity(t *testing.T, cache *sync.Map, base, b *bundle.Bundle) {
	t.Helper()
	want := readAsEngine(t, cache, base)
	got := readAsEngine(t, cache, b)
	if len(want.releases) != len(base.Releases()) {
		t.Fatalf("read %d of helm's %d releases", len(want.releases), len(base.Releases()))
	}
	dropsVersionPrefix := b.Deployer() == "flux" || strings.HasPrefix(b.Deployer(), "argocd")
	for name, r := range want.releases {
		if dropsVersionPrefix && !strings.HasPrefix(r.Chart, "oci://") {
			r.Version = strings.TrimPrefix(r.Version, "v")
		}
		for _, need := range want.after[name] {
			if !got.waitsFor(name, need, map[string]bool{}) {
				t.Errorf("%s: %s does not wait for %s", b.Deployer(), name, need)
			}
		}
		if got.waitsFor(name, name, map[string]bool{}) {
			t.Errorf("%s: %s waits for itself", b.Deployer(), name)
		}
	}
	if !reflect.DeepEqual(want.releases, got.releases) {
		t.Errorf("%s: releases (-helm +got):\n%s", b.Deployer(), cmp.Diff(want.releases, got.releases))
	}
	if !reflect.DeepEqual(want.namespaces, got.namespaces) {
		t.Errorf("%s: Namespaces (-helm +got):\n%s", b.Deployer(), cmp.Diff(want.namespaces, got.namespaces))
	}
}

// everyCriteria returns each combination of the built-in overlays, also those that are refused.
func everyCriteria(t *testing.T) []recipe.Criteria {
	all := []recipe.Criteria{{}}
	vary := func(folder string, field func(*recipe.Criteria) *string, names ...string) {
		entries, err := fs.ReadDir(recipes.Catalog(), "overlays/"+folder)
		must(t, err)
		for _, e := range entries {
			names = append(names, strings.TrimSuffix(e.Name(), ".yaml"))
		}
		var next []recipe.Criteria
		for _, c := range all {
			for _, name := range names {
				*field(&c) = name
				next = append(next, c)
			}
		}
		all = next
	}
	vary("service", func(c *recipe.Criteria) *string { return &c.Service })
	vary("accelerator", func(c *recipe.Criteria) *string { return &c.Accelerator })
	vary("os", func(c *recipe.Criteria) *string { return &c.OS })
	vary("intent", func(c *recipe.Criteria) *string { return &c.Intent }, "")
	vary("platform", func(c *recipe.Criteria) *string { return &c.Platform }, "")
	return all
}

// stepsDigest is the same for two helm bundles whose steps are.
func stepsDigest(b *bundle.Bundle) [sha256.Size]byte {
	lines := strings.Split(string(b.File("checksums.txt")), "\n")
	inFolders := slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "/") })
	return sha256.Sum256(fmt.Append(nil, inFolders))
}

// compareDistinct compares every engine on each distinct recipe, and wants at least the given number.
func compareDistinct(t *testing.T, layers recipe.Layers, all []recipe.Criteria, atLeast int) {
	c, d := recipe.Load(layers)
	if d.HasErrors() {
		t.Fatal(d)
	}
	var cache, seen sync.Map
	t.Cleanup(func() {
		distinct := 0
		for range seen.Range {
			distinct++
		}
		t.Logf("%d distinct recipes", distinct)
		if distinct < atLeast && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
			t.Errorf("want at least %d", atLeast)
		}
	})
	for _, criteria := range all {
		r, _ := c.Resolve(recipe.Query{Criteria: criteria})
		if r == nil {
			continue
		}
		t.Run(fmt.Sprint(criteria), func(t *testing.T) {
			t.Parallel()
			base := compile(t, r, "helm", bundle.Options{})
			if _, again := seen.LoadOrStore(stepsDigest(base), true); again {
				return
			}
			for _, deployer := range engines() {
				assertParity(t, &cache, base, compile(t, r, deployer, bundle.Options{}))
			}
		})
	}
}

func TestParityOnTheBuiltInCatalog(t *testing.T) {
	compareDistinct(t, recipe.Layers{}, everyCriteria(t), 50)
}

func TestParityOnTheReferenceCatalog(t *testing.T) {
	corpus := need.SharedData(t, "corpus/catalog")
	overlays, err := filepath.Glob(corpus + "/overlays/*.yaml")
	must(t, err)
	var sample []recipe.Criteria
	for i := 0; i < len(overlays); i += 6 {
		var overlay struct {
			Spec struct{ Criteria recipe.Criteria }
		}
		text, err := os.ReadFile(overlays[i])
		must(t, err)
		must(t, yaml.Unmarshal(text, &overlay))
		sample = append(sample, overlay.Spec.Criteria)
	}
	compareDistinct(t, recipe.Layers{Dirs: []string{corpus}, ExternalOnly: true}, sample, 10)
}
