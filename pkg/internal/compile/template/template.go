package template

import (
	"errors"
	"text/template"
	"text/template/parse"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/meter"
)

const templateName = "manifest"

// execute runs a manifest as a template. It returns nil if that fails.
func execute(src *diag.Source, context Context, d *diag.List) *output {
	unset := unsetChecker{src: src, context: context, diagnostics: d}
	if err := meter.CheckSource(src.Text); err != nil {
		reportLimit(diag.Pos{Source: src}, err, d)
		return nil
	}
	work := meter.New()
	funcs := work.Funcs(functions())
	funcs[guardName] = unset.guard
	parsed, err := template.New(templateName).Funcs(funcs).Parse(src.Text)
	if err != nil {
		reportParseError(src, context, err, d)
		return nil
	}
	// Named templates are left out: they may be given anything, such as a dict with Values of its own.
	walk(parsed.Root, true, func(node parse.Node, dotIsRoot bool) {
		if pipeline := pipelineOf(node); pipeline != nil {
			unset.warnChartOnlyNames(pipeline, dotIsRoot)
		}
	})
	out := newOutput(src)
	for _, defined := range parsed.Templates() {
		instrument(defined, out)
	}
	work.Instrument(parsed)
	err = parsed.Execute(out, context.data())
	switch {
	case err == nil:
		return out
	case work.Err() != nil:
		pos, _ := splitError(src, err)
		reportLimit(pos, work.Err(), d)
	case errors.Is(err, errOutputTooLarge):
		reportLimit(diag.Pos{Source: src, Line: out.line}, err, d)
	default:
		reportExecError(src, context, err, d)
	}
	return nil
}

// instrument tells out where the literals of a template start, and guards what its actions print.
func instrument(t *template.Template, out *output) {
	walk(t.Root, true, func(node parse.Node, _ bool) {
		switch n := node.(type) {
		case *parse.TextNode:
			out.addLiteral(n)
		case *parse.ActionNode:
			addGuard(n)
		}
	})
}

// walk visits each literal and action. dotIsRoot is true while no with or range has moved the dot.
func walk(list *parse.ListNode, dotIsRoot bool, visit func(node parse.Node, dotIsRoot bool)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		visit(node, dotIsRoot)
		if branch := branchOf(node); branch != nil {
			keepsDot := node.Type() == parse.NodeIf
			walk(branch.List, dotIsRoot && keepsDot, visit)
			walk(branch.ElseList, dotIsRoot, visit)
		}
	}
}

// branchOf returns the parts of an if, a range or a with, and otherwise nil.
func branchOf(node parse.Node) *parse.BranchNode {
	switch n := node.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	}
	return nil
}

// pipelineOf returns the pipeline that a node evaluates, or nil.
func pipelineOf(node parse.Node) *parse.PipeNode {
	switch n := node.(type) {
	case *parse.ActionNode:
		return n.Pipe
	case *parse.TemplateNode:
		return n.Pipe
	}
	if branch := branchOf(node); branch != nil {
		return branch.Pipe
	}
	return nil
}
