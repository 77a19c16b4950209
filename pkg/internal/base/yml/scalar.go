package yml

import (
	"math"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// plainScalar returns the node for a scalar that was written without quotes.
func plainScalar(s string, pos diag.Pos) *Node {
	return &Node{Kind: plainKind(s), Text: s, Pos: pos}
}

// plainKind types an unquoted scalar as Helm's YAML 1.1 reader does.
func plainKind(s string) Kind {
	if isNullWord(s) {
		return Null
	}
	if isTrueWord(s) || isFalseWord(s) {
		return Bool
	}
	if _, ok := parseNumber(s); ok {
		return Number
	}
	return String
}

func isNullWord(s string) bool {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return true
	}
	return false
}

func isTrueWord(s string) bool {
	switch s {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	}
	return false
}

func isFalseWord(s string) bool {
	switch s {
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return true
	}
	return false
}

func isNotFinite(s string) bool {
	switch s {
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return true
	}
	return false
}

// parseNumber returns the JSON form of a YAML 1.1 number.
func parseNumber(s string) (string, bool) {
	if s == "" || strings.IndexByte("+-.0123456789", s[0]) < 0 {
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
	// Go also reads hexadecimal floats and "+Inf", which are text in YAML.
	if strings.Trim(s, "+-._0123456789eE") != "" {
		return "", false
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return "", false
	}
	return formatFloat(f), true
}

// formatFloat uses an exponent only for the very small and the very large.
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
