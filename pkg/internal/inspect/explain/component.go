package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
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
func OfComponent(r *resolve.Recipe, p *plan.Plan, name string, set []string, pins *lockfile.File) *Component {
	ref := r.Ref(name)
	c := &Component{Name: name, Enabled: p.Recipe.Ref(name) != nil}
	for _, entry := range entriesOf(r, name) {
		place := placeOf(entry.At("name"))
		if c.AddedBy.File == "" && !entry.Optional {
			c.AddedBy = place
		} else {
			c.ChangedBy = append(c.ChangedBy, place)
		}
	}
	if c.AddedBy.File == "" {
		c.AddedBy = placeOf(ref.At("name"))
	}
	helm := r.Catalog.Entry(name).Node.Get("helm")
	for _, key := range []string{"source", "chart", "version", "tag", "path", "namespace", "valuesFile", "overrides.enabled"} {
		nodes := history(ref.Node, yml.Keys(strings.Split(key, ".")...))
		fallback := helm.Get(map[string]string{"source": "defaultRepository", "version": "defaultVersion", "namespace": "defaultNamespace"}[key])
		if len(nodes) > 0 && !fallback.IsEmpty() && nodes[len(nodes)-1].Pos != fallback.Pos {
			nodes = append(nodes, fallback)
		}
		if len(nodes) > 0 && !nodes[0].IsEmpty() {
			if final := settled(key, ref, p, pins); final != nil && final.Text != nodes[0].Text {
				nodes = slices.Insert(nodes, 0, final)
			}
			c.Fields = append(c.Fields, newValue(key, nodes))
		}
	}
	if main := slices.IndexFunc(p.Releases, func(r *plan.Release) bool { return r.Component == name }); main >= 0 && ref.Namespace == "" {
		rule := Place{File: "no namespace", Layer: "default rule"}
		c.Fields = append(c.Fields, Value{Path: "namespace", Origin: Origin{yml.Text(p.Releases[main].Namespace, diag.Pos{}), rule}})
	}
	if !c.Enabled && ref.Enabled() {
		c.Fields = append(c.Fields, switchedOff(r, name, set)...)
	}
	for _, dependency := range ref.Node.Get("dependencyRefs").List() {
		if p.Recipe.Ref(dependency.Text) != nil {
			c.WaitsFor = append(c.WaitsFor, Origin{dependency, placeOf(dependency.Pos)})
		}
	}
	for _, release := range p.Releases {
		if release.Component == name {
			c.Folders = append(c.Folders, release.Folder)
		} else if release.Phase == plan.Main && slices.Contains(release.Ref.DependencyRefs, name) {
			c.NeededBy = append(c.NeededBy, release.Component)
		}
	}
	return c
}

// settled returns what the lock or a mirror makes of a component's field, or nil.
func settled(field string, ref *spec.Ref, p *plan.Plan, pins *lockfile.File) *yml.Node {
	key, _ := lockfile.KeyOf(ref)
	if pin := pins.Chart(key); pin != nil && field == "version" {
		return yml.Text(pin.Version, pin.At("version"))
	}
	for _, r := range p.Releases {
		if r.Name == ref.Name && r.Chart != nil && r.Chart.MirrorOf != "" && field == "source" {
			return yml.Text(r.Chart.Repository, diag.Pos{Source: &diag.Source{Name: "--chart-mirror", Role: "flag"}})
		}
	}
	return nil
}

// switchedOff returns the --set that disables a component, under its name or an alias.
func switchedOff(r *resolve.Recipe, name string, set []string) []Value {
	for _, argument := range slices.Backward(set) {
		alias, text, found := strings.Cut(argument, ":enabled=")
		value := yml.ParseSetValue(text, diag.Pos{})
		if component, _ := plan.FindComponent(r, alias, diag.Pos{}, &diag.List{}); found && component == name && value.IsFalse() {
			return []Value{{Path: "enabled", Origin: Origin{value, Place{File: "--set " + argument, Layer: "flag"}}}}
		}
	}
	return nil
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
