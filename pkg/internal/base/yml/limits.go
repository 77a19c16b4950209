package yml

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// maxExpandedSize bounds the text of a file once its aliases are expanded and its values indented.
const maxExpandedSize = 64 << 20

// checkExpandedSize adds what a tree takes to write, and gives up on the text at the entry that is too much.
func (p *parser) checkExpandedSize(n *Node, at diag.Pos, depth int) {
	if p.aborted {
		return
	}
	lines := strings.Count(n.Text, "\n") + 1
	p.expandedSize += len(n.Text) + lines*2*depth
	if p.expandedSize > maxExpandedSize {
		p.abort(at, "over the limit of %d MiB, with aliases expanded", maxExpandedSize>>20)
	}
	for _, field := range n.Fields {
		p.expandedSize += len(field.Key)
		p.checkExpandedSize(field.Value, laterOf(at, field.Pos), depth+1)
	}
	for _, item := range n.Items {
		p.checkExpandedSize(item, laterOf(at, item.Pos), depth+1)
	}
}

// laterOf stays at an alias, whose value has the position of its anchor further up.
func laterOf(outer, inner diag.Pos) diag.Pos {
	if inner.Line < outer.Line {
		return outer
	}
	return inner
}

// CheckAliases refuses a text whose aliases take it over the limits, before a library without
// limits reads it. It leaves every other fault to that library.
func CheckAliases(text string) error {
	if !mayHoldAlias(text) {
		return nil
	}
	return checkLimits(text)
}

// mayHoldAlias reports whether a word follows both an & and a *.
func mayHoldAlias(text string) bool {
	anchors := map[string]bool{}
	for {
		i := strings.IndexAny(text, "&*")
		if i < 0 {
			return false
		}
		indicator := text[i]
		rest := strings.TrimLeftFunc(text[i+1:], isAnchorCharacter)
		name := text[i+1 : len(text)-len(rest)]
		text = rest
		if indicator == '*' && anchors[name] {
			return true
		}
		if indicator == '&' && name != "" {
			anchors[name] = true
		}
	}
}

// CheckEncoded refuses YAML that Encode wrote if Parse would not read it back.
func CheckEncoded(data []byte) error {
	// Every node but a root follows a colon or a dash, and each level is indented by two more.
	nodes := bytes.Count(data, []byte(":")) + bytes.Count(data, []byte("- ")) + bytes.Count(data, []byte("---"))
	isWellWithin := nodes < MaxNodes/2 && len(data) < maxExpandedSize/4 && widestIndentation(data) < MaxDepth
	if isWellWithin {
		return nil
	}
	// Parsing a million nodes takes seconds. Outside a block of text, each of these lines has one.
	hasBlocks := bytes.Contains(data, []byte("|\n")) || bytes.Contains(data, []byte("|-\n"))
	if !hasBlocks && countEntries(data) > MaxNodes {
		return errors.New("it is over the limit of a million nodes")
	}
	return checkLimits(string(data))
}

// countEntries returns how many lines are a list's item or a map's entry.
func countEntries(data []byte) int {
	count := 0
	for line := range bytes.Lines(data) {
		if bytes.Contains(line, []byte("- ")) || bytes.Contains(line, []byte(": ")) {
			count++
		}
	}
	return count
}

func widestIndentation(data []byte) int {
	widest := 0
	for line := range bytes.Lines(data) {
		widest = max(widest, len(line)-len(bytes.TrimLeft(line, " -")))
	}
	return widest
}

func checkLimits(text string) error {
	var problems diag.List
	Parse(&diag.Source{Text: text}, &problems)
	for _, problem := range problems {
		if problem.ID == diag.OverLimit {
			return fmt.Errorf("line %d of the YAML: %s", problem.Pos.Line, problem.Message)
		}
	}
	return nil
}
