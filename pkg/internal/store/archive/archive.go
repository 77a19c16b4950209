// Package archive stores a bundle as a .tar.gz, in a file or in memory.
package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/store/diskerr"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

const (
	// MaxSize bounds an archive, packed and unpacked, since it is read into memory.
	MaxSize    = 512 << 20
	maxEntries = 100_000
)

var errTooLarge = fmt.Errorf("a bundle's archive is limited to %d MiB and %d entries", MaxSize>>20, maxEntries)

// Read returns the files of a .tar.gz file.
func Read(name string) (fileset.Set, diag.List) {
	file, err := os.Open(name)
	if err != nil {
		d := diskerr.Report(name, err)
		if errors.Is(err, fs.ErrNotExist) {
			d[0].WithClass(diag.NotFound)
		}
		return nil, d
	}
	defer file.Close()
	return Unpack(file, name)
}

// Write writes a sealed set as a .tar.gz file. It replaces only an empty file or a bundle that is
// as it was built.
func Write(name string, files fileset.Set) diag.List {
	data, d := Pack(files, name)
	if d.HasErrors() {
		return d
	}
	if err := checkReplaceable(name); err != nil {
		d.Errorf(diag.At(name), "%v", err).WithHint("move it away, or choose another name")
		return d
	}
	if err := textfile.Write(name, data); err != nil {
		return diskerr.Report(name, diskerr.WithPath(err, name))
	}
	return d
}

func checkReplaceable(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return nil //nolint:nilerr // the write reports what matters
	}
	if info.IsDir() {
		return errors.New("this is a folder, so an archive cannot take its place")
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	old, d := Read(name)
	_, hasRecord := old[fileset.RecordFile]
	if d.HasErrors() || !hasRecord {
		return errors.New("the file exists and is not a bundle archive")
	}
	if !bytes.Equal(old[fileset.ChecksumsFile].Data, old.Checksums().Format()) {
		return errors.New("the archive holds edited or added files, which would be lost")
	}
	return nil
}
