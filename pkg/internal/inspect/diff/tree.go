package diff

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Change is one value. Old or New is absent if the value is.
type Change struct {
	Path string    `json:"path"`
	Old  *yml.Node `json:"old,omitempty"`
	New  *yml.Node `json:"new,omitempty"`
	// Lines are those that differ in a text that is masked for a credential in some line.
	Lines []Change `json:"lines,omitempty"`
	// Random is true for a field that the new chart gives another value each time, as a generated password.
	Random bool `json:"random,omitempty"`

	path yml.Path
}

// changes returns the leaves at which two trees differ. Both lie at path, and either may be nil.
func changes(path yml.Path, before, after *yml.Node) []Change {
	if yml.Equal(before, after) {
		return nil
	}
	hasKeys := len(before.Entries())+len(after.Entries()) > 0
	if hasKeys && isMapOrAbsent(before) && isMapOrAbsent(after) {
		return mapChanges(path, before, after)
	}
	if before.Is(yml.List) && after.Is(yml.List) {
		return listChanges(path, before.Items, after.Items)
	}
	return []Change{{Path: path.String(), Old: before, New: after, path: path}}
}

func isMapOrAbsent(n *yml.Node) bool { return n == nil || n.Kind == yml.Map }

func mapChanges(path yml.Path, before, after *yml.Node) []Change {
	keys := slices.Concat(before.Keys(), after.Keys())
	slices.Sort(keys)
	var found []Change
	for _, key := range slices.Compact(keys) {
		found = append(found, changes(child(path, yml.Key(key)), before.Get(key), after.Get(key))...)
	}
	return found
}

func listChanges(path yml.Path, before, after []*yml.Node) []Change {
	// Without the common end, an insertion is one change.
	for len(before) > 0 && len(after) > 0 && yml.Equal(before[len(before)-1], after[len(after)-1]) {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	var found []Change
	for i := range max(len(before), len(after)) {
		found = append(found, changes(child(path, yml.Index(i)), itemAt(before, i), itemAt(after, i))...)
	}
	return found
}

// child returns a new path, one step below its parent.
func child(parent yml.Path, step yml.Step) yml.Path { return append(slices.Clip(parent), step) }

// itemAt returns nil beyond the end of a list.
func itemAt(items []*yml.Node, i int) *yml.Node {
	if i < len(items) {
		return items[i]
	}
	return nil
}

// anyScalar reports whether a text or number of a tree passes a test.
func anyScalar(root *yml.Node, test func(path yml.Path, text string) bool) bool {
	found := false
	root.Walk(func(path yml.Path, n *yml.Node) bool {
		if !found && n.Str() != "" && n.Kind != yml.Bool {
			found = test(path, n.Text)
		}
		return !found
	})
	return found
}
