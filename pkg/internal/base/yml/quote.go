package yml

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// quoteIfNeeded returns text as a scalar on one line.
func quoteIfNeeded(s string) string {
	if fitsPlain(s) {
		return s
	}
	return quote(s)
}

func quote(s string) string {
	quoted := strconv.Quote(strings.ToValidUTF8(s, "\ufffd")) // Go's escapes are a subset of YAML's
	return strings.ReplaceAll(quoted, helmErases, `\u003cno value>`)
}

// fitsLiteral accepts multi-line text that survives as a block, even at the end of a document,
// where Helm trims white space.
func fitsLiteral(s string) bool {
	if !strings.Contains(s, "\n") {
		return false
	}
	body := strings.TrimSuffix(s, "\n")
	if body == "" || body != strings.TrimSpace(body) {
		return false
	}
	if strings.Contains(body, helmErases) {
		return false
	}
	return utf8.ValidString(body) && !strings.ContainsFunc(body, needsEscapeInLiteral)
}

func needsEscapeInLiteral(r rune) bool {
	return r != '\n' && r != '\t' && !strconv.IsPrint(r)
}

// fitsPlain is cautious: it accepts only text that no reader could take for anything else.
func fitsPlain(s string) bool {
	if s == "" || !startsPlain(s) {
		return false
	}
	if last := s[len(s)-1]; last == ' ' || last == ':' {
		return false
	}
	for i := range len(s) {
		isPrintableASCII := ' ' <= s[i] && s[i] <= '~'
		endsKey := s[i] == ':' && s[i+1] == ' '
		startsComment := s[i] == '#' && s[i-1] == ' '
		if !isPrintableASCII || endsKey || startsComment || s[i] == '<' {
			return false
		}
	}
	return plainKind(s) == String
}

// startsPlain accepts words, absolute paths, long flags and versions.
func startsPlain(s string) bool {
	first := s[0]
	if isLower(first) || isUpper(first) || first == '/' {
		return true
	}
	if isDigit(first) {
		return !mayBeNumberOrTime(s)
	}
	return len(s) > 2 && strings.HasPrefix(s, "--") && isLower(s[2])
}

// mayBeNumberOrTime reports whether some reader could take s for a number, a date or a time.
func mayBeNumberOrTime(s string) bool {
	const numberOrTimeCharacters = "0123456789abcdefABCDEFxXoOtTZ_+-:. "
	if strings.Trim(s, numberOrTimeCharacters) != "" {
		return false
	}
	isVersion := strings.Count(s, ".") > 1 && !strings.Contains(s, ":")
	return !isVersion
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
