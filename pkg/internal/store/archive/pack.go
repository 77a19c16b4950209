package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Pack returns a sealed set as a .tar.gz whose bytes depend on the set alone. Diagnostics start with name.
func Pack(files fileset.Set, name string) ([]byte, diag.List) {
	_, d := files.CheckWritable(name)
	if d.HasErrors() {
		return nil, d
	}
	packed, err := pack(files)
	if errors.Is(err, errTooLarge) {
		d.Errorf(diag.At(name), "%v", err).WithHint("write a folder instead")
	} else if err != nil {
		d.Errorf(diag.At(name), "cannot pack the bundle: %v", err).WithClass(diag.Internal)
	}
	return packed, d
}

func pack(files fileset.Set) ([]byte, error) {
	// Folders get entries of their own, because oras makes no others.
	entries := files.Paths()
	for dir := range fileset.Folders(maps.Keys(files)) {
		entries = append(entries, dir+"/")
	}
	slices.Sort(entries)

	var plain bytes.Buffer
	w := tar.NewWriter(&plain)
	for _, p := range entries {
		if err := writeEntry(w, p, files[p]); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	if plain.Len() >= MaxSize || len(entries) > maxEntries {
		return nil, errTooLarge
	}
	return compress(plain.Bytes())
}

func writeEntry(w *tar.Writer, p string, file fileset.File) error {
	header := tar.Header{
		Name:     p,
		Typeflag: tar.TypeReg,
		Mode:     int64(file.Mode()),
		Size:     int64(len(file.Data)),
		ModTime:  time.Unix(0, 0),
	}
	if strings.HasSuffix(p, "/") {
		header.Typeflag = tar.TypeDir
		header.Mode = int64(fileset.DirMode)
	}
	if err := w.WriteHeader(&header); err != nil {
		return err
	}
	_, err := w.Write(file.Data)
	return err
}

func compress(data []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}
