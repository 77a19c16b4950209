package meter

import (
	"reflect"
	"slices"
	"strconv"
	"text/template"
	"text/template/parse"
	"time"
)

// The functions that Instrument makes templates call.
const (
	enterName = "_enter"
	leaveName = "_leave"
	turnName  = "_turn"
	printName = "_print"
)

const (
	// callSteps is the price of calling a function, and turnSteps that of starting a body.
	callSteps = 4
	turnSteps = 16

	turnsPerClockReading = 16
)

// Instrument makes t and the templates that it knows report their work. It passes over those that
// already do. They must have the meter's Funcs.
func (m *Meter) Instrument(t *template.Template) {
	for _, defined := range t.Templates() {
		tree := defined.Tree
		if tree == nil || isInstrumented(tree.Root) {
			continue
		}
		in := instrumenter{meter: m, tree: tree}
		in.root(tree.Root)
	}
}

// size is the steps that one pass over some nodes may take, and how deeply they nest.
type size struct{ steps, height int }

func (s size) plus(other size) size {
	return size{steps: s.steps + other.steps, height: max(s.height, other.height)}
}

func (s size) nested() size { return size{steps: s.steps + 1, height: s.height + 1} }

type instrumenter struct {
	meter *Meter
	tree  *parse.Tree
}

// root puts a template between the calls that note its start and its end.
func (in instrumenter) root(root *parse.ListNode) {
	enter := in.register(enterName, root.Pos, in.list(root).nested())
	root.Nodes = slices.Concat([]parse.Node{enter}, root.Nodes, []parse.Node{newAction(leaveName, root.Pos)})
}

// register notes a body, and returns the action that calls a function with its number.
func (in instrumenter) register(function string, pos parse.Pos, s size) parse.Node {
	number := len(in.meter.bodies)
	argument := &parse.NumberNode{
		NodeType: parse.NodeNumber, Pos: pos, IsInt: true, Int64: int64(number), Text: strconv.Itoa(number),
	}
	in.meter.bodies = append(in.meter.bodies, body{tree: in.tree, node: argument, steps: s.steps, height: s.height})
	return newAction(function, pos, argument)
}

func (in instrumenter) list(list *parse.ListNode) size {
	var total size
	if list == nil {
		return total
	}
	for _, node := range list.Nodes {
		total = total.plus(in.node(node))
	}
	return total
}

func (in instrumenter) node(node parse.Node) size {
	switch n := node.(type) {
	case *parse.ActionNode:
		if len(n.Pipe.Decl) == 0 {
			n.Pipe.Cmds = append(n.Pipe.Cmds, newCommand(printName, n.Pos))
		}
		return pipelineSize(n.Pipe)
	case *parse.TemplateNode:
		return pipelineSize(n.Pipe)
	case *parse.IfNode:
		return in.branch(&n.BranchNode)
	case *parse.WithNode:
		return in.branch(&n.BranchNode)
	case *parse.RangeNode:
		return in.loop(n)
	}
	return size{steps: 1}
}

func (in instrumenter) branch(n *parse.BranchNode) size {
	return pipelineSize(n.Pipe).plus(in.list(n.List)).plus(in.list(n.ElseList)).nested()
}

// loop makes each turn pay for the loop's body.
func (in instrumenter) loop(n *parse.RangeNode) size {
	// An error takes far longer to leave a loop than any other level.
	const levels = 4
	inside := in.list(n.List)
	n.List.Nodes = slices.Insert(n.List.Nodes, 0, in.register(turnName, n.Pos, inside))
	return pipelineSize(n.Pipe).plus(in.list(n.ElseList)).plus(size{height: inside.height + levels})
}

func pipelineSize(pipeline *parse.PipeNode) size {
	var total size
	if pipeline == nil {
		return total
	}
	for _, command := range pipeline.Cmds {
		for _, argument := range command.Args {
			total = total.plus(argumentSize(argument))
		}
	}
	return total
}

func argumentSize(argument parse.Node) size {
	switch n := argument.(type) {
	case *parse.PipeNode:
		return pipelineSize(n).nested()
	case *parse.ChainNode:
		return argumentSize(n.Node)
	case *parse.IdentifierNode:
		return size{steps: callSteps}
	}
	return size{steps: 1}
}

func newCommand(function string, pos parse.Pos, arguments ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetPos(pos)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pos, Args: append([]parse.Node{name}, arguments...)}
}

func newAction(function string, pos parse.Pos, arguments ...parse.Node) *parse.ActionNode {
	commands := []*parse.CommandNode{newCommand(function, pos, arguments...)}
	pipeline := &parse.PipeNode{NodeType: parse.NodePipe, Pos: pos, Cmds: commands}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: pos, Pipe: pipeline}
}

func isInstrumented(root *parse.ListNode) bool {
	if len(root.Nodes) == 0 {
		return false
	}
	action, ok := root.Nodes[0].(*parse.ActionNode)
	if !ok {
		return false
	}
	function, ok := action.Pipe.Cmds[0].Args[0].(*parse.IdentifierNode)
	return ok && function.Ident == enterName
}

// frame is a template that is being executed.
type frame struct {
	// body is the template, or the last of its loops to have taken a turn.
	body   body
	height int
}

func (m *Meter) enter(number int) string {
	entered := m.bodies[number]
	m.running = append(m.running, frame{body: entered, height: entered.height})
	m.depth += entered.height
	if m.depth > maxDepth {
		m.stop("templates are nested deeper than the limit of %d levels", maxDepth)
	}
	return m.turn(number)
}

func (m *Meter) leave() string {
	last := len(m.running) - 1
	m.depth -= m.running[last].height
	m.running = m.running[:last]
	return ""
}

func (m *Meter) turn(number int) string {
	m.running[len(m.running)-1].body = m.bodies[number]
	m.Spend(turnSteps + m.bodies[number].steps)
	m.turns++
	if m.turns%turnsPerClockReading == 0 && time.Since(m.start) > maxTime {
		m.stop("the time is over the limit of %.0f minutes", maxTime.Minutes())
	}
	return ""
}

// print pays for a value that an action prints. As a reflect.Value, it keeps the methods of its address.
func (m *Meter) print(value reflect.Value) reflect.Value {
	m.spendOnTree(value, 1)
	return value
}
