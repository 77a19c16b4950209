package spec

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// VariableStart begins a reference to a variable.
const VariableStart = "${aicr:vars."

// StartsWithVariable reports whether a value may be just one reference, and so take a variable's type.
func StartsWithVariable(n *yml.Node) bool {
	return n.Is(yml.String) && strings.HasPrefix(n.Text, VariableStart)
}

// IsVariableName reports whether a variable can have that name.
func IsVariableName(name string) bool {
	return name != "" && strings.TrimLeftFunc(name, isVarCharacter) == ""
}

// CheckVars reports variables that are not a map, and each name that a reference could not give.
func CheckVars(vars *yml.Node, d *diag.List) {
	if !isUnsetOr(vars, yml.Map) {
		d.Errorf(vars.Pos, "variables must be a map, not %s", vars.Kind).
			WithHint("write `KEY: VALUE` lines, with a space after the colon")
	}
	for _, variable := range vars.Entries() {
		if !IsVariableName(variable.Key) {
			d.Errorf(variable.Pos, "%q cannot name a variable", variable.Key).
				WithHint("use letters, digits, _ and -; for a.b, make a a map with the key b")
		}
	}
}

func isVarCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}
