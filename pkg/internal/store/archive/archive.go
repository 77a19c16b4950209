// Package archive stores a bundle as a .tar.gz file.
package archive

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Write writes a sealed set as a .tar.gz file.
func Write(name string, files fileset.Set) diag.List { return fileset.WriteArchive(name, files) }

// Read returns the files of a .tar.gz file.
func Read(name string) (fileset.Set, diag.List) { return fileset.ReadArchive(name) }
