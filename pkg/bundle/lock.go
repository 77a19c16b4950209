package bundle

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/git"
	"github.com/aicr/aicr/pkg/recipe"
)

// LockOptions say how a lock is made. The pins in Sources.LockFile, if it exists, are kept.
type LockOptions struct {
	Sources
	// UpdateAll resolves every pin anew, and Update those of the named components.
	UpdateAll bool
	Update    []string
	// KeepUnused keeps the pins that these recipes do not need, for other recipes.
	KeepUnused bool
}

// Locked is a lock, not yet written.
type Locked struct {
	// Text is the lock file.
	Text []byte
	// Pins counts its entries. Changes says, a line each, how they differ from the old lock's.
	Pins    int
	Changes []string
}

// need is a chart or base that a recipe asks for.
type need struct {
	key     lockfile.Key
	ref     *spec.Ref
	refresh bool
}

// Lock fetches the charts and remote Kustomize bases of recipes into the cache, and pins them.
func Lock(ctx context.Context, recipes []*recipe.Recipe, options LockOptions) (*Locked, diag.List) {
	var d diag.List
	if _, err := os.Stat(options.LockFile); os.IsNotExist(err) {
		options.LockFile = ""
	}
	s := open(options.Sources, &d)
	needs := options.needs(recipes, &d)
	if d.HasErrors() {
		return nil, d
	}
	next := &lockfile.File{Charts: s.lockCharts(ctx, needs, &d), Bases: s.lockBases(ctx, needs, &d)}
	s.mirrors.WarnUnused("chart repository", &d)
	if d.HasErrors() {
		return nil, d
	}
	if options.KeepUnused {
		next.Keep(s.lock)
	}
	return &Locked{Text: next.Encode(), Pins: len(next.Keys()), Changes: next.Changes(s.lock)}, d
}

// CheckLock reports, without the network, each way in which the lock is not the one for the recipes.
func CheckLock(recipes []*recipe.Recipe, options LockOptions) diag.List {
	var d diag.List
	s := open(options.Sources, &d)
	needs := options.needs(recipes, &d)
	if d.HasErrors() || s.lock == nil {
		return d
	}
	unused := s.lock.Keys()
	for _, n := range needs {
		if _, pinned := unused[n.key]; !pinned {
			s.reportUnpinned(n.key, n.ref.At("version"), &d)
		}
		delete(unused, n.key)
	}
	for key, pos := range unused {
		if !options.KeepUnused {
			d.Errorf(pos, "the recipe does not use %s", key).WithHint("run `aicr lock`; --keep-unused is for a lock that several recipes share")
		}
	}
	return d
}

func (o *LockOptions) needs(recipes []*recipe.Recipe, d *diag.List) []need {
	needs := map[lockfile.Key]need{}
	unmatched := map[string]diag.List{}
	for i, wrapped := range recipes {
		r := resolve.Handle(*wrapped).Open()
		update := map[string]bool{}
		for _, name := range o.Update {
			var miss diag.List
			component, _ := plan.FindComponent(r, name, diag.At("--update "+name), &miss)
			update[component] = true
			if i == 0 || miss == nil {
				unmatched[name] = miss
			}
		}
		for _, name := range r.DeploymentOrder {
			if key, remote := lockfile.KeyOf(r.Ref(name)); remote {
				needs[key] = need{key, r.Ref(name), o.UpdateAll || update[name] || needs[key].refresh}
			} else if update[name] {
				d.Errorf(diag.At("--update "+name), "%s comes from the catalog, so it has no pin", name)
			}
		}
	}
	for _, miss := range unmatched {
		d.Add(miss)
	}
	return slices.SortedFunc(maps.Values(needs), func(a, b need) int { return strings.Compare(a.key.String(), b.key.String()) })
}

func (s *supply) lockCharts(ctx context.Context, needs []need, d *diag.List) []lockfile.Chart {
	needs = slices.DeleteFunc(slices.Clone(needs), func(n need) bool { return n.key.Name == "" })
	requests := make([]charts.Request, len(needs))
	for i, n := range needs {
		// A new pin must be of what the repository has now, not of an older download.
		requests[i] = charts.Request{Source: s.mirrors.Rewrite(n.key.Source), Name: n.key.Name, Version: n.key.Version, Refresh: true, Pos: n.ref.At("version")}
		if pin := s.lock.Chart(n.key); pin != nil && !n.refresh {
			requests[i].Version = pin.Version
			requests[i].Digest = pin.Digest
			requests[i].DigestPos = pin.At("digest")
			requests[i].Refresh = false
		}
	}
	found, more := s.client.Charts(ctx, requests)
	d.Add(more)
	if more.HasErrors() {
		return nil
	}
	pins := make([]lockfile.Chart, len(needs))
	for i, n := range needs {
		pins[i] = lockfile.Chart{Name: n.key.Name, Source: n.key.Source, Version: found[i].Version, Digest: found[i].Digest}
		if n.key.Version != found[i].Version {
			pins[i].Wanted = n.key.Version
		}
	}
	return pins
}

func (s *supply) lockBases(ctx context.Context, needs []need, d *diag.List) []lockfile.Base {
	var bases []lockfile.Base
	for _, n := range needs {
		if n.key.Name != "" {
			continue
		}
		request := git.Request{Source: n.key.Source, Tag: n.key.Version, Pos: n.ref.At("source")}
		if pin := s.lock.Base(n.key); pin != nil && !n.refresh {
			request.Commit = pin.Commit
		}
		_, commit, more := git.Fetch(ctx, s.access, request)
		d.Add(more)
		bases = append(bases, lockfile.Base{Source: n.key.Source, Tag: n.key.Version, Commit: commit})
	}
	return bases
}
