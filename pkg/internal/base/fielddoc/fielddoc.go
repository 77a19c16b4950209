// Package fielddoc reads the comments on struct fields, so that one comment serves the Go reader,
// the JSON Schemas and the help text.
package fielddoc

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"
)

// Comments holds each field's comment on one line, by TYPE.FIELD. A field of a struct without a
// name follows the field that holds it, as in File.Spec.Recipe.
type Comments map[string]string

// Read returns the comments in the Go files that a package has embedded.
func Read(sources fs.FS) Comments {
	comments := Comments{}
	names, err := fs.Glob(sources, "*.go")
	panicOnError(err)
	for _, name := range names {
		text, err := fs.ReadFile(sources, name)
		panicOnError(err)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments)
		panicOnError(err)
		ast.Inspect(file, func(n ast.Node) bool {
			if declared, ok := n.(*ast.TypeSpec); ok {
				comments.add(declared.Name.Name, declared.Type)
			}
			return true
		})
	}
	return comments
}

func (c Comments) add(owner string, t ast.Expr) {
	structure, ok := t.(*ast.StructType)
	if !ok {
		return
	}
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			key := owner + "." + name.Name
			c[key] = strings.Join(strings.Fields(field.Doc.Text()), " ")
			c.add(key, field.Type)
		}
	}
}

// panicOnError is for errors that cannot happen: the files are embedded, and the compiler has accepted them.
func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}
