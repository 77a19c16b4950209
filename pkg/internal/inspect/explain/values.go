package explain

import (
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Values explains the values at and below a path.
type Values struct {
	Component string  `json:"component"`
	Values    []Value `json:"values"`
	// ChartUnknown is true if the chart is not at hand, so that its defaults are missing here.
	ChartUnknown bool `json:"chartUnknown,omitempty"`
}

// OfValues explains each leaf at or below path in a component's main release. It returns nil if there is none.
func OfValues(files *catalog.Files, r *plan.Release, path yml.Path, pos diag.Pos, d *diag.List) *Values {
	defaults := chartDefaults(files, r)
	out := &Values{Component: r.Component, Values: []Value{}, ChartUnknown: r.Chart != nil && defaults == nil}
	ours := r.Inputs
	if r.Chart != nil {
		ours = yml.Merge(r.Values, r.ClusterValues)
	}
	// Ours lie over the chart's just as one layer lies over another.
	root := yml.Merge(defaults, ours)
	shown := ours.Lookup(path)
	if shown == nil {
		shown = root.Lookup(path)
	}
	var list func(top *yml.Node, at yml.Path)
	list = func(top *yml.Node, at yml.Path) {
		top.Walk(func(below yml.Path, n *yml.Node) bool {
			full := slices.Concat(at, below)
			if len(n.Fields) > 0 || isMixed(n) || len(full) == 0 {
				return true
			}
			if merged := root.Lookup(full); n.Is(yml.Map) && len(merged.Entries()) > 0 {
				list(merged, full) // an empty map leaves the chart's keys in place
				return false
			}
			v := newValue(full.String(), chain(ours, defaults, full))
			v.Dynamic = r.ClusterValues.Lookup(full) != nil
			out.Values = append(out.Values, v)
			return false
		})
	}
	list(shown, path)
	if shown == nil && removed(ours, path) {
		out.Values = []Value{newValue(path.String(), chain(ours, defaults, path))}
	} else if shown == nil {
		reportUnset(out, root, path, pos, d)
		return nil
	}
	return out
}

// isMixed reports whether a list has parts from elsewhere, as after --set l[1]=x, so that no one place holds it.
func isMixed(list *yml.Node) bool {
	mixed := false
	list.Walk(func(_ yml.Path, n *yml.Node) bool {
		mixed = mixed || n.Pos.File() != list.Pos.File()
		return !mixed
	})
	return mixed
}

// chain returns the value at path and all that it overrode. The chart's defaults come last, since
// Helm sees only the outcome of our layers.
func chain(ours, defaults *yml.Node, path yml.Path) []*yml.Node {
	if ours.Lookup(path) == nil && !removed(ours, path) {
		return history(defaults, path)
	}
	return slices.Concat(history(ours, path), history(defaults, path))
}

// removed reports whether a parent of path is null.
func removed(root *yml.Node, path yml.Path) bool {
	for i := range path {
		if root.Lookup(path[:i]).Is(yml.Null) {
			return true
		}
	}
	return false
}

func reportUnset(v *Values, root *yml.Node, path yml.Path, pos diag.Pos, d *diag.List) {
	known := path
	for len(known) > 0 && root.Lookup(known) == nil {
		known = known[:len(known)-1]
	}
	e := d.Errorf(pos, "nothing sets %s for %s", path, v.Component).WithClass(diag.NotFound).
		WithChoices(path[len(known)].Key, root.Lookup(known).Keys())
	if v.ChartUnknown {
		const hint = "the chart may have a default, which shows once `aicr lock` or --chart-dir brings it"
		if len(root.Lookup(known).Keys()) == 0 {
			e.Hint = hint
		} else {
			e.Hint += "; " + hint
		}
	}
}

// chartDefaults returns the chart's own values with their lines, or nil if it is not at hand.
func chartDefaults(files *catalog.Files, r *plan.Release) *yml.Node {
	if r.Chart == nil {
		return nil
	}
	loaded, err := render.Load(r.Chart)
	if err != nil {
		return nil
	}
	defaults := loaded.DefaultsFiles()
	if folder, local := strings.CutPrefix(r.Ref.Source, "file://"); local {
		for i, f := range defaults { // name the file that can be edited
			if _, rest, _ := strings.Cut(f.Name, "/"); files.Has(path.Join(folder, rest)) {
				defaults[i].Name = files.Name(path.Join(folder, rest))
			}
		}
	}
	return defaultsOf(defaults)
}

func defaultsOf(files []helm.DefaultsFile) *yml.Node {
	merged := yml.NewMap(diag.Pos{})
	for _, f := range files {
		src := &diag.Source{Name: f.Name, Role: "chart default", Text: f.Text}
		for _, doc := range yml.ParseHelmOutput(src, &diag.List{}) {
			merged = yml.Merge(merged, (*yml.Node)(nil).Put(yml.Keys(f.Keys...), doc))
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
	if len(v.Values) == 0 {
		b.WriteString("The recipe gives " + v.Component + " no values.\n")
	}
	if v.ChartUnknown {
		b.WriteString("The chart is not at hand, so its defaults are not shown; `aicr lock` or --chart-dir brings it.\n")
	}
	return b.String()
}
