package planner

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/template"
)

// splitDynamic moves the --dynamic values out of the component's values.
func (c *component) splitDynamic() (static, dynamic *yml.Node) {
	static = c.values
	dynamic = yml.NewMap(diag.Pos{})
	for _, a := range c.flags.dynamic[c.ref.Name] {
		if slices.ContainsFunc(a.path, func(step yml.Step) bool { return step.Index >= 0 }) {
			c.d.Errorf(a.pos, "a list item cannot be dynamic, since Helm replaces lists whole").
				WithHint("name the list")
			continue
		}
		if !c.checkReachable(a) || dynamic.Lookup(a.path) != nil {
			continue
		}
		value := c.values.Lookup(a.path)
		if value == nil {
			value = yml.Text("", a.pos)
		}
		static = static.Delete(a.path)
		dynamic = dynamic.Put(a.path, value)
	}
	return static, dynamic
}

// refuseRenderedDynamic refuses a --dynamic value that a manifest reads: manifests are rendered
// now, so a later edit would not reach them.
func (c *component) refuseRenderedDynamic(src *diag.Source, context template.Context, rendered []kube.Object) {
	if !template.IsTemplate(src) || c.ref.Source == "" {
		return
	}
	const message = "%s is rendered into %s when the bundle is built, so editing it later would not take effect there"
	for _, a := range c.flags.dynamic[c.ref.Name] {
		_, _, blocked := c.values.Obstacle(a.path)
		if !blocked && readsValue(src, context, a, rendered) {
			c.d.Errorf(a.pos, message, a.path, src.Name).
				WithHint("give it its value with --set, and leave out --dynamic")
		}
	}
}

// readsValue reports whether a manifest gives other objects when the assignment's value changes.
func readsValue(src *diag.Source, context template.Context, a assignment, rendered []kube.Object) bool {
	values := context.Values
	sameObject := func(a, b kube.Object) bool { return yml.Equal(a.Node, b.Node) }
	// The list makes a comparison fail, which null and text could both pass through unchanged.
	text := yml.Text("changed", a.pos)
	for _, probe := range []*yml.Node{{Kind: yml.Null}, text, yml.NewList(a.pos, text)} {
		var d diag.List
		context.Values = values.Put(a.path, probe)
		probed := template.Render(src, context, &d)
		if d.HasErrors() || !slices.EqualFunc(rendered, probed, sameObject) {
			return true
		}
	}
	return false
}
