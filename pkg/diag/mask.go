package diag

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/secret"
)

// blank stands for each character of a credential in a masked source, so that its columns stay.
const blank = '\uFFFC'

// Mask returns a line for a log without what looks like a credential.
func Mask(message string) string { return secret.Mask(message) }

// Masked returns the diagnostics without credentials, and leaves l as it is. It hides those that it
// recognises in their sources and words, and the known ones wherever they stand.
//
// Format, String and Err do so themselves. Call it before you print or store a diagnostic's fields.
func (l List) Masked(known ...string) List {
	m := masker{known: secret.AsQuoted(known), sources: perText[*maskedSource]{}}
	masked := slices.Clone(l)
	for i, d := range l {
		masked[i] = m.diagnostic(*d)
	}
	return masked
}

// masker searches each source once, however many diagnostics point at it.
type masker struct {
	known   secret.Known
	sources perText[*maskedSource]
}

type maskedSource struct {
	*Source
	// byLine has the credentials on each line. Line 0 has those in the source's name.
	byLine map[int32]secret.Known
}

func (m masker) diagnostic(d Diagnostic) *Diagnostic {
	// A message may repeat what stands at any of the diagnostic's places.
	known := append(m.credentialsAt(d.Pos), m.known)
	mask := func(text string, more ...secret.Known) string {
		spans := secret.InMessage(text)
		for _, credentials := range slices.Concat(known, more) {
			spans = append(spans, credentials.In(text)...)
		}
		return secret.Replace(text, secret.Merge(spans))
	}
	var inNotes []secret.Known
	d.Notes = slices.Clone(d.Notes)
	for i, note := range d.Notes {
		inNote := m.credentialsAt(note.Pos)
		inNotes = append(inNotes, inNote...)
		d.Notes[i] = Note{Pos: m.pos(note.Pos), Message: mask(note.Message, inNote...)}
	}
	d.Message = mask(d.Message, inNotes...)
	d.Hint = mask(d.Hint, inNotes...)
	d.Subject = secret.Mask(d.Subject)
	d.Pos = m.pos(d.Pos)
	return &d
}

func (m masker) credentialsAt(pos Pos) []secret.Known {
	if pos.Source == nil {
		return nil
	}
	byLine := m.sources.get(pos.Source, m.source).byLine
	return []secret.Known{byLine[0], byLine[pos.Line]}
}

func (m masker) pos(pos Pos) Pos {
	if pos.Source != nil {
		masked := m.sources.get(pos.Source, m.source)
		pos.Source = &Source{Name: masked.Name, Role: pos.Source.Role, Text: masked.Text}
	}
	return pos
}

func (m masker) source(source *Source) *maskedSource {
	inText := secret.Merge(secret.InFile(source.Text), m.known.In(source.Text))
	if source.Secret {
		inText = []secret.Span{{End: len(source.Text)}}
	}
	text, found := blankOut(source.Text, inText)
	inName := secret.InArgument(source.Name)
	for _, span := range inName {
		found[0] = append(found[0], span.Of(source.Name))
	}
	if strings.HasPrefix(source.Name, "--") {
		inName = secret.Merge(inName, m.known.In(source.Name))
	}

	masked := &maskedSource{
		Source: &Source{Name: secret.Replace(source.Name, inName), Text: text},
		byLine: map[int32]secret.Known{},
	}
	for line, credentials := range found {
		masked.byLine[line] = secret.AsQuoted(credentials)
	}
	return masked
}

// blankOut returns a text with blanks for its spans, and what they held on each line.
func blankOut(text string, spans []secret.Span) (string, map[int32][]string) {
	found := map[int32][]string{}
	if len(spans) == 0 {
		return text, found
	}
	var b strings.Builder
	number := int32(1)
	done := 0
	for _, span := range spans {
		b.WriteString(text[done:span.Start])
		number += int32(strings.Count(text[done:span.Start], "\n"))
		for line := range strings.Lines(span.Of(text)) {
			credential := strings.TrimSpace(line)
			found[number] = append(found[number], credential)
			b.WriteString(strings.Replace(line, credential, strings.Map(toBlank, credential), 1))
			number += int32(strings.Count(line, "\n"))
		}
		done = span.End
	}
	return b.String() + text[done:], found
}

func toBlank(rune) rune { return blank }

// nameBlanks puts one placeholder for each run of blanks in a line, and returns where col then is.
func nameBlanks(line string, col int) (named []rune, newCol int) {
	runes := []rune(line)
	start := 0 // of what was last added
	for i, r := range runes {
		switch {
		case r != blank:
			start = len(named)
			named = append(named, r)
		case i == 0 || runes[i-1] != blank:
			start = len(named)
			named = append(named, []rune(secret.Placeholder)...)
		}
		if i+1 == col {
			newCol = start + 1
		}
	}
	if col > len(runes) {
		newCol = len(named) + 1
	}
	return named, newCol
}
