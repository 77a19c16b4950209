package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/chart"
	"github.com/aicr/aicr/pkg/internal/render"
	"github.com/aicr/aicr/pkg/internal/values"
)

// checkValues warns of each value that can be changed, and removed, without changing the output.
func checkValues(r *render.Release, scopes []scope, base baseline, d *diag.List) {
	suspects, inItems := findSuspects(r, scopes)
	dead := base.idle(r, suspects, changed)
	// A template that only tests a value shows when the value goes. It has to name the key for that.
	isNamed := func(v suspect) bool {
		return slices.ContainsFunc(scopes, func(s scope) bool {
			own, visible := s.within(v.path)
			return visible && v.value.Kind != values.Bool && s.names(own)
		})
	}
	named := slices.DeleteFunc(slices.Clone(dead), func(v suspect) bool { return !isNamed(v) })
	dead = slices.Concat(slices.DeleteFunc(dead, isNamed), base.idle(r, named, nulled), base.deadInItems(r, inItems))
	for _, v := range dead {
		code, message, hint := DeadValue, "this value has no effect on chart %s", "remove it; the chart reads no such key"
		pos := r.Request.Values.Lookup(v.path[:len(v.path)-1]).KeyAt(v.path[len(v.path)-1].Key)
		if v.value.IsScalar() {
			pos = v.value.Pos
		}
		if v.scheduling {
			code, message = DeadPath, "this scheduling path has no effect on chart %s, so it places no Pod"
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

func nulled(*values.Node, string) *values.Node { return &values.Node{} }

// removed is for the keys in a list, where Helm keeps a null.
func removed(*values.Node, string) *values.Node { return nil }

// changed returns another value of the same kind, which holds the marker if it can.
func changed(n *values.Node, marker string) *values.Node {
	switch n.Kind {
	case values.Bool:
		return &values.Node{Kind: values.Bool, Text: fmt.Sprint(!n.IsTrue())}
	case values.Number:
		if n.Float() == 0 {
			return values.Int(1, n.Pos)
		}
		return values.Int(0, n.Pos)
	case values.Map:
		for _, f := range n.Fields {
			n = n.With(f.Key, changed(f.Value, marker))
		}
		return n.With(marker, values.Text(marker, n.Pos))
	case values.List:
		item := values.Text(marker, n.Pos)
		if len(n.Items) > 0 {
			item = changed(n.Items[0], marker)
		}
		return values.NewList(n.Pos, append([]*values.Node{item}, n.Items...)...)
	}
	return values.Text(marker, n.Pos)
}

// idle returns the suspects that alter leaves without effect. It alters all at once, and splits
// them only if the output differs and no marker in it says why.
func (b baseline) idle(r *render.Release, suspects []suspect, alter func(*values.Node, string) *values.Node) []suspect {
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
		if err != nil || !slices.ContainsFunc(out.Files, func(f chart.File) bool { return strings.Contains(f.Text, marker(i)) }) {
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
