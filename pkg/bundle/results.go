package bundle

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// EncodeJSON returns a result as aicr prints it: indented, by its json tags, with [] for a nil slice.
func EncodeJSON(result any) []byte { return yml.MarshalJSON(result) }

// EncodeYAML is EncodeJSON for YAML. Struct fields keep their declared order.
func EncodeYAML(result any) []byte { return yml.Marshal(result) }

// WriteFile writes a result, such as a lock or a recipe, whole or not at all, and makes its folder.
func WriteFile(path string, data []byte) diag.List {
	return reportWrite(path, textfile.Write(path, data))
}

func reportWrite(path string, err error) diag.List {
	var d diag.List
	if err != nil {
		d.Errorf(diag.At(path), "cannot write the file: %v", yml.Reason(err))
	}
	return d
}
