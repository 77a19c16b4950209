package script

import (
	"path"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// WaitFile is the script of a folder that waits for its release's gates.
const WaitFile = "wait.sh"

const waitHeader = shebang + `builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/gates.sh" || exit` + "\n"

// Wait returns the WaitFile of a step that has Gates.
func Wait(s Step) []byte {
	text := waitHeader
	for _, g := range s.Gates {
		object := g.Kind + "." + path.Base(g.APIVersion) + "." + kube.Group(g.APIVersion) + "/" + g.Name
		parts := []string{"wait_for", literal(object), literal(g.Namespace), duration(s.Timeout)}
		if g.Condition != "" {
			parts = append(parts, "condition="+literal(g.Condition))
		} else {
			parts = append(parts, "path="+literal(g.JSONPath), "value="+literal(g.Value))
		}
		if g.IfNodes != "" {
			parts = append(parts, "if_nodes="+literal(g.IfNodes))
		}
		if g.Timeout != 0 {
			parts = append(parts, "limit="+duration(time.Duration(g.Timeout)))
		}
		text += command(parts...)
	}
	return []byte(text)
}
