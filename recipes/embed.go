// Package recipes holds the built-in catalog.
package recipes

import (
	"embed"
	"io/fs"
)

//go:embed registry.yaml overlays mixins components
var catalog embed.FS

//go:embed compat.yaml
var compat string

// Catalog returns the built-in catalog, laid out as a --data folder is.
func Catalog() fs.FS { return catalog }

// Compat returns the YAML of the rules that apply, by component name, to every catalog.
func Compat() string { return compat }
