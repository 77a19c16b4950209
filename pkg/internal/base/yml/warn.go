package yml

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// WarnLossy warns about each number that Helm will not hand to a chart digit for digit.
func WarnLossy(root *Node, d *diag.List) {
	root.Walk(func(path Path, n *Node) bool {
		if n.Kind != Number {
			return true
		}
		asRead := formatFloat(n.Float())
		switch {
		case asRead == n.Text:
		case root.PlaceOf(path).Hides(n.Text): // the number that Helm reads would give it away
			d.Warnf(n.Pos, "Helm will read this as a number, and change its digits").
				WithHint("quote it to keep it as text")
		default:
			d.Warnf(n.Pos, "Helm will read %s as the number %s", n.Text, asRead).
				WithHint("quote it (%q) to keep it as text, or write %s", n.Text, asRead)
		}
		return true
	})
}

// WarnUnspaced warns about each {key:value}, which YAML reads as one key without a value.
func WarnUnspaced(root *Node, d *diag.List) {
	root.Walk(func(_ Path, n *Node) bool {
		for _, field := range n.Fields {
			if lacksSpaceAfterColon(field) {
				d.Warnf(field.Pos, "%q is read as a key without a value", field.Key).
					WithHint("put a space after the colon")
			}
		}
		return true
	})
}

func lacksSpaceAfterColon(field Field) bool {
	hasValue := field.Value.Kind != Null || field.Value.Text != ""
	isFromFile := field.Pos.Line > 0
	if hasValue || !isFromFile || !strings.Contains(field.Key, ":") {
		return false
	}
	// A colon after the key, as in `system:masters:`, shows that the null was meant.
	_, afterKey, _ := strings.Cut(field.Pos.SourceLine(), field.Key)
	return !strings.HasPrefix(strings.TrimLeft(afterKey, `"' `), ":")
}
