package check

import (
	"regexp"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/helm"
)

// dropUncalledTemplates takes the named templates that nothing calls out of the charts' code.
// `helm create` leaves such templates behind, and what only they read has no effect.
func dropUncalledTemplates(charts []helm.Scope) {
	sections := make([][]codeSection, len(charts))
	bodies := map[string][]string{}
	for i, chart := range charts {
		sections[i] = splitNamedTemplates(chart.Code)
		for _, section := range sections[i] {
			bodies[section.name] = append(bodies[section.name], section.actions...)
		}
	}
	called, known := calledTemplates(bodies)
	if !known {
		return
	}
	for i := range charts {
		var actions []string
		for _, section := range sections[i] {
			if called[section.name] {
				actions = append(actions, section.actions...)
			}
		}
		charts[i].Code = strings.Join(actions, "\n")
	}
}

// calledTemplates follows the calls from the code outside any named template, whose name is "".
// The answer is not known if a name is computed, unless that is the name of a file.
func calledTemplates(bodies map[string][]string) (called map[string]bool, known bool) {
	computedName := regexp.MustCompile(`\binclude +([^"( ]|\( *\w+ +("|[^ ]*Values))`)
	called = map[string]bool{"": true}
	queue := bodies[""]
	for len(queue) > 0 {
		action := queue[0]
		queue = queue[1:]
		includesTemplate := strings.Contains(action, "include") && !strings.Contains(action, ".Template.")
		if includesTemplate && computedName.MatchString(action) {
			return nil, false
		}
		for name := range strings.FieldsFuncSeq(action, isQuote) {
			if bodies[name] != nil && !called[name] {
				called[name] = true
				queue = append(queue, bodies[name]...)
			}
		}
	}
	return called, true
}

// isQuote counts the backslash, since the actions in values are read from JSON.
func isQuote(r rune) bool { return r == '"' || r == '`' || r == '\\' }

// codeSection is the body of one named template or, without a name, what stands between two.
type codeSection struct {
	name    string
	actions []string
}

// splitNamedTemplates names a section only once its end is found, so code that it misreads counts as called.
func splitNamedTemplates(code string) []codeSection {
	sections := []codeSection{{}}
	name := ""
	depth := 0
	for action := range strings.SplitSeq(code, "\n") {
		if defined := definedName(action); defined != "" {
			sections = append(sections, codeSection{})
			name = defined
			depth = 1
			continue
		}
		current := &sections[len(sections)-1]
		current.actions = append(current.actions, action)
		if depth == 0 {
			continue
		}
		switch firstWord(action) {
		case "if", "range", "with", "block":
			depth++
		case "end":
			depth--
		}
		if depth == 0 {
			current.name = name
			sections = append(sections, codeSection{})
		}
	}
	return sections
}

// definedName returns the name in a define action, and "" for any other action.
func definedName(action string) string {
	if firstWord(action) != "define" {
		return ""
	}
	parts := strings.FieldsFunc(action, isQuote)
	if len(parts) < 2 {
		return ""
	}
	return parts[1]
}

func firstWord(action string) string {
	if end := strings.IndexFunc(action, endsWord); end >= 0 {
		return action[:end]
	}
	return action
}
