// Package bundledir writes, reads and removes the folder of a bundle.
package bundledir

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Written is what WriteDir did.
type Written = fileset.Written

// WriteDir makes dir hold the sealed files.
func WriteDir(dir string, files fileset.Set) (Written, diag.List) {
	return fileset.WriteDir(dir, files)
}

// ReadDir reads what fileset.Verify needs of a bundle folder.
func ReadDir(dir string) (fileset.Set, diag.List) { return fileset.ReadDir(dir) }

// RemoveDir deletes a bundle's own files.
func RemoveDir(dir string) diag.List { return fileset.RemoveDir(dir) }
