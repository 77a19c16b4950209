package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Component explains why a component is in a recipe, and how it is installed.
type Component struct {
	Name    string `json:"component"`
	Enabled bool   `json:"enabled"`
	// AddedBy is the first entry that asks for it, and ChangedBy are the others.
	AddedBy   Place   `json:"addedBy"`
	ChangedBy []Place `json:"changedBy,omitempty"`
	// Fields are its version, namespace and the like.
	Fields   []Value  `json:"fields"`
	WaitsFor []Origin `json:"waitsFor,omitempty"`
	NeededBy []string `json:"neededBy,omitempty"`
	Folders  []string `json:"folders,omitempty"`
}

// OfComponent explains one component of r, which p is the plan of under the --set flags in set and a lock.
func OfComponent(r *resolve.Recipe, p plan.Plan, name string, set []string, pins *lockfile.File) *Component {
	ref := r.Ref(name)
	c := &Component{Name: name, Enabled: isInstalled(p, name)}
	c.AddedBy, c.ChangedBy = placesOf(r, ref)
	c.Fields = fieldsOf(r, ref, p, pins)
	if ref.Namespace == "" {
		c.Fields = append(c.Fields, defaultNamespace(p, name)...)
	}
	if !c.Enabled && ref.Enabled() {
		c.Fields = append(c.Fields, disablingFlag(r, name, set)...)
	}
	c.Fields = append(c.Fields, listsOf(r, ref, p)...)
	for _, dependency := range ref.Node.Get("dependencyRefs").List() {
		if isInstalled(p, dependency.Text) {
			c.WaitsFor = append(c.WaitsFor, originOf(dependency))
		}
	}
	for _, release := range p.Releases {
		if release.Component == name {
			c.Folders = append(c.Folders, release.Folder)
		} else if release.Phase == plan.Main && slices.Contains(release.DependsOn, name) {
			c.NeededBy = append(c.NeededBy, release.Component)
		}
	}
	return c
}

func isInstalled(p plan.Plan, component string) bool {
	return slices.ContainsFunc(p.Releases, func(r plan.Release) bool { return r.Component == component })
}

// placesOf returns the entry that brings a component into the recipe, and the others that name it.
func placesOf(r *resolve.Recipe, ref *spec.Ref) (addedBy Place, changedBy []Place) {
	for _, entry := range entriesOf(r, ref.Name) {
		place := placeOf(entry.At("name"))
		if addedBy.File == "" && !entry.Optional {
			addedBy = place
		} else {
			changedBy = append(changedBy, place)
		}
	}
	if addedBy.File == "" {
		addedBy = placeOf(ref.At("name"))
	}
	return addedBy, changedBy
}

// entriesOf returns the entries of the applied overlays and mixins for one component, in order.
func entriesOf(r *resolve.Recipe, name string) []spec.Ref {
	var entries []spec.Ref
	for _, o := range r.Overlays {
		entries = append(entries, o.Spec.ComponentRefs...)
	}
	for _, m := range r.Mixins {
		entries = append(entries, m.Spec.ComponentRefs...)
	}
	return slices.DeleteFunc(entries, func(ref spec.Ref) bool { return ref.Name != name })
}

// Text returns the explanation for people.
func (c *Component) Text() string {
	var b strings.Builder
	if c.Enabled {
		fmt.Fprintf(&b, "%s is installed by %s\n", c.Name, strings.Join(c.Folders, ", "))
	} else {
		fmt.Fprintf(&b, "%s is disabled\n", c.Name)
	}
	fmt.Fprintf(&b, "  added by %s\n", c.AddedBy)
	for _, place := range c.ChangedBy {
		fmt.Fprintf(&b, "  changed by %s\n", place)
	}
	for _, field := range c.Fields {
		field.write(&b)
	}
	for _, dependency := range c.WaitsFor {
		fmt.Fprintf(&b, "waits for %s\n  set by %s\n", dependency.Value.Text, dependency.Place)
	}
	if len(c.NeededBy) > 0 {
		fmt.Fprintf(&b, "needed by %s\n", strings.Join(c.NeededBy, ", "))
	}
	fmt.Fprintf(&b, "For its values: aicr explain %s:PATH, or %[1]s: for all\n", c.Name)
	return b.String()
}
