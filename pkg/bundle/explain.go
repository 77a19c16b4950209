package bundle

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/inspect/explain"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/recipe"
)

// Explanation says where a part of a bundle came from.
type Explanation struct{ content interface{ Text() string } }

// Text returns the explanation for people.
func (e *Explanation) Text() string { return e.content.Text() }

// JSON returns the explanation for programs.
func (e *Explanation) JSON() []byte { return yml.MarshalJSON(e.content) }

// Explain explains the values at COMPONENT:PATH, a COMPONENT or, for an empty subject, the choice
// of overlays. It never uses the network, and shows a chart's defaults if the chart is at hand.
func Explain(ctx context.Context, wrapped *recipe.Recipe, options Options, subject string) (*Explanation, diag.List) {
	var d diag.List
	r := resolve.Handle(*wrapped).Open()
	options.Offline = true
	options.VendorCharts = false
	takeParams(&options)
	s := open(options.Sources, &d)
	if subject == "" {
		// The overlays are worth explaining also when they give no plan, so one is made only to check flags.
		options.Nodes = 0
		if !reflect.ValueOf(options.Settings).IsZero() {
			planOf(ctx, &options, wrapped, &d)
		}
		if d.HasErrors() {
			return nil, d
		}
		return &Explanation{explain.OfRecipe(r)}, d
	}
	pos := diag.At(subject)
	name, pathText, hasPath := strings.Cut(subject, ":")
	name, _ = plan.FindComponent(r, name, pos, &d)
	var path yml.Path
	if err := path.UnmarshalText([]byte(pathText)); err != nil && pathText != "" {
		d.Errorf(pos, "%v", err).WithHint(`write keys as a.b, a key with a dot as a\.b, and a list item as l[0]`)
	}
	p := planOf(ctx, &options, wrapped, &d)
	if d.HasErrors() {
		return nil, d
	}
	if !hasPath {
		return &Explanation{explain.OfComponent(r, p, name, options.Set, s.lock)}, d
	}
	p.Releases = slices.DeleteFunc(p.Releases, func(r *plan.Release) bool { return r.Name != name })
	if len(p.Releases) == 0 {
		d.Errorf(pos, "%s is disabled, so it has no values", name).WithHint("see `aicr explain %s`", name)
		return nil, d
	}
	s.fetch(ctx, p, true, &d)
	explained := explain.OfValues(r.Catalog.Files, p.Releases[0], path, pos, &d)
	if !d.HasErrors() {
		return &Explanation{explained}, d
	}
	return nil, d
}
