package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
)

// Leaf is the history of one of a component's values, and of the variables that it was made from.
type Leaf struct {
	Value
	// Reference is the value as it was written, if that refers to a variable or a file.
	Reference string `json:"reference,omitempty"`
	// Variables are those that Reference names, as far as they are set.
	Variables []Value `json:"variables,omitempty"`
}

// leaf explains the value at path.
func (l valueLayers) leaf(path yml.Path) Leaf {
	nodes := l.history(path)
	reference, variables := l.referenceBehind(path)
	if reference == nil {
		return Leaf{Value: newValue(path.String(), nodes)}
	}
	// The reference is the value itself, and the variable's history is told apart.
	latest := *nodes[0]
	latest.Pos = reference.Pos
	var ofVariables []*yml.Node
	leaf := Leaf{Reference: reference.Text}
	for _, variable := range variables {
		given := history(l.vars, variable)
		if len(given) == 0 {
			continue
		}
		ofVariables = append(ofVariables, given...)
		value := newValue("vars."+variable.String(), given)
		value.place = l.vars.PlaceOf(variable)
		leaf.Variables = append(leaf.Variables, value)
	}
	overrode := slices.DeleteFunc(nodes[1:], func(old *yml.Node) bool {
		isVariable := slices.ContainsFunc(ofVariables, func(given *yml.Node) bool { return given.Pos == old.Pos })
		return isVariable || old.Pos == reference.Pos
	})
	leaf.Value = newValue(path.String(), append([]*yml.Node{&latest}, overrode...))
	return leaf
}

// referenceBehind returns the text that gave the value at path, if that refers to a variable or a file,
// and the variables. It may stand higher up, for a whole map or list.
func (l valueLayers) referenceBehind(path yml.Path) (reference *yml.Node, variables []yml.Path) {
	value := l.ours.Lookup(path)
	if value == nil {
		return nil, nil
	}
	for depth := range path {
		for old := l.ours.Lookup(path[:depth]).Overrode; old != nil; old = old.Overrode {
			for _, variable := range planner.VariablesIn(old.Str()) {
				part := slices.Concat(variable, path[depth:])
				if l.vars.Lookup(part).At() == value.Pos {
					return old, []yml.Path{part}
				}
			}
		}
	}
	if old := value.Overrode; planner.ReadsInput(old) && old.Pos == value.Pos {
		return old, slices.CompactFunc(planner.VariablesIn(old.Text), slices.Equal)
	}
	return nil, nil
}

// hideCredentials marks a leaf that the user has not named. A credential may show by the name of the
// value or by that of a variable, and is then hidden in both.
func (leaf *Leaf) hideCredentials(place secret.Place) {
	for _, variable := range leaf.Variables {
		if len(variable.Value.Secrets(variable.place)) > 0 {
			place = secret.PlaceOf("password")
		}
	}
	leaf.unasked = true
	leaf.place = place
	for i := range leaf.Variables {
		leaf.Variables[i].unasked = true
		leaf.Variables[i].place = max(leaf.Variables[i].place, place)
	}
}

func (leaf Leaf) write(b *strings.Builder) {
	var own strings.Builder
	leaf.Value.write(&own)
	lines := slices.Collect(strings.Lines(own.String()))
	const valueAndOrigin = 2
	b.WriteString(strings.Join(lines[:valueAndOrigin], ""))
	// A fallback may be the credential that was masked.
	isMasked := leaf.shown(leaf.Origin).Value != leaf.Origin.Value
	if leaf.Reference != "" && !isMasked {
		fmt.Fprintf(b, "  as %s\n", yml.Text(leaf.Reference, leaf.Origin.Value.Pos))
	}
	for _, variable := range leaf.Variables {
		var text strings.Builder
		variable.write(&text)
		for line := range strings.Lines(text.String()) {
			b.WriteString("    " + line)
		}
	}
	b.WriteString(strings.Join(lines[valueAndOrigin:], ""))
}
