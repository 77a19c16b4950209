package secret

import (
	"iter"
	"slices"
	"strings"
)

const (
	blanks = " \t"
	spaces = " \t\r\n"
	quotes = `"'`
	digits = "0123456789"
	uppers = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isLetter(c byte) bool { return isUpper(c) || isLower(c) }

func isAlphanumeric(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// isAt reports whether the text has one of the characters at i.
func isAt(text string, i int, characters string) bool {
	return i >= 0 && i < len(text) && strings.IndexByte(characters, text[i]) >= 0
}

// skip returns the first index from i on that has none of the characters.
func skip(text string, i int, characters string) int {
	for isAt(text, i, characters) {
		i++
	}
	return i
}

// until returns the first index from i on that has one of the characters, or the text's length.
func until(text string, i int, characters string) int {
	for i < len(text) && !isAt(text, i, characters) {
		i++
	}
	return i
}

// nameEnd returns the end of the name that starts at i.
func nameEnd(text string, i int) int {
	for i < len(text) && isNameByte(text[i]) {
		i++
	}
	return i
}

// closingQuote returns the index of the quote that ends the one at open, or else that of the line's end.
func closingQuote(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		isDoubled := text[i] == '\'' && isAt(text, i+1, "'")
		switch {
		case text[i] == '\\' && text[open] == '"', isDoubled && text[open] == '\'':
			i++
		case text[i] == text[open], text[i] == '\n':
			return i
		}
	}
	return len(text)
}

// fields yields the runs of a text between separators.
func fields(text, separators string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for i := skip(text, 0, separators); i < len(text); {
			end := until(text, i, separators)
			if !yield(Span{i, end}) {
				return
			}
			i = skip(text, end, separators)
		}
	}
}

// isOneOf reports whether a word is in a list of words with spaces between them.
func isOneOf(word, list string) bool {
	if !strings.Contains(list, word) { // the usual answer, and far quicker
		return false
	}
	for listed := range strings.SplitSeq(list, " ") {
		if listed == word {
			return true
		}
	}
	return false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
