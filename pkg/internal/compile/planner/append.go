package planner

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// addition is one list of a component's `append`.
type addition struct {
	path  yml.Path
	items *yml.Node
}

func additionsOf(ref *spec.Ref) []addition {
	var additions []addition
	ref.Append.Walk(func(path yml.Path, n *yml.Node) bool {
		if n.Is(yml.List) && len(n.Items) > 0 {
			additions = append(additions, addition{path: slices.Clone(path), items: n})
		}
		return n.Is(yml.Map)
	})
	return additions
}

// apply returns the values with the items added to the list that is there.
func (a addition) apply(values *yml.Node, d *diag.List) *yml.Node {
	inherited := values.Lookup(a.path)
	obstacle, at, isBlocked := values.Obstacle(a.path)
	if !isBlocked {
		obstacle = inherited
		at = a.path
	}
	if isBlocked || inherited != nil && !inherited.Is(yml.List) && !inherited.Is(yml.Null) {
		d.Errorf(a.items.Pos, "cannot append to %s: %s is %s", a.path, at, obstacle.Kind).
			WithNote(obstacle.Pos, "it is set here").
			WithHint("append adds to a list that is written out; set anything else in overrides")
		return values
	}
	if inherited == nil {
		d.Infof(a.items.Pos, "the catalog has no %s to append to, so these items replace the chart's own", a.path).
			WithHint("if the chart has default items that you need, list them too")
	}
	return values.Put(a.path, yml.NewList(a.items.Pos, slices.Concat(inherited.List(), a.items.Items)...))
}

// splitAdditions sets apart those for toleration paths, which wait until the flags and defaults have written there.
func (c *component) splitAdditions() (early, late []addition) {
	nodes := c.entry.NodeScheduling
	for _, a := range additionsOf(c.ref) {
		isScheduled := slices.ContainsFunc(nodes.System.TolerationPaths, a.path.HasPrefix) ||
			slices.ContainsFunc(nodes.Accelerated.TolerationPaths, a.path.HasPrefix)
		if isScheduled && !c.isSetByFlag(a.path) {
			late = append(late, a)
		} else {
			early = append(early, a)
		}
	}
	return early, late
}

func withAdditions(values *yml.Node, additions []addition, d *diag.List) *yml.Node {
	for _, a := range additions {
		values = a.apply(values, d)
	}
	return values
}
