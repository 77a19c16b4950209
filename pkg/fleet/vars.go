package fleet

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
	"github.com/aicr/aicr/pkg/recipe"
)

func readVars(section settings.VarSection, d *diag.List) *yml.Node {
	return planner.ReadVars(settings.Variables{Sections: []settings.VarSection{section}}, textfile.Read, d)
}

// clusterVars are the variables of one cluster, and what its build has made of them.
type clusterVars struct {
	// defaults are those of the fleet.
	defaults *yml.Node
	section  settings.VarSection
	// own is the section, once it is read.
	own *yml.Node
	// unread is nil until the cluster has compiled.
	unread *unreadVars
}

// unreadVars are the given variables that one cluster does not read.
type unreadVars struct {
	paths []string
	// ofDefaults warn of those that only the fleet's defaults give. Another cluster may read them.
	ofDefaults diag.List
}

// addTo returns the recipe with the cluster's variables over those of the defaults, or nil.
func (v *clusterVars) addTo(r *recipe.Recipe, d *diag.List) *recipe.Recipe {
	v.own = readVars(v.section, d)
	if d.HasErrors() {
		return nil
	}
	given := withoutRemoved(yml.Merge(v.defaults, v.own), v.own)
	return new(recipe.Recipe(resolve.Handle(*r).Open().WithVars(given).Seal()))
}

// withoutRemoved drops each variable of the defaults that the cluster sets to null, as with labels.
func withoutRemoved(merged, own *yml.Node) *yml.Node {
	for _, entry := range own.Entries() {
		value := merged.Get(entry.Key)
		if entry.Value.Is(yml.Null) && value.Overrode != nil {
			merged = merged.With(entry.Key, nil)
		} else if entry.Value.Is(yml.Map) {
			merged = merged.With(entry.Key, withoutRemoved(value, entry.Value))
		}
	}
	return merged
}

// holdBackUnread returns the diagnostics of a build without the warnings that only the whole fleet can judge.
func (v *clusterVars) holdBackUnread(found diag.List) diag.List {
	v.unread = &unreadVars{}
	var kept diag.List
	for _, f := range found {
		if f.ID != diag.UnreadVariable {
			kept = append(kept, f)
			continue
		}
		v.unread.paths = append(v.unread.paths, f.Subject)
		path, _ := yml.ParsePath(f.Subject) // the planner wrote it
		if v.own.Lookup(path) == nil {
			v.unread.ofDefaults = append(v.unread.ofDefaults, f)
		} else {
			kept = append(kept, f)
		}
	}
	return kept
}

// has reports whether the variable at path, or a map that holds it, is unread.
func (u *unreadVars) has(path string) bool {
	return slices.ContainsFunc(u.paths, func(unread string) bool {
		return path == unread || strings.HasPrefix(path, unread+".")
	})
}

// unreadByAll warns of each variable of the defaults that no cluster reads. It takes all the clusters of
// a fleet, and is silent unless each has compiled.
func unreadByAll(clusters []*unreadVars) diag.List {
	if slices.Contains(clusters, nil) {
		return nil
	}
	var warnings diag.List
	judged := map[string]bool{}
	for _, c := range clusters {
		for _, warning := range c.ofDefaults {
			if judged[warning.Subject] {
				continue
			}
			judged[warning.Subject] = true
			reads := func(other *unreadVars) bool { return !other.has(warning.Subject) }
			if !slices.ContainsFunc(clusters, reads) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}
