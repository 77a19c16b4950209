package planner

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	referenceStart = "${aicr:"
	varPrefix      = "vars."
	filePrefix     = "file:"
	// maxNesting bounds the braces within a reference, each level of which is read again.
	maxNesting = 16
)

// piece is literal text or, if isReference, what stands between ${aicr: and its brace.
type piece struct {
	text        string
	isReference bool
}

// splitReferences takes a text apart. It leaves $${aicr: as ${aicr:, for text that is to keep it.
func splitReferences(text string) ([]piece, error) {
	var pieces []piece
	for text != "" {
		before, rest, found := strings.Cut(text, referenceStart)
		if !found {
			return append(pieces, piece{text: text}), nil
		}
		if literal, escaped := strings.CutSuffix(before, "$"); escaped {
			pieces = append(pieces, piece{text: literal + referenceStart})
			text = rest
			continue
		}
		end, err := closingBrace(rest)
		if err != nil {
			return nil, err
		}
		if before != "" {
			pieces = append(pieces, piece{text: before})
		}
		pieces = append(pieces, piece{text: rest[:end], isReference: true})
		text = rest[end+1:]
	}
	return pieces, nil
}

// closingBrace returns the index of the brace that ends a reference, past any pairs of braces in it.
func closingBrace(rest string) (int, error) {
	depth := 0
	for i := range len(rest) {
		switch {
		case rest[i] == '{' && depth == maxNesting:
			return 0, fmt.Errorf("the reference is over the limit of %d levels of braces", maxNesting)
		case rest[i] == '{':
			depth++
		case rest[i] == '}' && depth == 0:
			return i, nil
		case rest[i] == '}':
			depth--
		}
	}
	return 0, fmt.Errorf("the reference %s%s is not closed", referenceStart, shorten(rest))
}

// soleReference returns the reference that is all of a text.
func soleReference(pieces []piece) (string, bool) {
	if len(pieces) != 1 || !pieces[0].isReference {
		return "", false
	}
	return pieces[0].text, true
}

// varReference is vars.PATH[:text][:omit|:-FALLBACK].
type varReference struct {
	path yml.Path
	// asText keeps a number or a boolean from giving the value its type.
	asText bool
	// omit leaves out the value that holds the reference, if the variable has none.
	omit        bool
	fallback    string
	hasFallback bool
}

// parseVarReference reads what follows "vars.".
func parseVarReference(text string) (varReference, error) {
	var ref varReference
	text, ref.fallback, ref.hasFallback = strings.Cut(text, ":-")
	words := strings.Split(text, ":")
	var err error
	ref.path, err = yml.ParsePath(words[0])
	if err != nil {
		return ref, fmt.Errorf("%q cannot name a variable: %w", shorten(words[0]), err)
	}
	if len(ref.path) == 0 || !spec.IsVariableName(ref.path[0].Key) {
		return ref, fmt.Errorf("%q cannot name a variable: a name has letters, digits, _ and -", shorten(words[0]))
	}
	for _, option := range words[1:] {
		switch {
		case option == "text":
			ref.asText = true
		case option == "omit" && ref.hasFallback:
			return ref, fmt.Errorf("the reference to %s has both :omit and a fallback", ref.path)
		case option == "omit":
			ref.omit = true
		default:
			return ref, fmt.Errorf("the reference to %s has an unknown option after a colon", ref.path)
		}
	}
	return ref, nil
}

// VariablesIn returns the variables that the references in a text name, with those in their fallbacks.
func VariablesIn(text string) []yml.Path {
	var paths []yml.Path
	pieces, _ := splitReferences(text) // Expand reports it
	for _, p := range pieces {
		if !p.isReference {
			continue
		}
		if rest, isVar := strings.CutPrefix(p.text, varPrefix); isVar {
			if ref, err := parseVarReference(rest); err == nil {
				paths = append(paths, ref.path)
			}
		}
		paths = append(paths, VariablesIn(p.text)...)
	}
	return paths
}

// ReadsInput reports whether a value is text that refers to a variable or a file. Expand records such
// a value as the one that its result overrode.
func ReadsInput(n *yml.Node) bool {
	return n.Is(yml.String) &&
		(strings.Contains(n.Text, referenceStart+varPrefix) || strings.Contains(n.Text, referenceStart+filePrefix))
}
