// Package starter is the catalog layer that `aicr init` writes.
package starter

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/inspect/schema"
)

//go:embed files
var embedded embed.FS

// Files returns a small working layer, with the schemas that its files point at.
func Files() fileset.Set {
	files := fileset.Set{}
	_ = fs.WalkDir(embedded, "files", func(name string, _ fs.DirEntry, _ error) error { // embedded files can be read
		if data, err := embedded.ReadFile(name); err == nil {
			files.Add(strings.TrimPrefix(name, "files/"), data)
		}
		return nil
	})
	for _, name := range []string{"registry", "overlay", "mixin"} {
		kind, _ := schema.Find(name)
		files.Add("schemas/"+name+".json", kind.JSON())
	}
	return files
}
