package lockfile

import (
	"fmt"
	"slices"
)

// Keep adds the entries of old that f has no pin for.
func (f *File) Keep(old *File) {
	if old == nil {
		return
	}
	f.Charts = append(f.Charts, missingFrom(f.Charts, old.Charts)...)
	f.Bases = append(f.Bases, missingFrom(f.Bases, old.Bases)...)
}

// missingFrom returns the candidates whose key is not among the entries.
func missingFrom[E entry](entries, candidates []E) []E {
	var missing []E
	for _, candidate := range candidates {
		if find(entries, candidate.Key()) == nil {
			missing = append(missing, candidate)
		}
	}
	return missing
}

// Changes says how f differs from old, a line for each pin.
func (f *File) Changes(old *File) []string {
	var lines []string
	for key := range f.Keys() {
		was := old.describe(key)
		now := f.describe(key)
		switch {
		case was == "":
			lines = append(lines, fmt.Sprintf("added %s: %s", key, now))
		case was != now:
			lines = append(lines, fmt.Sprintf("moved %s: %s, was %s", key, now, was))
		}
	}
	for key := range old.Keys() {
		if f.describe(key) == "" {
			lines = append(lines, fmt.Sprintf("removed %s", key))
		}
	}
	slices.Sort(lines)
	return lines
}

// describe says in short what a key is pinned to, or "" if it is not pinned.
func (f *File) describe(key Key) string {
	const shownDigits = 12
	if chart := f.Chart(key); chart != nil {
		return chart.Version + " " + chart.Digest[:len(digestPrefix)+shownDigits]
	}
	if base := f.Base(key); base != nil {
		return "commit " + base.Commit[:shownDigits]
	}
	return ""
}
