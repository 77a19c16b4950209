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
	inner, open := strings.CutPrefix(s, "{")
	inner, closed := strings.CutSuffix(inner, "}")
	if !open || !closed || strings.ContainsAny(inner, `{}"`) {
		if strings.HasPrefix(s, `\{`) {
			s = s[1:]
		}
		return typed(s, pos)
	}
	list := NewList(pos)
	for start, i := 0, 0; inner != "" && i <= len(inner); i++ {
		if i == len(inner) || inner[i] == ',' && (i == 0 || inner[i-1] != '\\') {
			list.Items = append(list.Items, typed(inner[start:i], pos))
			start = i + 1
		}
	}
	return list
}

func typed(s string, pos diag.Pos) *Node {
	word := strings.ToLower(s)
	switch word {
	case "true", "false":
		return &Node{Kind: Bool, Text: word, Pos: pos}
	case "null":
		return &Node{Pos: pos}
	}
	if i, err := strconv.ParseInt(s, 10, 64); err == nil && (s == "0" || s[0] != '0') {
		return &Node{Kind: Number, Text: strconv.FormatInt(i, 10), Pos: pos}
	}
	return Text(strings.ReplaceAll(s, `\,`, ","), pos)
}
