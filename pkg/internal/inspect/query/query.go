// Package query picks one part of a recipe, with its components' values.
package query

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Document returns the recipe as `aicr query` shows it: components by name, each with its values from
// the catalog, the variables over their defaults, and no validation.
func Document(r *resolve.Recipe, d *diag.List) *yml.Node {
	references := planner.ReferencesOf(r, plan.DefaultName)
	var components []yml.Field
	for _, ref := range r.ComponentRefs {
		var found diag.List
		values := references.Values(ref, &found)
		if !ref.Enabled() { // no one has to give its variables
			found = found.Without(diag.UnknownVariable)
		}
		d.Add(found)
		components = append(components, yml.Field{Key: ref.Name, Value: shownFields(ref).With("values", values)})
	}
	return yml.From(r).
		With("validation", nil).
		With("componentRefs", nil).
		With("defaultVars", nil).
		With("overridden", nil).
		With("vars", r.AllVars()).
		With("components", yml.NewMap(r.At(), components...))
}

func shownFields(ref *spec.Ref) *yml.Node {
	keys := []string{"name", "type", "source", "namespace", "chart", "version", "tag", "path", "dependencyRefs"}
	all := yml.From(ref)
	shown := yml.NewMap(ref.At())
	for _, key := range keys {
		shown = shown.With(key, all.Get(key))
	}
	return shown
}

// Concerning returns the diagnostics of a document without those of a variable that has no value and
// that the selected part does not need.
func Concerning(selected *yml.Node, found diag.List) diag.List {
	if selected == nil || len(found) == 0 {
		return found
	}
	places := map[diag.Pos]bool{}
	selected.Walk(func(_ yml.Path, n *yml.Node) bool {
		places[n.Pos] = true
		return true
	})
	return slices.DeleteFunc(slices.Clone(found), func(f *diag.Diagnostic) bool {
		return f.ID == diag.UnknownVariable && !places[f.Pos]
	})
}

// Select returns the part of a document at a dotted path, and reports if there is none.
func Select(document *yml.Node, selector string, d *diag.List) *yml.Node {
	text := strings.TrimPrefix(selector, ".")
	if text == "" {
		return document
	}
	pos := diag.At("--selector " + selector)
	var path yml.Path
	if err := path.UnmarshalText([]byte(text)); err != nil {
		d.Errorf(pos, "%v", err)
		return nil
	}
	for i := range path {
		if document.Lookup(path[:i+1]) == nil {
			reportMissing(document, path[:i+1], pos, d)
			return nil
		}
	}
	return document.Lookup(path)
}

// reportMissing reports a path of which the document has all but the last step.
func reportMissing(document *yml.Node, path yml.Path, pos diag.Pos, d *diag.List) {
	e := d.Errorf(pos, "the recipe has no %s", path).WithClass(diag.NotFound)
	parentPath := path[:len(path)-1]
	parent := document.Lookup(parentPath)
	if parent.Kind == yml.List {
		e.WithHint("%s is a list of length %d, whose items are written [0], [1] and so on",
			parentPath, len(parent.Items))
		return
	}
	if parent.Kind != yml.Map {
		e.WithHint("%s is %s", parentPath, parent.Kind)
		return
	}
	wanted := path[len(path)-1].Key
	for _, key := range parent.Keys() {
		if strings.HasPrefix(key, wanted+".") {
			e.WithHint("a key with a dot is written %s, in single quotes for the shell", yml.Keys(key))
			return
		}
	}
	e.WithChoices(wanted, parent.Keys())
}
