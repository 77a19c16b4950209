package secret

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// Shortest is the length below which a credential, such as "1" or "on", may be in a text by chance.
const Shortest = 4

// Known are credentials, to be found wherever they are repeated. The zero value has none.
type Known struct {
	sorted []string
	// starts spares most places in a text the search.
	starts map[string]bool
}

// NewKnown returns a set of exactly these texts.
func NewKnown(texts []string) Known {
	k := Known{sorted: slices.Compact(slices.Sorted(slices.Values(texts))), starts: map[string]bool{}}
	for _, text := range k.sorted {
		if len(text) >= Shortest {
			k.starts[text[:Shortest]] = true
		}
	}
	return k
}

// AsQuoted returns the credentials in each form that a message or a rendered file may give them.
func AsQuoted(credentials []string) Known {
	var forms []string
	for _, text := range credentials {
		quoted := strconv.Quote(text)
		escaped := quoted[1 : len(quoted)-1]
		forms = append(forms,
			text,
			escaped,
			strings.ReplaceAll(strings.ReplaceAll(escaped, `\"`, `"`), "'", `\'`),
			strings.Join(strings.Fields(text), " "),
			base64.StdEncoding.EncodeToString([]byte(text)),
		)
		// A parser quotes the part that it stumbles over.
		for part := range fields(text, spaces+quotes+":/@#?,*&!%") {
			if looksRandom(part.Of(text)) {
				forms = append(forms, part.Of(text))
			}
		}
		forms = append(forms, strings.TrimLeft(text, "*&!"))
	}
	// Messages use these words themselves.
	isPlain := func(form string) bool { return form == "" || isOneOf(form, "password secret token") }
	return NewKnown(slices.DeleteFunc(forms, isPlain))
}

// Has reports whether a text is one of the credentials.
func (k Known) Has(text string) bool {
	_, found := slices.BinarySearch(k.sorted, text)
	return found
}

// AppearIn reports whether a text is one of the credentials, or holds one that is not Shortest.
func (k Known) AppearIn(text string) bool {
	if k.Has(text) {
		return text != ""
	}
	for i := range len(text) {
		if k.lengthAt(text[i:]) > 0 {
			return true
		}
	}
	return false
}

// In finds the credentials in a text. A short one must be in quotes, and a plain word must stand alone.
func (k Known) In(text string) []Span {
	if len(k.sorted) == 0 {
		return nil
	}
	var found []Span
	for i := 0; i < len(text); i++ {
		span := Span{i, i + k.lengthAt(text[i:])}
		if span.End == i && isAt(text, i-1, quotes) {
			span.End += k.shortLengthAt(text[i:], text[i-1])
		}
		if span.End > i && (standsAlone(text, span) || looksRandom(span.Of(text))) {
			found = append(found, span)
			i = span.End - 1
		}
	}
	return found
}

// Mask returns a text without the credentials.
func (k Known) Mask(text string) string { return Replace(text, k.In(text)) }

func standsAlone(text string, span Span) bool {
	joinsLeft := span.Start > 0 && isAlphanumeric(text[span.Start-1]) && isAlphanumeric(text[span.Start])
	joinsRight := span.End < len(text) && isAlphanumeric(text[span.End]) && isAlphanumeric(text[span.End-1])
	return !joinsLeft && !joinsRight
}

// lengthAt returns the length of the longest credential that a text starts with, or 0.
func (k Known) lengthAt(text string) int {
	for len(text) >= Shortest && k.starts[text[:Shortest]] {
		i, found := slices.BinarySearch(k.sorted, text)
		if found {
			return len(text)
		}
		if i == 0 {
			break
		}
		// Whatever starts the text also starts its neighbour in the order.
		neighbour := k.sorted[i-1]
		shared := 0
		for shared < len(neighbour) && neighbour[shared] == text[shared] {
			shared++
		}
		text = text[:shared]
	}
	return 0
}

func (k Known) shortLengthAt(text string, quote byte) int {
	length := strings.IndexByte(text[:min(len(text), Shortest)], quote)
	if length > 0 && k.Has(text[:length]) {
		return length
	}
	return 0
}
