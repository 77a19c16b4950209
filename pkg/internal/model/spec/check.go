package spec

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// CheckContent checks what decoding cannot about the constraints and componentRefs of an overlay, a
// mixin or a recipe file.
func CheckContent(content *yml.Node, d *diag.List) {
	ReportRepeats(content.Get("componentRefs"), "component", d)
	ReportRepeats(content.Get("constraints"), "constraint", d)
	for _, ref := range content.Get("componentRefs").List() {
		hintAtHabits(ref, d)
		CheckDelivery(ref, d)
		CheckGates(ref, d)
		CheckOverrides(ref.Get("overrides"), d)
		checkAppend(ref.Get("append"), d)
		for _, source := range ref.Get("valuesFrom").List() {
			checkValueSource(source, d)
		}
	}
}

func checkAppend(root *yml.Node, d *diag.List) {
	if !isUnsetOr(root, yml.Map) {
		d.Errorf(root.Pos, "append must be a map, not %s", root.Kind).
			WithHint("give it the shape of overrides, as in `extraArgs: [--verbose]`")
		return
	}
	root.Walk(func(path yml.Path, n *yml.Node) bool {
		if len(path) > 0 && !n.Is(yml.Map) && !n.Is(yml.List) {
			e := d.Errorf(n.Pos, "append takes lists, and %s is %s", path, n.Kind).
				WithHint("put `- ` before each item to add, or set the value in overrides")
			if StartsWithVariable(n) {
				e.WithHint("a variable can be one item here; give a whole list in overrides, and append the rest")
			}
		}
		return n.Is(yml.Map)
	})
}

// CheckOverrides checks a component's overrides, or one of its valuesFiles.
func CheckOverrides(overrides *yml.Node, d *diag.List) {
	if !isUnsetOr(overrides, yml.Map) {
		d.Errorf(overrides.Pos, "overrides must be a map, not %s", overrides.Kind).
			WithHint("write `key: value`, with a space after the colon")
	}
	if enabled := overrides.Get("enabled"); !isUnsetOr(enabled, yml.Bool) {
		e := d.Errorf(enabled.Pos, "enabled switches the component and must be a boolean, not %s", enabled.Kind)
		e.Hint = "write true or false, without quotes"
		if strings.Contains(enabled.Text, "${") {
			e.Hint = NoReferencesHint
		}
	}
}

func isUnsetOr(n *yml.Node, kind yml.Kind) bool {
	return n == nil || n.Is(yml.Null) || n.Is(kind)
}

// CheckDelivery checks the Delivery fields of a ref or a registry entry.
func CheckDelivery(n *yml.Node, d *diag.List) {
	CheckChoice(n, "syncMode", d, SyncFull, SyncOneTime)
	CheckChoice(n, "hooks", d, "keep", "drop")
}

// CheckChoice reports a field that is set to none of its choices.
func CheckChoice(parent *yml.Node, key string, d *diag.List, choices ...string) {
	value := parent.Get(key)
	if value.Str() != "" && !slices.Contains(choices, value.Text) {
		d.Errorf(value.Pos, "unknown %s %q", key, value.Text).WithChoices(value.Text, choices)
	}
}

// ReportRepeats reports each name that a list of named entries holds twice.
func ReportRepeats(list *yml.Node, what string, d *diag.List) {
	first := map[string]diag.Pos{}
	for _, item := range list.List() {
		name := item.Get("name")
		if name.Str() == "" {
			continue
		}
		earlier, repeated := first[name.Text]
		if !repeated {
			first[name.Text] = name.Pos
			continue
		}
		d.Errorf(name.Pos, "%s %q is listed twice", what, name.Text).
			WithNote(earlier, "first listed here").
			WithHint("join the two entries")
	}
}
