package resolve

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// order returns the enabled components, always taking the smallest name whose dependencies are out.
func (r *Recipe) order(d *diag.List) []string {
	waiting := map[string]int{}
	dependents := map[string][]string{}
	var ready, order []string
	for _, ref := range r.ComponentRefs {
		if !ref.Enabled() {
			continue
		}
		for i, name := range ref.DependencyRefs {
			dependency := r.Ref(name)
			switch {
			case dependency == nil:
				d.Errorf(ref.ItemAt("dependencyRefs", i), "%s depends on %q, which is not in the recipe", ref.Name, name).WithChoices(name, r.Names())
			case !dependency.Enabled():
				WarnDisabled(dependency.Overrides.At("enabled"), ref, i, d)
			default:
				waiting[ref.Name]++
				dependents[name] = append(dependents[name], ref.Name)
			}
		}
		if waiting[ref.Name] == 0 {
			ready = append(ready, ref.Name)
		}
	}
	for len(ready) > 0 {
		next := ready[0]
		order = append(order, next)
		ready = ready[1:]
		for _, name := range dependents[next] {
			waiting[name]--
			if waiting[name] == 0 {
				i, _ := slices.BinarySearch(ready, name)
				ready = slices.Insert(ready, i, name)
			}
		}
	}
	r.reportCycle(waiting, d)
	return order
}

// WarnDisabled says that dependency i of ref was switched off at pos.
func WarnDisabled(pos diag.Pos, ref *spec.Ref, i int, d *diag.List) {
	d.Warnf(pos, "%s is disabled, but %s depends on it", ref.DependencyRefs[i], ref.Name).
		WithNote(ref.ItemAt("dependencyRefs", i), "the dependency is dropped").WithHint("make sure that the cluster already has it")
}

// reportCycle follows unmet dependencies from the first component that still waits, until one repeats.
func (r *Recipe) reportCycle(waiting map[string]int, d *diag.List) {
	waits := func(name string) bool { return waiting[name] > 0 }
	start := slices.IndexFunc(r.ComponentRefs, func(ref *spec.Ref) bool { return waits(ref.Name) })
	if start < 0 {
		return
	}
	var names []string
	var edges []diag.Pos
	ref := r.ComponentRefs[start]
	for !slices.Contains(names, ref.Name) {
		i := slices.IndexFunc(ref.DependencyRefs, waits)
		names = append(names, ref.Name)
		edges = append(edges, ref.ItemAt("dependencyRefs", i))
		ref = r.Ref(ref.DependencyRefs[i])
	}
	first := slices.Index(names, ref.Name)
	names = append(names[first:], ref.Name)
	edges = edges[first:]
	e := d.Errorf(edges[0], "dependency cycle: %s", strings.Join(names, " -> ")).WithHint("remove one of these dependencies")
	for i := 1; i < len(edges); i++ {
		e.WithNote(edges[i], "%s depends on %s", names[i], names[i+1])
	}
}

// storedOrder returns the order that a recipe file gives, with the names that it leaves out last.
func (r *Recipe) storedOrder(d *diag.List) []string {
	var order []string
	placed := map[string]bool{}
	place := func(ref *spec.Ref) {
		if !ref.Enabled() || placed[ref.Name] {
			return
		}
		for i, name := range ref.DependencyRefs {
			if dependency := r.Ref(name); dependency == nil {
				d.Warnf(ref.ItemAt("dependencyRefs", i), "%s depends on %q, which is not in the recipe", ref.Name, name).WithChoices(name, r.Names())
			} else if dependency.Enabled() && !placed[name] {
				d.Warnf(ref.ItemAt("dependencyRefs", i), "%s is installed before %s, which it depends on", ref.Name, name).
					WithHint("correct deploymentOrder, which decides")
			}
		}
		placed[ref.Name] = true
		order = append(order, ref.Name)
	}
	for _, name := range r.Node.Get("deploymentOrder").List() {
		if ref := r.Ref(name.Text); ref != nil {
			place(ref)
		} else {
			d.Errorf(name.Pos, "deploymentOrder lists %q, which is not in componentRefs", name.Text).WithChoices(name.Text, r.Names())
		}
	}
	for _, ref := range r.ComponentRefs {
		place(ref)
	}
	return order
}
