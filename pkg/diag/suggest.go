package diag

import (
	"fmt"
	"slices"
	"strings"
)

const maxChoices = 40

// WithChoices sets a hint that names the choice nearest to a misspelt word, or else lists them.
func (d *Diagnostic) WithChoices(word string, choices []string) *Diagnostic {
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	near := Nearest(word, choices)
	switch {
	case near != "":
		d.Hint = fmt.Sprintf("did you mean %q?", near)
	case len(choices) > maxChoices:
		d.Hint = fmt.Sprintf("choose from: %s and %d more", strings.Join(choices[:maxChoices], ", "), len(choices)-maxChoices)
	case len(choices) > 0:
		d.Hint = "choose from: " + strings.Join(choices, ", ")
	default:
		d.Hint = "there is none to choose from"
	}
	return d
}

// Nearest returns the choice that word is most likely a misspelling of, or "".
func Nearest(word string, choices []string) string {
	// Something of the word must be left, or any short choice would do.
	best := ""
	limit := min(4, len(word)/4+2, len(word))
	for _, choice := range choices {
		if diff := len(choice) - len(word); diff >= limit || -diff >= limit {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(choice)); d < limit {
			best = choice
			limit = d
		}
	}
	return best
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	older := make([]int, len(b)+1)
	old := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range old {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(old[j]+1, row[j-1]+1, old[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
