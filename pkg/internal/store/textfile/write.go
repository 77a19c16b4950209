package textfile

import "github.com/aicr/aicr/pkg/internal/base/fileset"

// Write replaces one file, whole or not at all, and makes its folder.
func Write(name string, data []byte) error { return fileset.WriteFile(name, data) }
