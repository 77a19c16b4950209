package settings

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// paramPrefix starts a --set that is for the deployer, not for a component.
const paramPrefix = "deployer:"

// Param is one --set deployer:KEY=VALUE.
type Param struct {
	Value string
	Pos   diag.Pos
}

// IsParam reports whether an argument of --set is for the deployer.
func IsParam(argument string) bool { return strings.HasPrefix(argument, paramPrefix) }

// Params returns the deployer's --set flags by key. The last of each key wins.
func Params(o Options) map[string]Param {
	params := map[string]Param{}
	for i, argument := range o.Set {
		if assignment, ok := strings.CutPrefix(argument, paramPrefix); ok {
			key, value, _ := strings.Cut(assignment, "=")
			params[key] = Param{Value: value, Pos: o.Origins.ItemAt("set", i, paramPrefix+key+"="+value)}
		}
	}
	return params
}
