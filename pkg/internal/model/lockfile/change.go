package lockfile

import (
	"fmt"
	"slices"
)

// Resolved returns a pin whose exact version is the key's, as a built bundle names it, or nil.
func (f *File) Resolved(key Key) *Chart {
	for i, c := range f.Charts {
		if NewKey(c.Source, c.Name, c.Version) == key {
			return &f.Charts[i]
		}
	}
	return nil
}

// Keep adds the entries of old that f has no pin for.
func (f *File) Keep(old *File) {
	if old == nil {
		return
	}
	f.Charts = append(f.Charts, slices.DeleteFunc(slices.Clone(old.Charts), func(c Chart) bool { return f.Chart(c.Key()) != nil })...)
	f.Bases = append(f.Bases, slices.DeleteFunc(slices.Clone(old.Bases), func(b Base) bool { return f.Base(b.Key()) != nil })...)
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

func (f *File) describe(key Key) string {
	const shown = 12
	if c := f.Chart(key); c != nil {
		return c.Version + " " + c.Digest[:len("sha256:")+shown]
	}
	if b := f.Base(key); b != nil {
		return "commit " + b.Commit[:shown]
	}
	return ""
}
