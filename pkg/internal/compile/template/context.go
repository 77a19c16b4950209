package template

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Context is what a template can refer to.
type Context struct {
	Component               string
	Values                  *yml.Node
	Release, Namespace      string
	ChartName, ChartVersion string
}

func (c Context) data() map[string]any {
	return map[string]any{
		"Values":  map[string]any{c.Component: c.Values.ForTemplate()},
		"Release": c.release(),
		"Chart":   c.chart(),
	}
}

func (c Context) release() map[string]any {
	return map[string]any{"Name": c.Release, "Namespace": c.Namespace, "Service": "Helm"}
}

func (c Context) chart() map[string]any {
	return map[string]any{"Name": c.ChartName, "Version": c.ChartVersion}
}

// warnUnset reports the names that a Helm chart would have and a manifest has not. Behind `if` or
// `default`, they would pass as unset without a word.
func (c Context) warnUnset(src *diag.Source, node parse.Node, atRoot bool, d *diag.List) {
	warn := func(format string, args ...any) *diag.Diagnostic {
		return d.Warnf(yml.PosAt(src, int(node.Position())), format, args...)
	}
	var below []parse.Node
	switch n := node.(type) {
	case *parse.FieldNode:
		if atRoot {
			c.warnName(n.Ident, warn)
		}
	case *parse.VariableNode:
		if n.Ident[0] == "$" {
			c.warnName(n.Ident[1:], warn)
		}
	case *parse.ChainNode:
		below = []parse.Node{n.Node}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			below = append(below, command.Args...)
		}
	}
	for _, n := range below {
		c.warnUnset(src, n, atRoot, d)
	}
}

func (c Context) warnName(name []string, warn func(string, ...any) *diag.Diagnostic) {
	if len(name) < 2 {
		return
	}
	var known map[string]any
	switch name[0] {
	case "Values":
		if name[1] != c.Component && c.Values.Get(name[1]) != nil {
			warn(".Values.%s is never set: the values are under the component's name", name[1]).
				WithHint("write (index .Values %q).%s", c.Component, name[1])
		}
		return
	case "Release":
		known = c.release()
	case "Chart":
		known = c.chart()
	case "Capabilities", "Files", "Template":
		warn(".%s is never set in a manifest", name[0]).WithHint("it exists only in a Helm chart; make this one, with a file:// source")
		return
	}
	if known != nil && known[name[1]] == nil {
		warn(".%s.%s is never set in a manifest", name[0], name[1]).WithChoices(name[1], slices.Collect(maps.Keys(known)))
	}
}
