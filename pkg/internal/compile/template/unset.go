package template

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// guardName is the function that every printed value passes through.
const guardName = "printable"

// printedNil is what printf and toString make of a value that is not set.
const printedNil = "<nil>"

var errUnset = errors.New("this prints a value that is not set")

// unsetChecker notices where a template uses a value that is not set.
type unsetChecker struct {
	src         *diag.Source
	context     Context
	diagnostics *diag.List
}

// addGuard sends what an action prints through guard.
func addGuard(action *parse.ActionNode) {
	if len(action.Pipe.Decl) > 0 {
		return // an assignment prints nothing
	}
	action.Pipe.Cmds = append(action.Pipe.Cmds, &parse.CommandNode{
		NodeType: parse.NodeCommand,
		Pos:      action.Pos,
		Args:     []parse.Node{parse.NewIdentifier(guardName).SetPos(action.Pos)},
	})
}

// guard refuses to print an unset value, also once printf or toString has made text of it. Those
// may not refuse it themselves, since conditions compare their results.
func (u unsetChecker) guard(value any) (any, error) {
	text, _ := value.(string)
	if value == nil || text == printedNil {
		return nil, errUnset
	}
	if strings.Contains(text, printedNil) && !u.inputHoldsPrintedNil() {
		return nil, errUnset
	}
	return value, nil
}

func (u unsetChecker) inputHoldsPrintedNil() bool {
	values := u.context.vars().AppendJSON(u.context.Values.AppendJSON(nil))
	return bytes.Contains(values, []byte(printedNil)) || strings.Contains(u.src.Text, printedNil)
}

// warnChartOnlyNames reports the names that a Helm chart would have and a manifest has not. Behind
// `if` or `default`, they would pass as unset without a word.
func (u unsetChecker) warnChartOnlyNames(node parse.Node, dotIsRoot bool) {
	switch n := node.(type) {
	case *parse.FieldNode:
		if dotIsRoot {
			u.warnName(n, n.Ident)
		}
	case *parse.VariableNode:
		if n.Ident[0] == "$" {
			u.warnName(n, n.Ident[1:])
		}
	case *parse.ChainNode:
		u.warnChartOnlyNames(n.Node, dotIsRoot)
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			for _, argument := range command.Args {
				u.warnChartOnlyNames(argument, dotIsRoot)
			}
		}
	}
}

// warnName checks a name that starts at the root, such as .Release.Name.
func (u unsetChecker) warnName(node parse.Node, name []string) {
	if len(name) < 2 {
		return
	}
	object := name[0]
	field := name[1]
	switch object {
	case "Values":
		if field != u.context.Component && u.context.Values.Get(field) != nil {
			u.warnf(node, ".Values.%s is never set: the values are under the component's name", field).
				WithHint("write (index .Values %q).%s", u.context.Component, field)
		}
	case "Release":
		u.warnUnknownField(node, object, field, u.context.release())
	case "Chart":
		u.warnUnknownField(node, object, field, u.context.chart())
	case "Component":
		u.warnUnknownField(node, object, field, u.context.component())
	case "Capabilities", "Files", "Template":
		u.warnf(node, ".%s is never set in a manifest", object).
			WithHint("it exists only in a Helm chart; make this one, with a file:// source")
	}
}

func (u unsetChecker) warnUnknownField(node parse.Node, object, field string, known map[string]any) {
	if known[field] == nil {
		u.warnf(node, ".%s.%s is never set in a manifest", object, field).
			WithChoices(field, slices.Collect(maps.Keys(known)))
	}
}

func (u unsetChecker) warnf(node parse.Node, format string, args ...any) *diag.Diagnostic {
	return u.diagnostics.Warnf(yml.PosAt(u.src, int(node.Position())), format, args...)
}
