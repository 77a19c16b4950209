package fleet

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// locate moves a diagnostic about a flag, a missing file or nothing to the line of the fleet file behind it.
func (c *cluster) locate(d diag.Diagnostic) *diag.Diagnostic {
	d.Pos = c.place(d.Pos)
	if d.Pos.Source == nil {
		d.Pos = c.At("name")
	}
	d.Notes = slices.Clone(d.Notes) // other clusters may share them
	for i, note := range d.Notes {
		d.Notes[i].Pos = c.place(note.Pos)
	}
	return &d
}

func (c *cluster) place(pos diag.Pos) diag.Pos {
	if pos.Line > 0 || pos.Source == nil {
		return pos
	}
	if flag, isFlag := strings.CutPrefix(pos.File(), "--"); isFlag {
		name, argument, _ := strings.Cut(flag, " ")
		return c.placeOfFlag(name, argument)
	}
	for _, n := range slices.Concat(c.Node.Get("existing").List(), c.Node.Get("setFile").List(), []*yml.Node{c.Node.Get("snapshot")}) {
		if _, file, _ := yml.CutAssignment(n.Str()); n != nil && (c.path(n.Str()) == pos.File() || c.path(file) == pos.File()) {
			return n.Pos
		}
	}
	return pos
}

// placeOfFlag returns the argument's place, else its setting's, else the cluster's.
func (c *cluster) placeOfFlag(flag, argument string) diag.Pos {
	for _, pool := range c.MachinePools {
		if strings.HasSuffix(flag, "-class") && argument == c.className(pool)+":"+pool.Size {
			return pool.At("size")
		}
	}
	pos := c.At("name")
	within := c.Node
	for _, f := range c.Node.Entries() {
		if name := strings.ReplaceAll(flag, "-", ""); strings.EqualFold(f.Key, name) || strings.EqualFold(f.Key, name+"s") {
			pos = f.Value.Pos
			within = f.Value
		}
	}
	argument, shortened := strings.CutSuffix(argument, "…")
	within.Walk(func(at yml.Path, n *yml.Node) bool {
		if text := n.Str(); text != "" && len(at) > 0 && (text == argument || shortened && strings.HasPrefix(text, argument) || at[len(at)-1].Key+"="+text == argument) {
			pos = n.Pos
		}
		return true
	})
	return pos
}
