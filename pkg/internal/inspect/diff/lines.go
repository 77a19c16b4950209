package diff

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// isLong reports whether a value is cut short when it is printed.
func isLong(n *yml.Node) bool { return strings.HasSuffix(n.String(), "…") }

// hasLines reports whether a change is from one text to another, and one of them has several lines.
func (c Change) hasLines() bool {
	return c.Old.Is(yml.String) && c.New.Is(yml.String) && strings.Contains(c.Old.Text+c.New.Text, "\n")
}

// splitLines returns the lines of a text.
func splitLines(text *yml.Node) []*yml.Node {
	var lines []*yml.Node
	for line := range strings.SplitSeq(text.Text, "\n") {
		lines = append(lines, yml.Text(line, text.Pos))
	}
	return lines
}

// unread is the lines of a text that are still to be compared.
type unread struct {
	lines []*yml.Node
	count map[string]int
	// number is that of the line taken last.
	number int
}

func newUnread(lines []*yml.Node) *unread {
	u := &unread{lines: lines, count: map[string]int{}}
	for _, line := range lines {
		u.count[line.Text]++
	}
	return u
}

func (u *unread) take() *yml.Node {
	line := u.lines[0]
	u.lines = u.lines[1:]
	u.count[line.Text]--
	u.number++
	return line
}

// hasSurplus reports whether the next line is here more often than in the other text.
func (u *unread) hasSurplus(other *unread) bool {
	return len(u.lines) > 0 && u.count[u.lines[0].Text] > other.count[u.lines[0].Text]
}

// lineChanges returns the lines that differ. It reads each line once, so they may not be the fewest.
func lineChanges(oldLines, newLines []*yml.Node) []Change {
	before := newUnread(oldLines)
	after := newUnread(newLines)
	var found []Change
	for len(before.lines)+len(after.lines) > 0 {
		if yml.Equal(itemAt(before.lines, 0), itemAt(after.lines, 0)) {
			before.take()
			after.take()
			continue
		}
		found = append(found, takeChange(before, after))
	}
	return found
}

// takeChange takes a line that was removed, one that was added, or one of each.
func takeChange(before, after *unread) Change {
	isRemoved := before.hasSurplus(after)
	isAdded := after.hasSurplus(before)
	var c Change
	if isRemoved || !isAdded { // a line that has moved down is removed here
		c.Old = before.take()
		c.Path = fmt.Sprint("line ", before.number)
	}
	if isAdded {
		c.New = after.take()
		c.Path = fmt.Sprint("line ", after.number)
	}
	return c
}

// fromFirstDifference returns the values of a change, long texts without most of their common start.
func (c Change) fromFirstDifference() (before, after *yml.Node) {
	const context = 30
	if !c.Old.Is(yml.String) || !c.New.Is(yml.String) || !isLong(c.Old) && !isLong(c.New) {
		return c.Old, c.New
	}
	oldText := []rune(c.Old.Text)
	newText := []rune(c.New.Text)
	same := 0
	for same < min(len(oldText), len(newText)) && oldText[same] == newText[same] {
		same++
	}
	if same <= context {
		return c.Old, c.New
	}
	start := same - context
	return yml.Text("…"+string(oldText[start:]), c.Old.Pos), yml.Text("…"+string(newText[start:]), c.New.Pos)
}
