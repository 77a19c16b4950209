package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// checkValues warns of each value that can be changed, and removed, without changing the output.
func checkValues(r *render.Release, scopes []scope, base baseline, d *diag.List) {
	suspects, inItems := findSuspects(r, scopes)
	dead := base.idle(r, suspects, changed)
	// A template that only tests a value shows when the value goes. It has to name the key for that.
	isNamed := func(v suspect) bool {
		return slices.ContainsFunc(scopes, func(s scope) bool {
			own, visible := s.within(v.path)
			return visible && v.value.Kind != yml.Bool && s.names(own)
		})
	}
	named := slices.DeleteFunc(slices.Clone(dead), func(v suspect) bool { return !isNamed(v) })
	dead = slices.Concat(slices.DeleteFunc(dead, isNamed), base.idle(r, named, nulled), base.deadInItems(r, inItems))
	for _, v := range dead {
		code := DeadValue
		message := "this value has no effect on chart %s"
		hint := "remove it; the chart reads no such key"
		pos := r.Request.Values.Lookup(v.path[:len(v.path)-1]).KeyAt(v.path[len(v.path)-1].Key)
		if v.value.IsScalar() {
			pos = v.value.Pos
		}
		if v.scheduling {
			code = DeadPath
			message = "this scheduling path has no effect on chart %s, so it places no Pod"
			hint = "correct the path in the component's registry entry, or remove it"
		}
		if key := nearestKey(scopes, v.path); key != "" && v.scheduling {
			hint += "; the chart has " + key
		} else if key != "" {
			hint = "did you mean " + key + "?"
		}
		newFinding(d, diag.Warning, code, r, v.path.String(), pos, fmt.Sprintf(message, r.Chart.Name)).Hint = hint
	}
}

func nulled(*yml.Node, string) *yml.Node { return &yml.Node{} }

// removed is for the keys in a list, where Helm keeps a null.
func removed(*yml.Node, string) *yml.Node { return nil }

// changed returns another value of the same kind, which holds the marker if it can.
func changed(n *yml.Node, marker string) *yml.Node {
	switch n.Kind {
	case yml.Bool:
		return &yml.Node{Kind: yml.Bool, Text: fmt.Sprint(!n.IsTrue())}
	case yml.Number:
		if n.Float() == 0 {
			return yml.Int(1, n.Pos)
		}
		return yml.Int(0, n.Pos)
	case yml.Map:
		for _, f := range n.Fields {
			n = n.With(f.Key, changed(f.Value, marker))
		}
		return n.With(marker, yml.Text(marker, n.Pos))
	case yml.List:
		item := yml.Text(marker, n.Pos)
		if len(n.Items) > 0 {
			item = changed(n.Items[0], marker)
		}
		return yml.NewList(n.Pos, append([]*yml.Node{item}, n.Items...)...)
	}
	return yml.Text(marker, n.Pos)
}

// idle returns the suspects that alter leaves without effect. It alters all at once, and splits
// them only if the output differs and no marker in it says why.
func (b baseline) idle(r *render.Release, suspects []suspect, alter func(*yml.Node, string) *yml.Node) []suspect {
	if len(suspects) == 0 {
		return nil
	}
	marker := func(i int) string { return fmt.Sprintf("aicrprobe%dx", i) }
	request := r.Request
	for i, v := range suspects {
		if other := alter(v.value, marker(i)); other != nil {
			request.Values = request.Values.Put(v.path, other)
		} else {
			request.Values = request.Values.Delete(v.path)
		}
	}
	var rest []suspect
	out, err := r.Loaded.Render(request)
	for i, v := range suspects {
		if err != nil || !slices.ContainsFunc(out.Files, func(f helm.File) bool { return strings.Contains(f.Text, marker(i)) }) {
			rest = append(rest, v)
		}
	}
	switch {
	case len(rest) < len(suspects):
		return b.idle(r, rest, alter)
	case err == nil && b.matches(out.Files):
		return suspects
	case len(suspects) == 1:
		return nil
	}
	half := len(suspects) / 2
	return slices.Concat(b.idle(r, suspects[:half], alter), b.idle(r, suspects[half:], alter))
}
