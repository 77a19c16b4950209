package fileset

import "github.com/aicr/aicr/pkg/diag"

// WriteArchive writes a sealed set as a .tar.gz file.
func WriteArchive(path string, files Set) diag.List { panic("unwritten") }

// ReadArchive returns the files of a .tar.gz file.
func ReadArchive(path string) (Set, diag.List) { panic("unwritten") }
