package recipe

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/inspect/lint"
	"github.com/aicr/aicr/pkg/internal/inspect/schema"
	"github.com/aicr/aicr/pkg/internal/inspect/starter"
	"github.com/aicr/aicr/pkg/internal/store/catalogdir"
)

// Init writes a small catalog layer to start from into dir, and returns the paths of its files within
// dir. If a file is in the way, it writes nothing.
func Init(dir string) ([]string, diag.List) {
	files := starter.Files()
	d := catalogdir.Create(dir, files)
	if d.HasErrors() {
		return nil, d
	}
	return files.Paths(), d
}

// Validate loads a catalog, checks that a recipe for each of its overlays bundles, and reports what is
// unused. It returns how many recipes resolved, and findings that each have a Code.
func Validate(layers Layers) (recipes int, findings diag.List) {
	return lint.Catalog(load(layers))
}

// SchemaKinds returns the kinds of file that [Schema] describes, such as "overlay".
func SchemaKinds() []string {
	var names []string
	for _, kind := range schema.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

// Schema returns the JSON Schema of a kind of file. The name is one of the [SchemaKinds] or what such
// a file's kind field says, in any case.
func Schema(name string) ([]byte, diag.List) {
	kind, found := schema.Find(name)
	if !found {
		var d diag.List
		d.Errorf(diag.Pos{}, "unknown kind %q", name).WithChoices(name, SchemaKinds())
		return nil, d
	}
	return kind.JSON(), nil
}
