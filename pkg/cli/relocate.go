package cli

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// relocate moves a position in a flag to the line of the config file that gave the flag.
func (a *app) relocate(pos diag.Pos) diag.Pos {
	if pos.Line > 0 {
		return pos
	}
	name, shortened := strings.CutSuffix(pos.File(), "…")
	for _, flag := range a.configured {
		for _, argument := range flag.Arguments {
			typed := "--" + flag.Name + " " + argument.Text
			if typed == name || shortened && strings.HasPrefix(typed, name) {
				return argument.Pos
			}
		}
	}
	return pos
}
