package template

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	templateName = "manifest"
	// guardName is the function that every printed value passes through.
	guardName = "printable"
)

var errMissing = errors.New("this prints a value that is not set")

func execute(src *diag.Source, context Context, d *diag.List) *output {
	t, err := template.New(templateName).Funcs(functions()).Funcs(guard(src, context)).Parse(src.Text)
	if err != nil {
		e := reportTemplateError(src, err, d)
		switch {
		case strings.Contains(e.Message, "U+002D"):
			e.WithHint("a key with a dash needs index, as in (index .Values %q).key", context.Component)
		case strings.Contains(e.Message, `"include"`), strings.Contains(e.Message, `"tpl"`), strings.Contains(e.Message, `"lookup"`):
			e.WithHint("that function exists only in a Helm chart; make this one, with a file:// source")
		default:
			e.WithHint(`if the braces are meant for the cluster, name the file *.raw.yaml, or write {{ "{{" }}`)
		}
		return nil
	}
	out := &output{starts: map[*byte]int32{}, line: 1}
	for _, defined := range t.Templates() {
		walk(defined.Root, true, func(node parse.Node, pipe *parse.PipeNode, atRoot bool) {
			// A named template may be given anything, such as a dict with Values of its own.
			out.instrument(src, node)
			if pipe != nil && defined.Name() == templateName {
				context.warnUnset(src, pipe, atRoot, d)
			}
		})
	}
	if err := t.Execute(out, context.data()); err != nil {
		e := reportTemplateError(src, err, d)
		e.WithHint("the values are under (index .Values %q); braces meant for the cluster need a file named *.raw.yaml", context.Component)
		if errors.Is(err, errMissing) {
			e.Message = errMissing.Error()
			e.Hint = "set it, or add `| default …`; " + e.Hint
		}
		return nil
	}
	return out
}

// reportTemplateError reads the position out of "template: NAME:LINE[:COL]: message".
func reportTemplateError(src *diag.Source, err error, d *diag.List) *diag.Diagnostic {
	pos := diag.Pos{Source: src}
	message := err.Error()
	if rest, ok := strings.CutPrefix(message, "template: "+templateName+":"); ok {
		var place string
		place, message, _ = strings.Cut(rest, ": ")
		lineText, colText, hasCol := strings.Cut(place, ":")
		line, _ := strconv.ParseInt(lineText, 10, 32) // 0 is "unknown"
		pos.Line = int32(line)
		if col, err := strconv.ParseInt(colText, 10, 32); hasCol && err == nil {
			pos.Col = int32(col) + 1
		}
	}
	return d.Errorf(pos, "template error: %s", strings.TrimPrefix(message, `executing "`+templateName+`" `))
}

// output collects a template's text and, for each of its lines, the template line behind it.
type output struct {
	text  bytes.Buffer
	lines []int32
	// starts gives the line of each literal piece of the template, which is written without a copy.
	starts map[*byte]int32
	line   int32
	// started is true once the current output line has its entry in lines.
	started bool
}

func (o *output) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if o.text.Len()+len(p) > yml.MaxFileSize {
		return 0, errors.New("the output is over the limit of 16 MiB")
	}
	size := len(p)
	start, literal := o.starts[&p[0]]
	if literal {
		o.line = start
	} else if p[0] == '\n' && o.opensBlock() {
		p = o.withoutBlankLine(p)
	}
	for piece := range bytes.Lines(p) {
		if !o.started {
			o.lines = append(o.lines, o.line)
		}
		o.started = piece[len(piece)-1] != '\n'
		if !o.started && literal {
			o.line++
		}
	}
	o.text.Write(p)
	return size, nil
}

// opensBlock reports whether the output ends with a block scalar's header and a line of indentation.
func (o *output) opensBlock() bool {
	header, ok := bytes.CutSuffix(bytes.TrimRight(o.text.Bytes(), " "), []byte("\n"))
	header = bytes.TrimRight(header, "+- ")
	return ok && (bytes.HasSuffix(header, []byte(": |")) || bytes.HasSuffix(header, []byte("- |")))
}

// withoutBlankLine lets `{{ text | nindent N }}` start a block scalar on a line of its own. NVIDIA
// AICR drops the empty first line that this makes, and its catalogs are written for that.
func (o *output) withoutBlankLine(p []byte) []byte {
	o.text.Truncate(len(bytes.TrimRight(o.text.Bytes(), " ")))
	return p[1:]
}

// instrument notes where a literal starts, and sends a printed value through the guard.
func (o *output) instrument(src *diag.Source, node parse.Node) {
	switch n := node.(type) {
	case *parse.TextNode:
		if len(n.Text) > 0 {
			o.starts[&n.Text[0]] = yml.PosAt(src, int(n.Pos)).Line
		}
	case *parse.ActionNode:
		if len(n.Pipe.Decl) == 0 {
			guard := parse.NewIdentifier(guardName).SetPos(n.Pos)
			n.Pipe.Cmds = append(n.Pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Pos: n.Pos, Args: []parse.Node{guard}})
		}
	}
}

// walk visits each literal and action, with the pipeline that it evaluates, if any. atRoot is true
// while no with or range has moved the dot.
func walk(list *parse.ListNode, atRoot bool, visit func(parse.Node, *parse.PipeNode, bool)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		branch := &parse.BranchNode{}
		switch n := node.(type) {
		case *parse.ActionNode:
			branch.Pipe = n.Pipe
		case *parse.TemplateNode:
			branch.Pipe = n.Pipe
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		}
		visit(node, branch.Pipe, atRoot)
		walk(branch.List, atRoot && node.Type() == parse.NodeIf, visit)
		walk(branch.ElseList, atRoot, visit)
	}
}
