package settings

import (
	"path/filepath"
	"reflect"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// VarSection is the variables that one part of a config or fleet file gives. They are not flags in
// another form, as other settings are, since YAML can say more than --var and each key merges on its own.
type VarSection struct {
	// Files are read first, and Values is laid over them.
	Files  []Argument
	Values *yml.Node
}

// varSectionIn returns the variables of a map that has the varProperties. Its files are found from dir.
func varSectionIn(parent *yml.Node, dir string) VarSection {
	var section VarSection
	if values := parent.Get("vars"); !values.IsEmpty() {
		section.Values = values
	}
	for _, file := range parent.Get("varFiles").List() {
		section.Files = append(section.Files, Argument{Text: pathFrom(dir, file.Text), Pos: file.Pos})
	}
	return section
}

// pathFrom returns the path of a file that is named from dir.
func pathFrom(dir, name string) string {
	if dir == "" || name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// varProperties returns the keys of a VarSection, with their descriptions.
func varProperties(vars, varFiles string) []reflect.StructField {
	return []reflect.StructField{
		property("vars", reflect.TypeFor[map[string]*yml.Node](), vars),
		property("varFiles", reflect.TypeFor[[]string](), varFiles),
	}
}

// RecipeVars returns the variables that go into a recipe when it is resolved.
func (c *Config) RecipeVars() VarSection { return varSectionIn(c.spec.Get("recipe"), "") }

// BundleVars returns the variables that are laid over those of the recipe.
func (c *Config) BundleVars() VarSection { return varSectionIn(c.spec.Get("bundle", "deployment"), "") }

// Vars returns the variables that one of f.Entries gives itself.
func (f *Fleet) Vars(entry *yml.Node) VarSection { return varSectionIn(entry, f.dir) }
