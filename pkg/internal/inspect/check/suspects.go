package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// scope is what the text of a chart or subchart says about the values that it reads.
type scope struct {
	helm.Scope
	// words are all the names in its template actions.
	words map[string]bool
	// chains are the paths that follow .Values, each with true if all below it is printed.
	chains map[string]bool
	// copied are the chains that go out whole, as YAML or JSON.
	copied map[string]bool
	// stems are the parents of chains.
	stems map[string]bool
}

func newScopes(r *render.Release) []scope {
	texts := r.Loaded.Scopes()
	for i, s := range texts {
		texts[i].Code += helm.Actions(r.Request.Values.Lookup(s.Prefix).AppendJSON(nil))
	}
	dropUncalled(texts)
	var scopes []scope
	for _, s := range texts {
		scopes = append(scopes, newScope(s))
	}
	return scopes
}

func isNamePart(r rune) bool {
	return r == '_' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func newScope(of helm.Scope) scope {
	s := scope{of, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	actions := strings.Split(s.Code, "\n")
	copies := regexp.MustCompile(`to\w*(Yaml|Json)`).MatchString
	for i, action := range actions {
		for token := range strings.FieldsFuncSeq(action, func(r rune) bool { return r != '.' && !isNamePart(r) }) {
			for word := range strings.SplitSeq(token, ".") {
				s.words[word] = true
			}
			_, chain, found := strings.Cut(token, ".Values.")
			if !found {
				continue
			}
			use := action
			if strings.HasPrefix(action, "with ") && i+1 < len(actions) {
				use += "\n" + actions[i+1]
			}
			s.copied[chain] = s.copied[chain] || copies(use)
			s.chains[chain] = s.chains[chain] || s.copied[chain] || strings.Contains(use, "range ")
			for end := range chain {
				if chain[end] == '.' {
					s.stems[chain[:end]] = true
				}
			}
		}
	}
	return s
}

// within returns a path of the top chart as the scope's templates see it.
func (s scope) within(path yml.Path) (yml.Path, bool) {
	if path.HasPrefix(s.Prefix) {
		return path[len(s.Prefix):], true
	}
	for depth := range s.Prefix {
		if len(path) > depth && path.HasPrefix(s.Prefix[:depth]) && path[depth].Key == "global" {
			return path[depth:], true
		}
	}
	return nil, false
}

func (s scope) names(path yml.Path) bool {
	return !slices.ContainsFunc(path, func(step yml.Step) bool { return !s.words[step.Key] })
}

// declared returns how many steps of a path the defaults have, and whether that is all of it or
// leads to a map that users fill.
func (s scope) declared(path yml.Path) (int, bool) {
	depth := 0
	for depth < len(path) && s.Defaults.Lookup(path[:depth+1]) != nil {
		depth++
	}
	return depth, depth == len(path) || depth > 0 && s.Defaults.Lookup(path[:depth]).IsEmpty()
}

// mayRead reports whether the text shows a use of the value, even one that is switched off.
func (s scope) mayRead(path yml.Path) bool {
	path, visible := s.within(path)
	if !visible {
		return false
	}
	depth, declared := s.declared(path)
	if len(path) == 0 || s.stems[path.String()] || declared && s.names(path[:depth]) || slices.ContainsFunc(s.Switches, path.HasPrefix) {
		return true
	}
	for end := 1; end <= len(path); end++ {
		printed, used := s.chains[path[:end].String()]
		if used && (printed || declared || depth < end || s.names(path[end:])) {
			return true
		}
	}
	// A parent that is handed to a helper is read without .Values, as in toYaml .resources.
	for end := 2; end < len(path) && end <= depth; end++ {
		if s.names(path[:end]) && strings.Contains(s.Code, "toYaml ."+path[end-1].Key) {
			return true
		}
	}
	return false
}

// suspect is a value that the chart's text shows no use of.
type suspect struct {
	path       yml.Path
	value      *yml.Node
	scheduling bool
}

// findSuspects returns those outside lists, and those in the items of lists that the chart may read.
func findSuspects(r *render.Release, scopes []scope) (suspects, inItems []suspect) {
	r.Request.Values.Walk(func(path yml.Path, n *yml.Node) bool {
		scheduling := slices.ContainsFunc(r.SchedulingPaths, func(p yml.Path) bool { return slices.Equal(p, path) })
		switch {
		case len(path) == 0, len(n.Fields) > 0 && !scheduling:
			return true
		case n.Kind == yml.Null, len(path) == 1 && path[0].Key == "enabled", slices.ContainsFunc(r.ManifestValues, path.HasPrefix):
		case !slices.ContainsFunc(scopes, func(s scope) bool { return s.mayRead(path) }):
			suspects = append(suspects, suspect{slices.Clone(path), n, scheduling})
		case n.Kind == yml.List && !scheduling:
			inItems = append(inItems, itemSuspects(scopes, path, n)...)
		}
		return false
	})
	return suspects, inItems
}

// nearestKey returns the real key that a dead one was most likely meant to be, or "".
func nearestKey(scopes []scope, dead yml.Path) string {
	if slices.ContainsFunc(dead, func(step yml.Step) bool { return step.Index >= 0 }) {
		return nearestItemKey(scopes, dead)
	}
	best := ""
	bestCost := 0
	offer := func(path yml.Path, cost int) {
		if text := path.String(); !slices.Equal(path, dead) && (best == "" || cost < bestCost || cost == bestCost && text < best) {
			best = text
			bestCost = cost
		}
	}
	last := dead[len(dead)-1]
	for _, s := range scopes {
		s.Defaults.Walk(func(own yml.Path, n *yml.Node) bool {
			path := slices.Concat(s.Prefix, own)
			for _, condition := range s.Switches {
				// A subchart's switch is what a stray "enabled" beside it was meant to be.
				if len(own) == 0 && last.Key == "enabled" && len(dead) > 1 && slices.Equal(slices.Concat(path, condition[:len(condition)-1]), dead[:len(dead)-1]) {
					offer(slices.Concat(path, condition), 0)
				}
			}
			if len(path) < len(dead) && dead.HasPrefix(path) && n.Get(dead[len(path)].Key) == nil {
				if key := diag.Nearest(dead[len(path)].Key, n.Keys()); key != "" {
					respelled := slices.Concat(path, yml.Keys(key), dead[len(path)+1:])
					if _, real := s.declared(respelled[len(s.Prefix):]); real {
						offer(respelled, 1)
					}
				}
			}
			if len(own) > 0 && own[len(own)-1] == last && s.mayRead(path) && isMisplaced(dead, path) {
				offer(path, 1+max(len(path)-len(dead), len(dead)-len(path)))
			}
			return n.Is(yml.Map)
		})
	}
	return best
}

// isMisplaced reports whether two paths differ by just one level. A key as common as "enabled"
// says nothing by being found a level away.
func isMisplaced(a, b yml.Path) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b) != len(a)+1 {
		return false
	}
	for i := range a {
		if slices.Equal(a, slices.Concat(b[:i], b[i+1:])) {
			return i < len(a)-1 || !slices.Contains([]string{"enabled", "create", "name", "annotations", "labels", "fullnameOverride"}, a[i].Key)
		}
	}
	return false
}
