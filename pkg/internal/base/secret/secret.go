// Package secret knows what a credential looks like: by its name, by its place in a URL, a command or
// a Secret, or by its format. Diagnostics and diffs are masked with it when they are written.
//
// It imports nothing of the project, so that diag can use it. Each search reads its text a fixed
// number of times.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Placeholder is printed in place of a credential.
const Placeholder = "(masked)"

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Of returns the part of a text.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// InFile finds the credentials in a file or a value, which may be YAML, JSON, a script or broken.
func InFile(text string) []Span {
	return Merge(inOutline(text), inSettings(text, false), inAddresses(text, looksLikeToken), inFormats(text))
}

// InMessage finds the credentials in prose, where "token: it has expired" holds none.
func InMessage(text string) []Span {
	return Merge(inSettings(text, true), inAddresses(text, mayBeToken), inFormats(text))
}

// InArgument finds the credentials in a path, an address, or a flag with its argument, as in
// "--set app:auth.password=two words".
func InArgument(text string) []Span {
	target, value, isAssignment := strings.Cut(text, "=")
	if !isAssignment || strings.Contains(target, "://") {
		return InMessage(text)
	}
	if strings.HasPrefix(target, "--set-file ") { // the value names a file
		return inAddresses(text, mayBeToken)
	}
	start := len(target) + 1
	path := target[strings.LastIndexAny(target, ": ")+1:]
	if PlaceOf(strings.Split(path, ".")...).Hides(value) {
		return Merge(InMessage(text), []Span{{start, len(text)}})
	}
	found := InFile(value)
	for i, span := range found {
		found[i] = Span{start + span.Start, start + span.End}
	}
	return Merge(InMessage(text), found)
}

// Mask returns a message without the credentials that InMessage finds.
func Mask(message string) string { return Replace(message, InMessage(message)) }

// Replace puts the Placeholder in place of each span. They must be in order, and apart.
func Replace(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, span := range spans {
		b.WriteString(text[done:span.Start])
		b.WriteString(Placeholder)
		done = span.End
	}
	return b.String() + text[done:]
}

// Merge returns the spans of several searches in order, with those that touch joined.
func Merge(found ...[]Span) []Span {
	all := slices.Concat(found...)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged []Span
	for _, span := range all {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else if span.Start < span.End {
			merged = append(merged, span)
		}
	}
	return merged
}
