package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/check"
	"github.com/aicr/aicr/pkg/internal/plan"
	"github.com/aicr/aicr/pkg/internal/resolve"
	"github.com/aicr/aicr/pkg/recipe"
)

// stack is the result of one valid combination.
type stack struct {
	criteria recipe.Criteria
	recipe   *recipe.Recipe
	// releases holds a fingerprint of each.
	releases []string
}

// checkCatalog checks, as --strict would, enough bundles that every distinct release of every valid
// combination is in one. Releases are distinct if they differ in chart, namespace, values, manifests,
// the names of the releases that they need, or the cluster's Kubernetes version or Pod Security default.
// It does not try every pairing of releases.
func checkCatalog(t *testing.T, charts string) {
	catalog, d := recipe.Load(recipe.Layers{})
	wantClean(t, d)
	var stacks []stack
	all, results := combinations(t), map[string]bool{}
	for _, criteria := range all {
		if r, d := catalog.Resolve(recipe.Query{Criteria: criteria}); r != nil {
			wantClean(t, d)
			s := stack{criteria, r, fingerprints(t, r)}
			stacks, results[strings.Join(s.releases, " ")] = append(stacks, s), true
		}
	}
	if len(stacks) == 0 {
		t.Fatal("no combination resolves")
	}
	chosen, releases := cover(stacks)
	t.Logf("%d combinations, %d valid, %d distinct results, %d distinct releases, covered by %d bundles",
		len(all), len(stacks), len(results), releases, len(chosen))
	sources := bundle.Sources{Access: bundle.Access{ChartDirs: []string{charts}, Offline: true}}
	for _, s := range chosen {
		c := s.criteria
		t.Run(strings.Join([]string{c.Service, c.Accelerator, c.OS, c.Intent, c.Platform}, ","), func(t *testing.T) {
			b, d := bundle.Build(t.Context(), s.recipe, bundle.Options{Sources: sources, VendorCharts: true})
			wantClean(t, d)
			checked, d := b.Check(t.Context(), bundle.CheckOptions{Sources: sources})
			wantClean(t, d)
			wantClean(t, checked.Findings)
			if len(checked.Passed) != len(s.releases) {
				t.Errorf("failed: %v; not checked: %v", checked.Failed, checked.Unchecked)
			}
		})
	}
}

func wantClean(t *testing.T, d diag.List) {
	t.Helper()
	if d.HasErrors() || d.Count(diag.Warning) > 0 {
		t.Fatal(d)
	}
}

// combinations crosses the overlays of each criterion. Intent and platform are also left out.
func combinations(t *testing.T) (all []recipe.Criteria) {
	choices := func(criterion string, names ...string) []string {
		files, err := os.ReadDir(filepath.Join("../../recipes/overlays", criterion))
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range files {
			names = append(names, strings.TrimSuffix(f.Name(), ".yaml"))
		}
		return names
	}
	for _, service := range choices("service") {
		for _, accelerator := range choices("accelerator") {
			for _, system := range choices("os") {
				for _, intent := range choices("intent", "") {
					for _, platform := range choices("platform", "") {
						all = append(all, recipe.Criteria{Service: service, Accelerator: accelerator, OS: system, Intent: intent, Platform: platform})
					}
				}
			}
		}
	}
	return all
}

func fingerprints(t *testing.T, r *recipe.Recipe) (prints []string) {
	t.Helper()
	b, d := bundle.Build(t.Context(), r, bundle.Options{})
	wantClean(t, d)
	p, d := plan.Make(resolve.Handle(*r).Open(), plan.Settings{}, nil)
	wantClean(t, d)
	paths := b.Paths()
	for _, release := range p.Releases {
		hash := sha256.New()
		fmt.Fprintln(hash, check.DefaultPodSecurity(p), p.KubeVersion(), release.Name, release.Namespace, slices.Sorted(slices.Values(release.Needs)))
		for _, path := range paths {
			// The folder's files name the chart and hold the values and manifests. Check reads no script.
			if name, ok := strings.CutPrefix(path, release.Folder+"/"); ok && !strings.HasSuffix(name, ".sh") {
				fmt.Fprintf(hash, "%q %q\n", name, b.File(path))
			}
		}
		prints = append(prints, fmt.Sprintf("%x", hash.Sum(nil)))
	}
	return prints
}

// cover keeps taking the stack with the most releases not yet seen, and counts the distinct ones.
func cover(stacks []stack) (chosen []stack, releases int) {
	seen := map[string]bool{}
	unseen := func(s stack) (count int) {
		for _, release := range s.releases {
			if !seen[release] {
				count++
			}
		}
		return count
	}
	for {
		best := slices.MaxFunc(stacks, func(a, b stack) int { return unseen(a) - unseen(b) })
		if unseen(best) == 0 {
			return chosen, len(seen)
		}
		chosen = append(chosen, best)
		for _, release := range best.releases {
			seen[release] = true
		}
	}
}
