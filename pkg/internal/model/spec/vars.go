package spec

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// CheckVars reports variables that are not a map, and each name that a reference could not give.
func CheckVars(vars *yml.Node, d *diag.List) {
	if !isUnsetOr(vars, yml.Map) {
		d.Errorf(vars.Pos, "variables must be a map, not %s", vars.Kind).
			WithHint("write `KEY: VALUE` lines, with a space after the colon")
	}
	for _, variable := range vars.Entries() {
		if variable.Key == "" || strings.TrimLeftFunc(variable.Key, isVarCharacter) != "" {
			d.Errorf(variable.Pos, "%q cannot name a variable", variable.Key).
				WithHint("use letters, digits, _ and -; for a.b, make a a map with the key b")
		}
	}
}

func isVarCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}
