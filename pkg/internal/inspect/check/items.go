package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// itemSuspects returns the keys in a list's items that no template names. Items are read through
// variables, so the text tells no more than that.
func itemSuspects(scopes []scope, at yml.Path, list *yml.Node) []suspect {
	if slices.ContainsFunc(scopes, func(s scope) bool { return s.copies(at) }) {
		return nil
	}
	var suspects []suspect
	list.Walk(func(path yml.Path, n *yml.Node) bool {
		if len(path) == 0 || path[len(path)-1].Index >= 0 || slices.ContainsFunc(scopes, func(s scope) bool { return s.names(path[len(path)-1:]) }) {
			return true
		}
		if n.Kind != yml.Null {
			suspects = append(suspects, suspect{path: slices.Concat(at, path), value: n})
		}
		return false
	})
	return suspects
}

// copies reports whether the text shows the value, or one that holds it, going out as YAML or JSON.
func (s scope) copies(path yml.Path) bool {
	path, visible := s.within(path)
	for end := 1; visible && end <= len(path); end++ {
		if s.copied[path[:end].String()] {
			return true
		}
	}
	return false
}

// deadInItems returns the suspects that have no effect although the map around them has one.
// Where that has none either, its use is only switched off.
func (b baseline) deadInItems(r *render.Release, suspects []suspect) []suspect {
	dead := b.idle(r, b.idle(r, suspects, changed), removed)
	holds := func(v suspect) func(suspect) bool {
		return func(parent suspect) bool { return slices.Equal(parent.path, v.path[:len(v.path)-1]) }
	}
	var parents []suspect
	for _, v := range dead {
		if !slices.ContainsFunc(parents, holds(v)) {
			parents = append(parents, suspect{path: v.path[:len(v.path)-1]})
		}
	}
	unused := b.idle(r, parents, nulled)
	return slices.DeleteFunc(dead, func(v suspect) bool { return slices.ContainsFunc(unused, holds(v)) })
}

// nearestItemKey returns the path with its last key respelled as a field that a template reads, or "".
func nearestItemKey(scopes []scope, dead yml.Path) string {
	parent := dead[:len(dead)-1]
	last := dead[len(dead)-1]
	for _, s := range slices.Backward(scopes) {
		if _, visible := s.within(dead); !visible {
			continue
		}
		key := diag.Nearest(last.Key, slices.Sorted(maps.Keys(s.words)))
		if key != "" && strings.Contains(s.Code, "."+key) {
			return slices.Concat(parent, yml.Keys(key)).String()
		}
	}
	return ""
}
