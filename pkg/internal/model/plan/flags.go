package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

const maxSetFileSize = 1 << 20

// Settings are the bundle's name and value flags, as they were typed.
type Settings struct {
	Name                       string
	Set                        []string
	SetJSON                    []string
	SetFile                    []string
	Dynamic                    []string
	SystemNodeSelector         []string
	SystemNodeTolerations      []string
	AcceleratedNodeSelector    []string
	AcceleratedNodeTolerations []string
	WorkloadSelector           []string
	WorkloadGate               string
	Nodes                      int
	StorageClass               string
}

func (s *Settings) at(flag, argument string) diag.Pos {
	const limit = 80
	if runes := []rune(argument); len(runes) > limit {
		argument = string(runes[:limit]) + "…"
	}
	return diag.Pos{Source: &diag.Source{Name: "--" + flag + " " + argument, Role: "flag"}}
}

// assignment is one --set, --set-json, --set-file or --dynamic.
type assignment struct {
	flag      string
	component string
	// alias is 0 for the component's name, and otherwise counts its aliases. The lowest wins.
	alias int
	path  yml.Path
	value *yml.Node
	pos   diag.Pos
}

// flags are the Settings, parsed and bound to a recipe's components.
type flags struct {
	// set, structured and dynamic are by component, in the order in which they apply.
	set, structured, dynamic map[string][]assignment
	// disabled holds where each component was switched off.
	disabled map[string]diag.Pos
	// scheduling holds the value of each scheduling flag that was given, and used those that landed.
	scheduling map[string]*yml.Node
	used       map[string]bool
}

func parseFlags(r *resolve.Recipe, s Settings, d *diag.List) *flags {
	f := &flags{disabled: map[string]diag.Pos{}, scheduling: parseScheduling(&s, d), used: map[string]bool{}}
	parse := func(flag string, arguments []string) []assignment {
		var parsed []assignment
		for _, argument := range arguments {
			if a, ok := parseAssignment(r, flag, argument, s.at(flag, argument), d); ok {
				parsed = append(parsed, a)
			}
		}
		slices.SortStableFunc(parsed, func(a, b assignment) int { return cmp.Compare(b.alias, a.alias) })
		return parsed
	}
	set := slices.DeleteFunc(parse("set", s.Set), func(a assignment) bool { return f.toggle(r, a, d) })
	structured := append(parse("set-file", s.SetFile), parse("set-json", s.SetJSON)...)
	dynamic := parse("dynamic", s.Dynamic)
	slices.SortStableFunc(structured, shallowestFirst)
	slices.SortStableFunc(dynamic, shallowestFirst)
	f.set, f.structured, f.dynamic = f.bind(r, set, d), f.bind(r, structured, d), f.bind(r, dynamic, d)
	return f
}

// shallowestFirst orders paths by depth, then by key, and list items by number.
func shallowestFirst(a, b assignment) int {
	return cmp.Or(cmp.Compare(len(a.path), len(b.path)), slices.CompareFunc(a.path, b.path, func(x, y yml.Step) int {
		return cmp.Or(strings.Compare(x.Key, y.Key), cmp.Compare(x.Index, y.Index))
	}))
}

