package fleet

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// placeOfFlag returns the argument's place, else its setting's, else the cluster's.
func (c *cluster) placeOfFlag(flag, argument string) diag.Pos {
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
