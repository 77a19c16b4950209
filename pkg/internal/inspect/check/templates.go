package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// scope is what the text of a chart's or subchart's templates says about the values that it reads.
// Its maps of references are keyed by the dotted path that follows .Values.
type scope struct {
	helm.Scope
	// words are all the names in its template actions.
	words map[string]bool

	referenced map[string]bool
	// serialized are the references that go out as YAML or JSON.
	serialized map[string]bool
	// usedWhole are those that are serialized or ranged over, which uses every key below them.
	usedWhole map[string]bool
	// parents are the paths above a reference.
	parents map[string]bool
	// hidesValues is true if one action mixes all the values with chance, as in a checksum of them and the time.
	hidesValues bool
}

// newScopes returns a scope for the release's chart, and one for each subchart.
func newScopes(r *render.Release) []scope {
	charts := r.Loaded.Scopes()
	for i, chart := range charts {
		// Values can hold templates too, for tpl.
		charts[i].Code += helm.Actions(r.Request.Values.Lookup(chart.Prefix).AppendJSON(nil))
	}
	dropUncalledTemplates(charts)
	var scopes []scope
	for _, chart := range charts {
		scopes = append(scopes, newScope(chart))
	}
	return scopes
}

func newScope(chart helm.Scope) scope {
	s := scope{
		Scope:      chart,
		words:      map[string]bool{},
		referenced: map[string]bool{},
		serialized: map[string]bool{},
		usedWhole:  map[string]bool{},
		parents:    map[string]bool{},
	}
	serializer := regexp.MustCompile(`to\w*(Yaml|Json)`)
	actions := strings.Split(s.Code, "\n")
	for i, action := range actions {
		usage := action
		if strings.HasPrefix(action, "with ") && i+1 < len(actions) {
			usage += "\n" + actions[i+1] // which has the value as its dot
		}
		tokens := strings.FieldsFunc(action, endsToken)
		if slices.ContainsFunc(tokens, isAllValues) && slices.ContainsFunc(tokens, isUnstableFunction) {
			s.hidesValues = true
		}
		for _, token := range tokens {
			for word := range strings.SplitSeq(token, ".") {
				s.words[word] = true
			}
			if _, path, found := strings.Cut(token, ".Values."); found {
				s.addReference(path, serializer.MatchString(usage), strings.Contains(usage, "range "))
			}
		}
	}
	return s
}

func (s scope) addReference(path string, isSerialized, isRangedOver bool) {
	s.referenced[path] = true
	if isSerialized {
		s.serialized[path] = true
	}
	if isSerialized || isRangedOver {
		s.usedWhole[path] = true
	}
	for i, r := range path {
		if r == '.' {
			s.parents[path[:i]] = true
		}
	}
}

func isAllValues(token string) bool { return strings.HasSuffix(token, ".Values") }

func endsToken(r rune) bool { return r != '.' && endsWord(r) }

func endsWord(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	isDigit := '0' <= r && r <= '9'
	return !isLetter && !isDigit && r != '_' && r != '-'
}

// anyScope reports whether a method of scope is true of the path in any of them.
func anyScope(scopes []scope, test func(scope, yml.Path) bool, path yml.Path) bool {
	return slices.ContainsFunc(scopes, func(s scope) bool { return test(s, path) })
}

// relative returns a path of the top chart as the scope's templates see it, if they can.
func (s scope) relative(path yml.Path) (own yml.Path, visible bool) {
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

// namesKeys reports whether each of the keys is a word somewhere in the templates.
func (s scope) namesKeys(keys yml.Path) bool {
	for _, step := range keys {
		if !s.words[step.Key] {
			return false
		}
	}
	return true
}

// namesValue is namesKeys for a path of the top chart.
func (s scope) namesValue(path yml.Path) bool {
	own, visible := s.relative(path)
	return visible && s.namesKeys(own)
}

// declaredDepth returns how many steps of the scope's own path the defaults have, and whether that
// is all of it or leads to a map that users fill.
func (s scope) declaredDepth(own yml.Path) (depth int, isDeclared bool) {
	for depth < len(own) && s.Defaults.Lookup(own[:depth+1]) != nil {
		depth++
	}
	if depth == len(own) {
		return depth, true
	}
	return depth, depth > 0 && s.Defaults.Lookup(own[:depth]).IsEmpty()
}

// mayRead reports whether the text shows a use of the value, even one that is switched off.
func (s scope) mayRead(path yml.Path) bool {
	own, visible := s.relative(path)
	if !visible {
		return false
	}
	if len(own) == 0 || s.hidesValues || s.parents[own.String()] || slices.ContainsFunc(s.Switches, own.HasPrefix) {
		return true
	}
	depth, isDeclared := s.declaredDepth(own)
	if isDeclared && s.namesKeys(own[:depth]) {
		return true
	}
	for end := 1; end <= len(own); end++ {
		prefix := own[:end].String()
		if !s.referenced[prefix] {
			continue
		}
		isBeyondDefaults := end > depth
		if s.usedWhole[prefix] || isDeclared || isBeyondDefaults || s.namesKeys(own[end:]) {
			return true
		}
	}
	return s.serializesInNamedTemplate(own, depth)
}

// serializesInNamedTemplate reports whether a parent of the value, within the depth of the defaults,
// is read without .Values, as in toYaml .resources.
func (s scope) serializesInNamedTemplate(own yml.Path, depth int) bool {
	for end := 2; end < len(own) && end <= depth; end++ {
		if s.namesKeys(own[:end]) && strings.Contains(s.Code, "toYaml ."+own[end-1].Key) {
			return true
		}
	}
	return false
}

// serializes reports whether the text shows the value, or one that holds it, going out as YAML or JSON.
func (s scope) serializes(path yml.Path) bool {
	own, visible := s.relative(path)
	if !visible {
		return false
	}
	for end := 1; end <= len(own); end++ {
		if s.serialized[own[:end].String()] {
			return true
		}
	}
	return false
}

// callsUnstableFunction reports whether the templates name a function whose result differs between calls.
func (s scope) callsUnstableFunction() bool {
	return slices.ContainsFunc(unstableFunctions(), func(function string) bool { return s.words[function] })
}

func isUnstableFunction(word string) bool { return slices.Contains(unstableFunctions(), word) }

func unstableFunctions() []string {
	return []string{
		"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
		"now", "ago",
		"genCA", "genCAWithKey", "genPrivateKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
		"genSignedCert", "genSignedCertWithKey", "htpasswd", "bcrypt", "encryptAES",
	}
}
