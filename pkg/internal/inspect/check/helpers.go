package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/helm"
)

// dropUncalled takes the named templates that nothing calls out of the scopes' code. `helm create`
// leaves such helpers behind, and what only they read has no effect.
func dropUncalled(scopes []helm.Scope) {
	// Any helper may be meant by a name that is computed, unless that is the name of a file.
	computed := regexp.MustCompile(`\binclude +([^"( ]|\( *\w+ +("|[^ ]*Values))`)
	bodies := map[string][]string{}
	parts := make([][]codePart, len(scopes))
	for i, s := range scopes {
		parts[i] = splitHelpers(s.Code)
		for _, part := range parts[i] {
			bodies[part.helper] = append(bodies[part.helper], part.actions...)
		}
	}
	called := map[string]bool{"": true}
	for queue := bodies[""]; len(queue) > 0; queue = queue[1:] {
		if action := queue[0]; strings.Contains(action, "include") && !strings.Contains(action, ".Template.") && computed.MatchString(action) {
			return
		}
		for name := range strings.FieldsFuncSeq(queue[0], isQuote) {
			if bodies[name] != nil && !called[name] {
				called[name] = true
				queue = append(queue, bodies[name]...)
			}
		}
	}
	for i := range scopes {
		var actions []string
		for _, part := range parts[i] {
			if called[part.helper] {
				actions = append(actions, part.actions...)
			}
		}
		scopes[i].Code = strings.Join(actions, "\n")
	}
}

// isQuote counts the backslash, since the actions in values are read from JSON.
func isQuote(r rune) bool { return r == '"' || r == '`' || r == '\\' }

// codePart is the body of one named template or, without a name, what stands between two.
type codePart struct {
	helper  string
	actions []string
}

// splitHelpers names a part only once its end is found, so code that it misreads counts as called.
func splitHelpers(code string) []codePart {
	parts := []codePart{{}}
	name := ""
	depth := 0
	for action := range strings.SplitSeq(code, "\n") {
		keyword := action[:strings.IndexFunc(action+" ", func(r rune) bool { return !isNamePart(r) })]
		last := &parts[len(parts)-1]
		if words := strings.FieldsFunc(action, isQuote); keyword == "define" && len(words) > 1 {
			parts = append(parts, codePart{})
			name = words[1]
			depth = 1
			continue
		}
		last.actions = append(last.actions, action)
		switch {
		case depth == 0:
		case slices.Contains([]string{"if", "range", "with", "block"}, keyword):
			depth++
		case keyword == "end":
			depth--
			if depth == 0 {
				last.helper = name
				parts = append(parts, codePart{})
			}
		}
	}
	return parts
}
