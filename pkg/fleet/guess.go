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
	key := strings.ReplaceAll(flag, "-", "")
	for _, f := range c.Node.Entries() {
		if strings.EqualFold(f.Key, key) || strings.EqualFold(f.Key, key+"s") {
			pos = f.Value.Pos
			within = f.Value
		}
	}
	argument, shortened := strings.CutSuffix(argument, "…")
	within.Walk(func(at yml.Path, n *yml.Node) bool {
		text := n.Str()
		if text == "" || len(at) == 0 {
			return true
		}
		isEntry := at[len(at)-1].Key+"="+text == argument
		if text == argument || shortened && strings.HasPrefix(text, argument) || isEntry {
			pos = n.Pos
		}
		return true
	})
	return pos
}
