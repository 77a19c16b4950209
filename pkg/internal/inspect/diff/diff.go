// Package diff compares two bundles release by release, and flags the changes that can do harm.
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// The ways in which a release or an object can differ.
const (
	Added   = "added"
	Removed = "removed"
	Moved   = "moved"
	Changed = "changed"
)

// Side is one bundle, rendered as far as its charts are at hand.
type Side struct {
	Name, Deployer string
	Releases       []*render.Release
}

// Result is what differs.
type Result struct {
	// Settings are those of the bundle as a whole.
	Settings []Change  `json:"settings,omitempty"`
	Dangers  []string  `json:"dangers,omitempty"`
	Releases []Release `json:"releases"`
}

// Release is one release that differs.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Change    string `json:"change"`
	// Settings are its namespace, chart and waits.
	Settings []Change `json:"settings,omitempty"`
	Values   []Change `json:"values,omitempty"`
	Objects  []Object `json:"objects,omitempty"`
	Dangers  []string `json:"dangers,omitempty"`
	// NotCompared says why Objects are missing.
	NotCompared string `json:"notCompared,omitempty"`
}

// Change is one value. Old or New is absent if the value is.
type Change struct {
	Path string    `json:"path"`
	Old  *yml.Node `json:"old,omitempty"`
	New  *yml.Node `json:"new,omitempty"`

	path yml.Path
}

// Empty reports whether the bundles install the same.
func (r *Result) Empty() bool { return len(r.Settings)+len(r.Releases) == 0 }

// owner is equal for deployers that mark what they install alike.
func owner(deployer string) string {
	return cmp.Or(map[string]string{"helmfile": "helm", "talos": "manifests"}[deployer], deployer)
}

// Compare returns how after differs from before. A release's number is no part of it.
func Compare(before, after Side) *Result {
	type settings struct {
		Name     string `json:"name"`
		Deployer string `json:"deployer"`
	}
	result := &Result{Settings: changes(nil, yml.From(settings{before.Name, before.Deployer}), yml.From(settings{after.Name, after.Deployer}))}
	if before.Name != after.Name || owner(before.Deployer) != owner(after.Deployer) {
		result.Dangers = []string{"the new bundle will not see the installed releases as its own"}
	}
	c := comparison{secrets: secretsOf(slices.Concat(before.Releases, after.Releases)), survivors: map[objectID]bool{}}
	old := map[string]*render.Release{}
	for _, r := range before.Releases {
		old[r.Name] = r
	}
	for _, r := range after.Releases {
		for id := range objectsOf(r) {
			c.survivors[id] = true
		}
	}
	for _, r := range after.Releases {
		if change := c.release(old[r.Name], r); change != nil {
			result.Releases = append(result.Releases, *change)
		}
		delete(old, r.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		result.Releases = append(result.Releases, *c.release(old[name], nil))
	}
	return result
}

type comparison struct {
	secrets secrets
	// survivors are the objects of the new bundle, whichever release has them.
	survivors map[objectID]bool
}

func (c comparison) release(before, after *render.Release) *Release {
	either := cmp.Or(after, before)
	out := &Release{Name: either.Name, Namespace: either.Namespace, Change: Changed}
	switch {
	case before == nil:
		out.Change = Added
	case after == nil:
		out.Change = Removed
	default:
		// A rendered release has no chart and no values left, which is no change to the cluster.
		if (before.Rendered == nil) == (after.Rendered == nil) {
			out.Values = c.secrets.maskValues(before, after)
		}
		out.Settings = changes(nil, settingsOf(before, after), settingsOf(after, before))
		if before.Namespace != after.Namespace {
			out.Change = Moved
			out.Dangers = append(out.Dangers, fmt.Sprintf("it moves from namespace %s to %s, so it is removed and installed anew, and its volumes stay behind",
				before.Namespace, after.Namespace))
		}
	}
	// The same chart with the same input can differ only by chance, as in a generated password.
	sameChart := out.Change == Changed && before.Chart != nil && after.Chart != nil && len(out.Settings)+len(out.Values) == 0
	c.objects(out, before, after, sameChart)
	if out.Change == Changed && len(out.Settings)+len(out.Values)+len(out.Objects) == 0 {
		return nil
	}
	for _, r := range []*render.Release{before, after} {
		if r != nil && r.Err != nil && !sameChart {
			out.NotCompared = "its chart does not render"
			if errors.Is(r.Err, render.ErrNoChart) {
				out.NotCompared = r.Err.Error()
			}
		}
	}
	return out
}

func valuesOf(r *render.Release) *yml.Node {
	return yml.Merge(yml.NewMap(r.At()), yml.Merge(r.Values, r.ClusterValues))
}

// settingsOf returns what is compared of a release. A digest counts only if both sides know theirs.
func settingsOf(r, other *render.Release) *yml.Node {
	settings := struct {
		Namespace string      `json:"namespace"`
		Chart     *plan.Chart `json:"chart,omitempty"`
		Wait      bool        `json:"wait"`
		Timeout   string      `json:"timeout"`
		Retries   int         `json:"retries"`
		OwnsCRDs  bool        `json:"ownsCRDs"`
	}{r.Namespace, nil, r.Wait, r.Timeout.String(), r.Retries, r.OwnsCRDs || other.Rendered != nil}
	if r.Chart != nil && other.Rendered == nil {
		settings.Chart = &plan.Chart{Repository: r.Chart.Repository, Name: r.Chart.Name, Version: r.Chart.Version}
		if other.Chart != nil && other.Chart.Version == r.Chart.Version && contentOf(other.Chart) != "" {
			settings.Chart.Digest = contentOf(r.Chart)
		}
	}
	return yml.From(settings)
}

func contentOf(c *plan.Chart) string {
	if c.Files == nil {
		return c.Digest
	}
	return c.FilesDigest()
}

// changes returns the leaves at which two trees differ.
func changes(path yml.Path, before, after *yml.Node) []Change {
	var found []Change
	descend := func(step yml.Step, a, b *yml.Node) {
		found = append(found, changes(append(slices.Clip(path), step), a, b)...)
	}
	isMap := func(n *yml.Node) bool { return n == nil || n.Kind == yml.Map }
	switch {
	case yml.Equal(before, after):
	case isMap(before) && isMap(after) && len(before.Entries())+len(after.Entries()) > 0:
		keys := slices.Concat(before.Keys(), after.Keys())
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			descend(yml.Key(key), before.Get(key), after.Get(key))
		}
	case before.Is(yml.List) && after.Is(yml.List):
		a := before.Items
		b := after.Items
		start := 0
		for len(a) > 0 && len(b) > 0 && yml.Equal(a[len(a)-1], b[len(b)-1]) { // so that an insertion is one change
			a = a[:len(a)-1]
			b = b[:len(b)-1]
		}
		for ; start < max(len(a), len(b)); start++ {
			descend(yml.Index(start), itemAt(a, start), itemAt(b, start))
		}
	default:
		found = []Change{{path.String(), before, after, path}}
	}
	return found
}

func itemAt(items []*yml.Node, i int) *yml.Node {
	if i < len(items) {
		return items[i]
	}
	return nil
}
