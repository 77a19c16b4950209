package explain

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/chart"
	"github.com/aicr/aicr/pkg/internal/plan"
	"github.com/aicr/aicr/pkg/internal/render"
	"github.com/aicr/aicr/pkg/internal/values"
)

// Values explains the values at and below a path.
type Values struct {
	Component string  `json:"component"`
	Values    []Value `json:"values"`
	// ChartUnknown is true if the chart is not at hand, so that its defaults are missing here.
	ChartUnknown bool `json:"chartUnknown,omitempty"`
}

// OfValues explains each leaf at or below path in a component's main release. It returns nil if there is none.
func OfValues(r *plan.Release, path values.Path, pos diag.Pos, d *diag.List) *Values {
	defaults := chartDefaults(r)
	out := &Values{Component: r.Component, ChartUnknown: r.Chart != nil && defaults == nil}
	ours := r.Inputs
	if r.Chart != nil {
		ours = values.Merge(r.Values, r.ClusterValues)
	}
	// Ours lie over the chart's just as one layer lies over another.
	root := values.Merge(defaults, ours)
	shown := ours.Lookup(path)
	if shown == nil {
		shown = root.Lookup(path)
	}
	shown.Walk(func(below values.Path, n *values.Node) bool {
		if full := slices.Concat(path, below); len(n.Fields) == 0 && len(full) > 0 {
			nodes := history(root, full)
			if n.Kind == values.Map { // an empty one of ours, which the chart's defaults fill
				nodes = append([]*values.Node{n}, history(defaults, full)...)
			}
			v := newValue(full.String(), nodes)
			v.Dynamic = r.ClusterValues.Lookup(full) != nil
			out.Values = append(out.Values, v)
		}
		return len(n.Fields) > 0
	})
	if removed := history(root, path); shown == nil && len(removed) > 0 && removed[0].Kind == values.Null {
		out.Values = []Value{newValue(path.String(), removed)}
	} else if shown == nil {
		reportUnset(out, root, path, pos, d)
		return nil
	}
	return out
}

func reportUnset(v *Values, root *values.Node, path values.Path, pos diag.Pos, d *diag.List) {
	known := path
	for len(known) > 0 && root.Lookup(known) == nil {
		known = known[:len(known)-1]
	}
	e := d.Errorf(pos, "nothing sets %s for %s", path, v.Component).WithClass(diag.NotFound).
		WithChoices(path[len(known)].Key, root.Lookup(known).Keys())
	if v.ChartUnknown {
		e.Hint += "; the chart may have a default, which shows once `aicr lock` or --chart-dir brings it"
	}
}

// chartDefaults returns the chart's own values with their lines, or nil if it is not at hand.
func chartDefaults(r *plan.Release) *values.Node {
	if r.Chart == nil {
		return nil
	}
	loaded, err := render.Load(r.Chart)
	if err != nil {
		return nil
	}
	return defaultsOf(loaded.DefaultsFiles())
}

func defaultsOf(files []chart.DefaultsFile) *values.Node {
	merged := values.NewMap(diag.Pos{})
	for _, f := range files {
		src := &diag.Source{Name: f.Name, Role: "chart default", Text: f.Text}
		for _, doc := range values.ParseHelmOutput(src, &diag.List{}) {
			merged = values.Merge(merged, (*values.Node)(nil).Put(values.Keys(f.Keys...), doc))
		}
	}
	return merged
}

// Text returns the explanation for people.
func (v *Values) Text() string {
	var b strings.Builder
	for _, value := range v.Values {
		value.write(&b)
	}
	if v.ChartUnknown {
		b.WriteString("The chart is not at hand, so its defaults are not shown; `aicr lock` or --chart-dir brings it.\n")
	}
	return b.String()
}
