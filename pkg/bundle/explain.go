package bundle

import (
	"context"
	"reflect"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/inspect/explain"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/recipe"
)

// Explanation says where a part of a bundle came from.
type Explanation struct{ content explained }

type explained interface{ Text() string }

// Text returns the explanation for people.
func (e *Explanation) Text() string { return e.content.Text() }

// JSON returns the explanation for programs.
func (e *Explanation) JSON() []byte { return yml.MarshalJSON(e.content) }

// Explain explains the values at COMPONENT:PATH, a COMPONENT or, for an empty subject, the choice
// of overlays. It never uses the network, and shows a chart's defaults if the chart is at hand.
func Explain(ctx context.Context, r *recipe.Recipe, given Options, subject string) (*Explanation, diag.List) {
	options := settings.Convert[settings.Options](given)
	var d diag.List
	options.Offline = true
	options.VendorCharts = false
	e := explainer{recipe: r, options: options, source: openSources(options.Sources, &d), d: &d}
	var explanation Explanation
	if subject == "" {
		explanation.content = e.overlays(ctx)
	} else {
		explanation.content = e.subject(ctx, subject)
	}
	d = resolved(r).MaskVars(d)
	if d.HasErrors() {
		return nil, d
	}
	return &explanation, d
}

// explainer holds what explanations are made from. What it returns is of no use after an error.
type explainer struct {
	recipe  *recipe.Recipe
	options settings.Options
	source  *chartSource
	d       *diag.List
}

func (e explainer) overlays(ctx context.Context) explained {
	// The overlays are worth explaining also when they give no plan, so one is made only to check flags.
	e.options.Nodes = 0
	if !reflect.ValueOf(e.options.Settings).IsZero() {
		compile(ctx, e.recipe, e.options, nil, false, e.d)
	}
	return explain.OfRecipe(resolved(e.recipe))
}

func (e explainer) subject(ctx context.Context, subject string) explained {
	r := resolved(e.recipe)
	pos := diag.At(subject)
	name, pathText, hasPath := strings.Cut(subject, ":")
	name, _ = planner.FindComponent(r, name, pos, e.d)
	var path yml.Path
	if pathText != "" {
		path, _ = planner.ParsePath(pathText, pos, e.d)
	}
	p, renderer := compile(ctx, e.recipe, e.options, nil, false, e.d)
	if e.d.HasErrors() {
		return nil
	}
	if !hasPath {
		return explain.OfComponent(r, p, name, e.options.Set, e.source.lock)
	}
	release, enabled := p.Release(name)
	if !enabled {
		e.d.Errorf(pos, "%s is disabled, so it has no values", name).WithHint("see `aicr explain %s`", name)
		return nil
	}
	p.Releases = []plan.Release{release}
	charts := e.source.findLocally(p, renderer.Charts, e.d)
	return explain.OfValues(r, release, charts[name], path, pos, e.d)
}
