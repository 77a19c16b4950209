package explain

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Values explains the values at and below a path.
type Values struct {
	Component string `json:"component"`
	Values    []Leaf `json:"values"`
	// ChartUnknown is true if the chart is not at hand, so that its defaults are missing here.
	ChartUnknown bool `json:"chartUnknown,omitempty"`
	// MayOverride are the references that are whole values files, whose keys only the installer sees.
	MayOverride []Origin `json:"mayOverride,omitempty"`
}

// OfValues explains each leaf at or below path in a component's main release. It returns nil if there is none.
func OfValues(
	recipe *resolve.Recipe, r plan.Release, data plan.ChartData, path yml.Path, pos diag.Pos, d *diag.List,
) *Values {
	layers := layersOf(recipe, r, data)
	layers.asked = path
	_, hasChart := r.Chart()
	out := &Values{Component: r.Component, ChartUnknown: hasChart && layers.defaults == nil}
	out.MayOverride = unknownSources(r)

	top := layers.ours.Lookup(path)
	if top == nil {
		top = layers.merged.Lookup(path)
	}
	switch {
	case top != nil:
		out.Values = layers.leaves(top, path)
	case hasNullParent(layers.ours, path):
		out.Values = []Leaf{layers.leaf(path)}
	default:
		out.reportUnset(layers.merged, path, pos, d)
		return nil
	}
	return out
}

// valueLayers are the values of one release.
type valueLayers struct {
	// defaults are the chart's, and nil if it is not at hand.
	defaults *yml.Node
	// ours come from the recipe and the flags. dynamic is their part in cluster-values.yaml.
	ours, dynamic *yml.Node
	// merged has ours over the defaults, just as one layer lies over another.
	merged *yml.Node
	// vars are the recipe's variables.
	vars *yml.Node
	// asked is the path that the user named. Only there does the text show a credential.
	asked yml.Path
}

func layersOf(recipe *resolve.Recipe, r plan.Release, data plan.ChartData) valueLayers {
	layers := valueLayers{vars: recipe.AllVars()}
	switch content := r.Content.(type) {
	case plan.Manifests:
		layers.ours = content.Values
	case plan.Chart:
		layers.defaults = chartDefaults(recipe.Catalog.Files, recipe.Ref(r.Component), data)
		layers.ours = withReferences(r)
		layers.dynamic = content.ClusterValues
	}
	layers.merged = yml.Merge(layers.defaults, layers.ours)
	return layers
}

// leaves explains each leaf of top, which is the value at topPath.
func (l valueLayers) leaves(top *yml.Node, topPath yml.Path) []Leaf {
	values := []Leaf{}
	top.Walk(func(below yml.Path, n *yml.Node) bool {
		path := slices.Concat(topPath, below)
		if len(path) == 0 || len(n.Fields) > 0 || l.isMixed(n, path) {
			return true
		}
		merged := l.merged.Lookup(path)
		if n.Is(yml.Map) && len(merged.Entries()) > 0 { // an empty map leaves the chart's keys in place
			values = append(values, l.leaves(merged, path)...)
			return false
		}
		value := l.leaf(path)
		if len(path) > len(l.asked) {
			value.hideCredentials(l.merged.PlaceOf(path))
		}
		value.Dynamic = l.dynamic.Lookup(path) != nil && !isReference(n)
		values = append(values, value)
		return false
	})
	return values
}

// history returns the value at path and all that it overrode. The chart's defaults come last, since
// Helm sees only the outcome of our layers.
func (l valueLayers) history(path yml.Path) []*yml.Node {
	if l.ours.Lookup(path) == nil && !hasNullParent(l.ours, path) {
		return history(l.defaults, path)
	}
	return slices.Concat(history(l.ours, path), history(l.defaults, path))
}

// isMixed reports whether the list at path has parts from elsewhere, as after --set l[1]=x or with a
// variable in one item, so that no one place holds it.
func (l valueLayers) isMixed(list *yml.Node, path yml.Path) bool {
	origin := list
	if _, variables := l.referenceBehind(path); len(variables) == 1 && l.vars.Lookup(variables[0]) != nil {
		origin = l.vars.Lookup(variables[0])
	}
	mixed := false
	list.Walk(func(below yml.Path, n *yml.Node) bool {
		if len(below) > 0 && (n.Pos.File() != origin.Pos.File() || planner.ReadsInput(n.Overrode)) {
			mixed = true
		}
		return !mixed
	})
	return mixed
}

// hasNullParent reports whether a null above path removes the value.
func hasNullParent(root *yml.Node, path yml.Path) bool {
	for i := range path {
		if root.Lookup(path[:i]).Is(yml.Null) {
			return true
		}
	}
	return false
}

// reportUnset offers the keys at the deepest part of path that is set.
func (v *Values) reportUnset(root *yml.Node, path yml.Path, pos diag.Pos, d *diag.List) {
	known := path
	for len(known) > 0 && root.Lookup(known) == nil {
		known = known[:len(known)-1]
	}
	choices := root.Lookup(known).Keys()
	e := d.Errorf(pos, "nothing sets %s for %s", path, v.Component).
		WithClass(diag.NotFound).
		WithChoices(path[len(known)].Key, choices)
	if !v.ChartUnknown {
		return
	}
	const hint = "the chart may have a default, which shows once `aicr lock` or --chart-dir brings it"
	if len(choices) == 0 {
		e.Hint = hint
	} else {
		e.Hint += "; " + hint
	}
}

// Text returns the explanation for people.
func (v *Values) Text() string {
	var b strings.Builder
	for _, value := range v.Values {
		value.write(&b)
	}
	if len(v.Values) == 0 {
		b.WriteString("The recipe gives " + v.Component + " no values.\n")
	}
	writeUnknownSources(&b, v.MayOverride)
	if v.ChartUnknown {
		b.WriteString("The chart is not at hand, so its defaults are not shown; " +
			"`aicr lock` or --chart-dir brings it.\n")
	}
	return b.String()
}
