package planner

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// The flags that name a value of one component.
const (
	flagSet     = "set"
	flagSetJSON = "set-json"
	flagSetFile = "set-file"
	flagDynamic = "dynamic"
)

const maxSetFileSize = 1 << 20

// assignment is one of those flags. That of --dynamic has no value.
type assignment struct {
	flag      string
	component string
	// aliasRank is 0 if the flag uses the component's name, and otherwise counts its aliases. The lowest wins.
	aliasRank int
	path      yml.Path
	value     *yml.Node
	pos       diag.Pos
}

// covers reports whether one of the assignments names the path or a parent of it.
func covers(assignments []assignment, path yml.Path) bool {
	return slices.ContainsFunc(assignments, func(a assignment) bool { return path.HasPrefix(a.path) })
}

func isEnabledPath(path yml.Path) bool { return len(path) == 1 && path[0].Key == "enabled" }

// parseAssignments returns the valid arguments of one flag, in the order in which they apply.
func parseAssignments(in Input, flag string, arguments []string, d *diag.List) []assignment {
	var parsed []assignment
	for i, argument := range arguments {
		if flag == flagSet && settings.IsParam(argument) {
			continue
		}
		a := assignment{flag: flag, pos: in.Origins.ItemAt(flag, i, shorten(argument))}
		if a.parse(in, argument, d) {
			parsed = append(parsed, a)
		}
	}
	if flag == flagSet {
		warnOutranked(parsed, d)
	}
	slices.SortStableFunc(parsed, func(a, b assignment) int { return cmp.Compare(b.aliasRank, a.aliasRank) })
	return parsed
}

// warnOutranked reports each assignment that loses to an earlier one, only because it uses an alias.
func warnOutranked(asGiven []assignment, d *diag.List) {
	winners := map[string]assignment{}
	for _, a := range asGiven {
		target := a.component + ":" + a.path.String()
		winner, isRepeat := winners[target]
		if !isRepeat || a.aliasRank <= winner.aliasRank {
			winners[target] = a
		} else if !yml.Equal(a.value, winner.value) {
			d.Warnf(a.pos, "this has no effect: its alias ranks below the name in an earlier --set").
				WithNote(winner.pos, "this one wins").
				WithHint("write %s in both, so that the later one wins", a.component)
		}
	}
}

// parse fills the assignment from COMPONENT:PATH[=VALUE], and reports whether that is valid.
func (a *assignment) parse(in Input, argument string, d *diag.List) bool {
	if !utf8.ValidString(argument) {
		d.Errorf(a.pos, "this is not UTF-8 text, so YAML cannot hold it").
			WithHint("encode binary data, for example as base64")
		return false
	}
	name, rest, hasName := strings.Cut(argument, ":")
	pathText, text, hasValue := yml.CutAssignment(rest)
	needsValue := a.flag != flagDynamic
	if !hasName || strings.Contains(name, "=") || hasValue != needsValue {
		form := map[string]string{flagSet: "=VALUE", flagSetJSON: "=JSON", flagSetFile: "=FILE"}[a.flag]
		d.Errorf(a.pos, "--%s needs COMPONENT:PATH%s", a.flag, form).
			WithHint("the recipe's components are %s", strings.Join(in.Recipe.Names(), ", "))
		return false
	}
	var valid bool
	a.path, valid = ParsePath(pathText, a.pos, d)
	if !valid {
		return false
	}
	if a.flag != flagSet && isEnabledPath(a.path) {
		d.Errorf(a.pos, "enabled switches a component and cannot be given to --%s", a.flag).
			WithHint("use --set %s:enabled=false", name)
		return false
	}
	switch a.flag {
	case flagSet:
		a.value = parseFlagValue(flagSet, text, a.pos, d)
	case flagSetJSON:
		a.value = yml.ParseJSON(text, a.pos, d)
	case flagSetFile:
		a.value = parseSetFile(in.ReadFile(text, "--set-file value", d), a.path, d)
	}
	a.component, a.aliasRank = FindComponent(in.Recipe, name, a.pos, d)
	return a.component != "" && (a.value != nil || !needsValue)
}

// ParsePath reads the path of a value, as a flag gives it.
func ParsePath(text string, pos diag.Pos, d *diag.List) (yml.Path, bool) {
	var path yml.Path
	if err := path.UnmarshalText([]byte(text)); err != nil {
		d.Errorf(pos, "%v", err).WithHint(`write keys as a.b, a key with a dot as a\.b, and a list item as l[0]`)
		return nil, false
	}
	return path, true
}

func parseSetFile(file *diag.Source, path yml.Path, d *diag.List) *yml.Node {
	if file == nil {
		return nil
	}
	if len(file.Text) > maxSetFileSize {
		d.Errorf(diag.At(file.Name), "a --set-file is limited to 1 MiB").WithHint("put larger values in a valuesFile")
		return nil
	}
	source := &diag.Source{Name: file.Name, Role: "--set-file", Text: file.Text, Secret: path.NamesSecret()}
	n := yml.ParseOneForHelm(source, d)
	if n.Is(yml.String) && isMangled(n, file.Text) {
		d.Errorf(n.Pos, "--set-file reads YAML, which would not keep this file's lines as they are").
			WithHint("to pass it as text, make `|` its first line and indent the others")
		return nil
	}
	return n
}

// isMangled reports whether text is what YAML leaves of a file that is not meant as YAML, such as a
// certificate or a script: unquoted, with lines joined or taken for comments.
func isMangled(text *yml.Node, file string) bool {
	line := []rune(text.Pos.SourceLine())
	column := min(max(int(text.Pos.Col)-1, 0), len(line))
	start := strings.TrimSpace(string(line[column:]))
	quoted := strings.IndexAny(start, `"'|>!`) == 0
	return !quoted && strings.TrimSpace(strings.TrimPrefix(file, "---\n")) != text.Text
}

// FindComponent returns the recipe's component with that name or alias, or "", and the alias's rank.
func FindComponent(r *resolve.Recipe, name string, pos diag.Pos, d *diag.List) (component string, aliasRank int) {
	if r.Ref(name) != nil {
		return name, 0
	}
	choices := r.Names()
	for _, ref := range r.ComponentRefs {
		aliases := r.Catalog.Entry(ref.Name).ValueOverrideKeys
		choices = append(choices, aliases...)
		i := slices.Index(aliases, name)
		if i < 0 {
			continue
		}
		if component != "" {
			d.Errorf(pos, "%q is an alias of both %s and %s", name, component, ref.Name).
				WithHint("use the component's name")
			return "", 0
		}
		component = ref.Name
		aliasRank = i + 1
	}
	if component == "" {
		if diag.Nearest(name, choices) == "" {
			choices = r.Names()
		}
		d.Errorf(pos, "the recipe has no component %q", name).WithChoices(name, choices)
	}
	return component, aliasRank
}
