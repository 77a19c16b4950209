package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// How likely a key is to be the one that was meant. The lowest rank wins.
const (
	rankCondition = iota
	rankMisspelt
	rankMisplaced
)

type suggestion struct {
	key  string
	rank int
}

func compareSuggestions(a, b suggestion) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.key, b.key))
}

// suggestKey returns the real key that a dead one was most likely meant to be, or "".
func suggestKey(scopes []scope, dead yml.Path) string {
	if slices.ContainsFunc(dead, isIndex) {
		return suggestItemKey(scopes, dead)
	}
	var suggestions []suggestion
	add := func(rank int, paths []yml.Path) {
		for _, path := range paths {
			if !slices.Equal(path, dead) {
				suggestions = append(suggestions, suggestion{key: path.String(), rank: rank})
			}
		}
	}
	for _, s := range scopes {
		add(rankCondition, s.conditionsBeside(dead))
		add(rankMisspelt, s.respellings(dead))
		add(rankMisplaced, s.otherLevels(dead))
	}
	if len(suggestions) == 0 {
		return ""
	}
	return slices.MinFunc(suggestions, compareSuggestions).key
}

// conditionsBeside returns the conditions of subcharts that a stray "enabled" beside them was meant to be.
func (s scope) conditionsBeside(dead yml.Path) []yml.Path {
	if s.Defaults == nil || len(dead) < 2 || lastStep(dead).Key != "enabled" {
		return nil
	}
	var paths []yml.Path
	for _, condition := range s.Switches {
		path := slices.Concat(s.Prefix, condition)
		if slices.Equal(parentOf(path), parentOf(dead)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// respellings returns the paths in the defaults that are the dead one with one key spelt differently.
func (s scope) respellings(dead yml.Path) []yml.Path {
	var paths []yml.Path
	s.walkDefaults(func(path yml.Path, n *yml.Node) {
		depth := len(path)
		if depth >= len(dead) || !dead.HasPrefix(path) || n.Get(dead[depth].Key) != nil {
			return
		}
		key := diag.Nearest(dead[depth].Key, n.Keys())
		if key == "" {
			return
		}
		respelt := slices.Concat(path, yml.Keys(key), dead[depth+1:])
		if _, isDeclared := s.declaredDepth(respelt[len(s.Prefix):]); isDeclared {
			paths = append(paths, respelt)
		}
	})
	return paths
}

// otherLevels returns the paths in the defaults that have the dead key one level higher or lower.
func (s scope) otherLevels(dead yml.Path) []yml.Path {
	var paths []yml.Path
	s.walkDefaults(func(path yml.Path, _ *yml.Node) {
		hasSameKey := len(path) > len(s.Prefix) && lastStep(path) == lastStep(dead)
		if hasSameKey && s.mayRead(path) && isOneLevelApart(dead, path) {
			paths = append(paths, path)
		}
	})
	return paths
}

// walkDefaults visits the scope's defaults outside lists, each with its path in the top chart.
func (s scope) walkDefaults(visit func(path yml.Path, n *yml.Node)) {
	s.Defaults.Walk(func(own yml.Path, n *yml.Node) bool {
		visit(slices.Concat(s.Prefix, own), n)
		return n.Is(yml.Map)
	})
}

// isOneLevelApart reports whether one path is the other with one more step. A key as common as
// "enabled" says nothing by being found a level away.
func isOneLevelApart(short, long yml.Path) bool {
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(long) != len(short)+1 {
		return false
	}
	commonKeys := []string{"enabled", "create", "name", "annotations", "labels", "fullnameOverride"}
	for i := range short {
		if slices.Equal(short, slices.Concat(long[:i], long[i+1:])) {
			return i < len(short)-1 || !slices.Contains(commonKeys, short[i].Key)
		}
	}
	return false
}

// suggestItemKey returns the path with its last key respelt as a field that a template reads, or "".
func suggestItemKey(scopes []scope, dead yml.Path) string {
	for _, s := range slices.Backward(scopes) {
		if _, visible := s.relative(dead); !visible {
			continue
		}
		key := diag.Nearest(lastStep(dead).Key, slices.Sorted(maps.Keys(s.words)))
		if key != "" && strings.Contains(s.Code, "."+key) {
			return slices.Concat(parentOf(dead), yml.Keys(key)).String()
		}
	}
	return ""
}
