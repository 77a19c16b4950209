package fleet

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// locate returns a diagnostic at a line of the fleet file, if it is about a flag, a missing file or nothing.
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
	// A setting that the file gives has its line already.
	if isFlag := strings.HasPrefix(pos.File(), "--"); isFlag {
		return c.At("name")
	}
	if named, found := c.Files[pos.File()]; found {
		return named
	}
	return pos
}
