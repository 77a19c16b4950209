package yml

import (
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// CutAssignment splits PATH=VALUE at the first = that no backslash escapes.
func CutAssignment(s string) (path, value string, found bool) {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '=':
			return s[:i], s[i+1:], true
		}
	}
	return s, "", false
}

// ParseSetValue types the value of a --set as Helm does: true, false, null, an integer without a
// leading zero, a list in braces, or else text.
func ParseSetValue(s string, pos diag.Pos) *Node {
	inner, isList := cutBraces(s)
	if !isList {
		if strings.HasPrefix(s, `\{`) {
			s = s[1:]
		}
		return setScalar(s, pos)
	}
	list := NewList(pos)
	for _, item := range splitAtCommas(inner) {
		list.Items = append(list.Items, setScalar(item, pos))
	}
	return list
}

// cutBraces returns the inside of a list such as {a,b}. JSON and templates are not lists.
func cutBraces(s string) (inner string, isList bool) {
	inner, opened := strings.CutPrefix(s, "{")
	inner, closed := strings.CutSuffix(inner, "}")
	return inner, opened && closed && !strings.ContainsAny(inner, `{}"`)
}

// splitAtCommas splits at each comma that does not follow a backslash.
func splitAtCommas(s string) []string {
	if s == "" {
		return nil
	}
	var items []string
	start := 0
	for i := range len(s) {
		if s[i] == ',' && !strings.HasSuffix(s[:i], `\`) {
			items = append(items, s[start:i])
			start = i + 1
		}
	}
	return append(items, s[start:])
}

func setScalar(s string, pos diag.Pos) *Node {
	word := strings.ToLower(s)
	switch word {
	case "true", "false":
		return &Node{Kind: Bool, Text: word, Pos: pos}
	case "null":
		return &Node{Pos: pos}
	}
	hasLeadingZero := len(s) > 1 && s[0] == '0'
	if i, err := strconv.ParseInt(s, 10, 64); err == nil && !hasLeadingZero {
		return &Node{Kind: Number, Text: strconv.FormatInt(i, 10), Pos: pos}
	}
	return Text(strings.ReplaceAll(s, `\,`, ","), pos)
}
