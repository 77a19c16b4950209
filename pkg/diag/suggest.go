package diag

import (
	"slices"
	"strings"
)

// maxChoices is the most choices that a hint lists.
const maxChoices = 40

// maxWord is the longest word that is searched for slips, which takes the square of its length.
const maxWord = 256

// WithChoices sets a hint that names the choice nearest to a misspelt word, or else lists them.
func (d *Diagnostic) WithChoices(word string, choices []string) *Diagnostic {
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	if len(choices) == 0 {
		return d.WithHint("there is none to choose from")
	}
	if nearest := Nearest(word, choices); nearest != "" {
		return d.WithHint("did you mean %q?", nearest)
	}
	if extra := len(choices) - maxChoices; extra > 0 {
		return d.WithHint("choose from: %s and %d more", strings.Join(choices[:maxChoices], ", "), extra)
	}
	return d.WithHint("choose from: %s", strings.Join(choices, ", "))
}

// Nearest returns the choice that word is most likely a misspelling of, or "".
func Nearest(word string, choices []string) string {
	if len(word) > maxWord {
		return ""
	}
	nearest := ""
	// A longer word may have more mistakes. Something of it must be left, or any short choice would do.
	tooFar := min(4, len(word)/4+2, len(word))
	for _, choice := range choices {
		lengthGap := max(len(choice)-len(word), len(word)-len(choice))
		if lengthGap >= tooFar {
			continue
		}
		if distance := editDistance(strings.ToLower(word), strings.ToLower(choice)); distance < tooFar {
			nearest = choice
			tooFar = distance
		}
	}
	return nearest
}

// IsTypo reports whether word differs from meant, but only in letter case and at most one slip of the hand.
func IsTypo(word, meant string) bool {
	if len(word) > maxWord {
		return false
	}
	lengthGap := max(len(meant)-len(word), len(word)-len(meant))
	return word != meant && lengthGap <= 1 && editDistance(strings.ToLower(word), strings.ToLower(meant)) <= 1
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	// In row i of the table, entry j is the distance from a[:i] to b[:j]. Three rows are enough.
	twoAbove := make([]int, len(b)+1)
	above := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		copy(twoAbove, above)
		copy(above, row)
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitution := above[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(above[j]+1, row[j-1]+1, substitution)
			isSwap := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]
			if isSwap {
				row[j] = min(row[j], twoAbove[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
