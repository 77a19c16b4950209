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
	err := fs.WalkDir(embedded, "files", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := embedded.ReadFile(name)
		files.Add(strings.TrimPrefix(name, "files/"), data)
		return err
	})
	if err != nil {
		panic(err) // embedded files can be read
	}
	for _, name := range []string{"registry", "overlay", "mixin"} {
		kind, _ := schema.Find(name)
		files.Add("schemas/"+name+".json", kind.JSON())
	}
	return files
}