func parseAssignment(r *resolve.Recipe, flag, argument string, pos diag.Pos, d *diag.List) (assignment, bool) {
	a := assignment{flag: flag, pos: pos}
	if !utf8.ValidString(argument) {
		d.Errorf(pos, "this is not UTF-8 text, so YAML cannot hold it").WithHint("encode binary data, for example as base64")
		return a, false
	}
	name, rest, hasName := strings.Cut(argument, ":")
	pathText, text, hasValue := yml.CutAssignment(rest)
	if !hasName || strings.Contains(name, "=") || hasValue == (flag == "dynamic") {
		form := map[string]string{"set": "=VALUE", "set-json": "=JSON", "set-file": "=FILE"}[flag]
		d.Errorf(pos, "--%s needs COMPONENT:PATH%s", flag, form).WithHint("the recipe's components are %s", strings.Join(r.Names(), ", "))
		return a, false
	}
	if err := a.path.UnmarshalText([]byte(pathText)); err != nil {
		d.Errorf(pos, "%v", err).WithHint(`write keys as a.b, a key with a dot as a\.b, and a list item as l[0]`)
		return a, false
	}
	if flag != "set" && isEnabledPath(a.path) {
		d.Errorf(pos, "enabled switches a component and cannot be given to --%s", flag).WithHint("use --set %s:enabled=false", name)
		return a, false
	}
	switch flag {
	case "set":
		a.value = yml.ParseSetValue(text, pos)
		if before, after, _ := strings.Cut(text, ","); a.value.Kind == yml.String && strings.Contains(after, "=") && !strings.ContainsAny(before, `=\`) {
			d.Warnf(pos, "--set takes one assignment, so the value is the text %q", text).WithHint(`repeat --set, or write \, for a comma that belongs to the text`)
		}
	case "set-json":
		a.value = yml.ParseJSON(text, pos, d)
	case "set-file":
		a.value = readSetFile(text, d)
	}
	a.component, a.alias = FindComponent(r, name, pos, d)
	return a, a.component != "" && (a.value != nil || flag == "dynamic")
}

func isEnabledPath(path yml.Path) bool { return len(path) == 1 && path[0].Key == "enabled" }

func readSetFile(name string, d *diag.List) *yml.Node {
	src := textfile.Read(name, "--set-file value", d)
	if src == nil {
		return nil
	}
	if len(src.Text) > maxSetFileSize {
		d.Errorf(diag.At(name), "a --set-file is limited to 1 MiB").WithHint("put larger values in a valuesFile")
		return nil
	}
	src.Role = "--set-file"
	n := yml.ParseOne(src, d)
	if n.Is(yml.String) && isMangled(n, src.Text) {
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
	start := strings.TrimSpace(string(line[min(max(int(text.Pos.Col)-1, 0), len(line)):]))
	return strings.IndexAny(start, `"'|>!`) != 0 && strings.TrimSpace(strings.TrimPrefix(file, "---\n")) != text.Text
}

// FindComponent returns the recipe's component with that name or alias, or "", and the alias's rank.
func FindComponent(r *resolve.Recipe, name string, pos diag.Pos, d *diag.List) (component string, alias int) {
	if r.Ref(name) != nil {
		return name, 0
	}
	choices := r.Names()
	for _, ref := range r.ComponentRefs {
		aliases := r.Catalog.Entry(ref.Name).ValueOverrideKeys
		choices = append(choices, aliases...)
		if i := slices.Index(aliases, name); i >= 0 && component != "" {
			d.Errorf(pos, "%q is an alias of both %s and %s", name, component, ref.Name).WithHint("use the component's name")
			return "", 0
		} else if i >= 0 {
			component = ref.Name
			alias = i + 1
		}
	}
	if component == "" {
		if diag.Nearest(name, choices) == "" {
			choices = r.Names()
		}
		d.Errorf(pos, "the recipe has no component %q", name).WithChoices(name, choices)
	}
	return component, alias
}

// toggle takes a --set of `enabled`, and reports whether a was one.
func (f *flags) toggle(r *resolve.Recipe, a assignment, d *diag.List) bool {
	ref := r.Ref(a.component)
	switch {
	case !isEnabledPath(a.path):
		return false
	case a.value.IsFalse():
		f.disabled[a.component] = a.pos
	case !a.value.IsTrue():
		d.Errorf(a.pos, "enabled switches a component and must be true or false")
	case !ref.Enabled():
		d.Errorf(a.pos, "the recipe disables %s, and a flag cannot enable it again", a.component).
			WithNote(ref.Overrides.At("enabled"), "disabled here").WithHint("enable it in an overlay, so that it is ordered and checked")
	default:
		delete(f.disabled, a.component)
	}
	return true
}

// bind groups assignments by component, refusing those for one that is not bundled.
func (f *flags) bind(r *resolve.Recipe, assignments []assignment, d *diag.List) map[string][]assignment {
	bound := map[string][]assignment{}
	for _, a := range assignments {
		at, disabled := f.disabled[a.component]
		if ref := r.Ref(a.component); !ref.Enabled() {
			at = ref.Overrides.At("enabled")
			disabled = true
		}
		if disabled {
			d.Errorf(a.pos, "%s is disabled, so this would have no effect", a.component).WithNote(at, "disabled here").WithHint("remove the flag")
			continue
		}
		bound[a.component] = append(bound[a.component], a)
	}
	return bound
}

// enabled returns the recipe's order without the components that flags switch off.
func (f *flags) enabled(r *resolve.Recipe, d *diag.List) []string {
	var order []string
	for _, name := range r.DeploymentOrder {
		if _, off := f.disabled[name]; off {
			continue
		}
		order = append(order, name)
		ref := r.Ref(name)
		for i, dependency := range ref.DependencyRefs {
			if at, off := f.disabled[dependency]; off {
				resolve.WarnDisabled(at, ref, i, d)
			}
		}
	}
	if len(order) == 0 {
		d.Errorf(r.At(), "the recipe has no enabled component, so there is nothing to install").
			WithHint("enable one, or give criteria that select an overlay; aicr recipe list shows them")
	}
	return order
}
