package recipe

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Variables are what ${aicr:vars.KEY} and a template's .Vars stand for. VarFiles name YAML or JSON files,
// and Vars, which win over them, hold KEY=VALUE as --var takes it.
type Variables settings.Variables

// WithVariables returns the recipe with more variables. They win over those that it has, and are part
// of its file. The recipe itself stays as it is.
func (r *Recipe) WithVariables(variables Variables) (*Recipe, diag.List) {
	var d diag.List
	given := planner.ReadVars(settings.Variables(variables), textfile.Read, &d)
	if d.HasErrors() {
		return nil, d
	}
	return wrap(r.open().WithVars(given)), d
}
