package planner

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Expand returns the tree with the references in its texts replaced. What has none is shared. If all of
// the tree is left out by :omit, the result is an empty value of its kind.
func (r References) Expand(root *yml.Node, d *diag.List) *yml.Node {
	return rewrite(root, func(n *yml.Node) (*yml.Node, bool) {
		if n.Kind == yml.String {
			return r.expandScalar(n, d), true
		}
		for _, f := range n.Fields {
			if strings.Contains(f.Key, referenceStart) {
				d.Errorf(f.Pos, "a reference works in a value, not in a key")
			}
		}
		return n, false
	})
}

// rewriter returns what takes the place of a value, or nil to leave it out. Unless that is final, its
// children are rewritten next.
type rewriter func(n *yml.Node) (replacement *yml.Node, isFinal bool)

// rewrite is rewriter.apply for the top of a tree, which is emptied and not left out.
func rewrite(root *yml.Node, replace rewriter) *yml.Node {
	if out := replace.apply(root); out != nil || root == nil {
		return out
	}
	return &yml.Node{Kind: root.Kind, Pos: root.Pos}
}

// apply returns nil for a value that is left out, and for a map or list that this empties. A value that
// overrode another gives way to that.
func (replace rewriter) apply(n *yml.Node) *yml.Node {
	for ; n != nil; n = n.Overrode {
		own, isFinal := replace(n)
		if own == nil {
			continue
		}
		if isFinal {
			return own
		}
		if out := replaceChildren(own, replace.apply); out == own || !out.IsEmpty() {
			return out
		}
	}
	return nil
}

func (r References) expandScalar(n *yml.Node, d *diag.List) *yml.Node {
	if !strings.Contains(n.Text, "${") {
		return n
	}
	r.warnMisspelt(n, d)
	if !strings.Contains(n.Text, referenceStart) {
		return n
	}
	value := r.evaluate(n.Text, n.Pos, d)
	if value == nil {
		return nil
	}
	return inPlaceOf(n, value)
}

// inPlaceOf returns a value with the place and the history of the reference that it stands for.
func inPlaceOf(reference, value *yml.Node) *yml.Node {
	out := *value
	out.Pos = reference.Pos
	out.Overrode = reference.Overrode
	if ReadsInput(reference) {
		out.Overrode = reference
	}
	return &out
}

// replaceChildren returns a map or list with what replace gives for each child, and without those for
// which it gives nil. It returns n itself if nothing changes.
func replaceChildren(n *yml.Node, replace func(*yml.Node) *yml.Node) *yml.Node {
	out := n
	own := func() {
		if out == n {
			out = new(*n)
			out.Fields = slices.Clone(n.Fields)
			out.Items = slices.Clone(n.Items)
		}
	}
	for i, field := range n.Fields {
		if value := replace(field.Value); value != field.Value {
			own()
			out.Fields[i].Value = value
		}
	}
	for i, item := range n.Items {
		if value := replace(item); value != item {
			own()
			out.Items[i] = value
		}
	}
	if out != n {
		out.Fields = slices.DeleteFunc(out.Fields, func(field yml.Field) bool { return field.Value == nil })
		out.Items = slices.DeleteFunc(out.Items, func(item *yml.Node) bool { return item == nil })
	}
	return out
}

// inline settles the shape of a component's values before appended items and flags reach into them. A
// list or a map takes the place of its reference as if it had been written there, so that a map merges with
// those of other layers, and what :omit leaves out goes. Expand must follow. It leaves the texts that were
// put in as they are in the variable.
func (r References) inline(root *yml.Node, d *diag.List) *yml.Node {
	var replace rewriter
	replace = func(n *yml.Node) (*yml.Node, bool) {
		// A map that was put in already has the place of the reference that it overrode.
		overrodeReference := n.Kind == yml.Map && n.Overrode.Is(yml.String) && n.Overrode.Pos != n.Pos
		if overrodeReference && r.isMap(n.Overrode) {
			return yml.Merge(replace.apply(n.Overrode), withoutHistory(n)), false
		}
		if value, isSettled := r.peek(n); !isSettled || value != nil && !isCollection(value) {
			return n, false
		}
		value := r.evaluate(n.Text, n.Pos, d).ReplaceScalars(escapeReferences)
		switch {
		case value == nil:
			return nil, true
		case value.Is(yml.Map) && r.isMap(n.Overrode):
			return yml.Merge(replace.apply(n.Overrode), inPlaceOf(withoutHistory(n), value)), true
		}
		return inPlaceOf(n, value), true
	}
	return rewrite(root, replace)
}

func (r References) isMap(n *yml.Node) bool {
	value, _ := r.peek(n)
	return n.Is(yml.Map) || value.Is(yml.Map)
}

// peek returns what a value stands for that is just one reference to a variable, or nil if it is left out.
// It does not count the variable as read. isSettled is false for any other value, and for a mistake.
func (r References) peek(n *yml.Node) (value *yml.Node, isSettled bool) {
	if !n.Is(yml.String) || !strings.HasPrefix(n.Text, referenceStart+varPrefix) {
		return nil, false
	}
	pieces, _ := splitReferences(n.Text) // Expand reports it
	text, isSole := soleReference(pieces)
	ref, err := parseVarReference(strings.TrimPrefix(text, varPrefix))
	if !isSole || err != nil {
		return nil, false
	}
	value = r.vars.all.Lookup(ref.path)
	switch {
	case ref.omit && !hasValue(value):
		return nil, true
	case ref.asText:
		return nil, false
	case hasValue(value):
		return value, true
	case strings.Contains(ref.fallback, referenceStart):
		return r.peek(yml.Text(ref.fallback, n.Pos))
	}
	return yml.ParseSetValue(ref.fallback, n.Pos), ref.hasFallback
}

func isCollection(n *yml.Node) bool { return n.Is(yml.Map) || n.Is(yml.List) }

func withoutHistory(n *yml.Node) *yml.Node {
	out := *n
	out.Overrode = nil
	return &out
}

func escapeReferences(n *yml.Node) *yml.Node {
	if !strings.Contains(n.Text, referenceStart) {
		return n
	}
	out := *n
	out.Text = strings.ReplaceAll(n.Text, referenceStart, "$"+referenceStart)
	return &out
}

// expandObjects checks the objects again, since a variable may have given a name or a kind any type.
func (r References) expandObjects(objects []kube.Object, d *diag.List) []kube.Object {
	expanded := make([]*yml.Node, len(objects))
	for i, o := range objects {
		expanded[i] = r.Expand(o.Node, d)
	}
	return kube.Objects(expanded, d)
}
