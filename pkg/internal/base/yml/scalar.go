package yml

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

func isTrueWord(s string) bool {
	switch s {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	}
	return false
}

// plainKind types an unquoted scalar as Helm's YAML 1.1 reader does.
func plainKind(s string) Kind {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool
	}
	if isTrueWord(s) {
		return Bool
	}
	if _, ok := parseNumber(s); ok {
		return Number
	}
	return String
}

func isNotFinite(s string) bool {
	switch strings.TrimLeft(s, "+-") {
	case ".inf", ".Inf", ".INF":
		return len(s) <= len("+.inf")
	}
	return s == ".nan" || s == ".NaN" || s == ".NAN"
}

// parseNumber returns the JSON form of a YAML 1.1 number.
func parseNumber(s string) (string, bool) {
	if s == "" || !strings.ContainsAny(s[:1], "+-.0123456789") {
		return "", false
	}
	if s[0] != '.' {
		s = strings.ReplaceAll(s, "_", "")
		if i, err := strconv.ParseInt(s, 0, 64); err == nil {
			return strconv.FormatInt(i, 10), true
		}
		if u, err := strconv.ParseUint(s, 0, 64); err == nil {
			return strconv.FormatUint(u, 10), true
		}
	}
	if strings.Trim(s, "+-._0123456789eE") != "" {
		return "", false
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return "", false
	}
	return formatFloat(f), true
}

func formatFloat(f float64) string {
	if abs := math.Abs(f); abs != 0 && (abs < 1e-9 || abs >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Float returns a number as Helm holds it.
func (n *Node) Float() float64 {
	text, _ := parseNumber(n.Str())
	f, _ := strconv.ParseFloat(text, 64) // 0 for what is not a number
	return f
}

// WarnLossy warns about each number that Helm will not hand to a chart digit for digit.
func WarnLossy(root *Node, d *diag.List) {
	root.Walk(func(_ Path, n *Node) bool {
		if n.Kind == Number {
			if seen := formatFloat(n.Float()); seen != n.Text {
				d.Warnf(n.Pos, "Helm will read %s as the number %s", n.Text, seen).
					WithHint("quote it (%q) to keep it as text, or write %s", n.Text, seen)
			}
		}
		return true
	})
}

// ForTemplate returns the tree as Go templates expect it. Nulls in maps are left out, and a number
// that would print differently keeps its digits.
func (n *Node) ForTemplate() any {
	switch {
	case n.Is(Number):
		if i, err := strconv.ParseInt(n.Text, 10, 64); err == nil && strconv.FormatInt(i, 10) == n.Text {
			return i
		}
		if f := n.Float(); strconv.FormatFloat(f, 'g', -1, 64) == n.Text {
			return f
		}
		if n.Text == zeroFloat(0).String() {
			return zeroFloat(0)
		}
		return json.Number(n.Text)
	case n.Is(Map):
		m := make(map[string]any, len(n.Fields))
		for _, f := range n.Fields {
			if f.Value.Kind != Null {
				m[f.Key] = f.Value.ForTemplate()
			}
		}
		return m
	}
	return n.native((*Node).ForTemplate)
}

// zeroFloat keeps the digits of 0.0 and is false in a condition, which a json.Number would not be.
type zeroFloat float64

func (zeroFloat) String() string { return "0.0" }

// ForHelm returns the tree as Helm reads it from a values file: every number is a float64.
func (n *Node) ForHelm() any {
	if n.Is(Number) {
		return n.Float()
	}
	return n.native((*Node).ForHelm)
}

func (n *Node) native(child func(*Node) any) any {
	switch {
	case n.Is(Bool):
		return n.IsTrue()
	case n.Is(String):
		return n.Text
	case n.Is(List):
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = child(item)
		}
		return list
	case n.Is(Map):
		m := make(map[string]any, len(n.Fields))
		for _, f := range n.Fields {
			m[f.Key] = child(f.Value)
		}
		return m
	}
	return nil
}
