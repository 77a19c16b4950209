package fileset

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
)

const (
	// MaxArchiveSize bounds an archive, packed and unpacked, since it is read into memory.
	MaxArchiveSize    = 512 << 20
	maxArchiveEntries = 100_000
)

var errTooLarge = fmt.Errorf("a bundle's archive is limited to %d MiB and %d entries", MaxArchiveSize>>20, maxArchiveEntries)

// WriteArchive writes a sealed set as a .tar.gz file. It replaces only an empty file or a bundle
// that is as it was built.
func WriteArchive(name string, files Set) diag.List {
	data, d := Pack(files, name)
	if d.HasErrors() {
		return d
	}
	if err := checkReplaceable(name); err != nil {
		d.Errorf(diag.At(name), "%v", err).WithHint("move it away, or choose another name")
	} else if err := WriteFile(name, data); err != nil {
		return disk{dir: name}.failure(renamed(err, name))
	}
	return d
}

func checkReplaceable(name string) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil //nolint:nilerr // the write reports what matters
	case info.IsDir():
		return errors.New("this is a folder, so an archive cannot take its place")
	case !info.Mode().IsRegular() || info.Size() == 0:
		return nil
	}
	old, d := ReadArchive(name)
	if _, ok := old[RecordFile]; d.HasErrors() || !ok {
		return errors.New("the file exists and is not a bundle archive")
	}
	if !bytes.Equal(old[ChecksumsFile].Data, old.checksums().format()) {
		return errors.New("the archive holds edited or added files, which would be lost")
	}
	return nil
}

// Pack returns a sealed set as a .tar.gz whose bytes depend on the set alone. Diagnostics start with name.
func Pack(files Set, name string) ([]byte, diag.List) {
	d := checkWritable(name, files, files.checksums())
	if d.HasErrors() {
		return nil, d
	}
	// Folders get entries of their own, because oras makes no others.
	entries := files.Paths()
	for dir := range folders(maps.Keys(files)) {
		entries = append(entries, dir+"/")
	}
	slices.Sort(entries)

	var plain, packed bytes.Buffer
	var err error
	w := tar.NewWriter(&plain)
	for _, p := range entries {
		file := files[p]
		h := tar.Header{Name: p, Typeflag: tar.TypeReg, Mode: int64(file.mode()), Size: int64(len(file.Data)), ModTime: time.Unix(0, 0)}
		if strings.HasSuffix(p, "/") {
			h.Typeflag = tar.TypeDir
			h.Mode = int64(dirMode)
		}
		headerErr := w.WriteHeader(&h)
		_, dataErr := w.Write(file.Data)
		err = cmp.Or(err, headerErr, dataErr)
	}
	err = cmp.Or(err, w.Close())
	if plain.Len() >= MaxArchiveSize || len(entries) > maxArchiveEntries {
		d.Errorf(diag.At(name), "%v", errTooLarge).WithHint("write a folder instead")
		return nil, d
	}
	zip := gzip.NewWriter(&packed)
	_, zipErr := plain.WriteTo(zip)
	err = cmp.Or(err, zipErr, zip.Close())
	if err != nil {
		d.Errorf(diag.At(name), "cannot pack the bundle: %v", err).WithClass(diag.Internal)
		return nil, d
	}
	return packed.Bytes(), d
}

// ReadArchive returns the files of a .tar.gz file.
func ReadArchive(name string) (Set, diag.List) {
	f, err := os.Open(name)
	if err != nil {
		d := disk{dir: name}.failure(err)
		if errors.Is(err, fs.ErrNotExist) {
			d[0].WithClass(diag.NotFound)
		}
		return nil, d
	}
	defer func() { _ = f.Close() }()
	return Unpack(f, name)
}

// Unpack returns the files of a .tar.gz, without a folder that holds them all. Diagnostics start with name.
func Unpack(r io.Reader, name string) (Set, diag.List) {
	var d diag.List
	zip, err := gzip.NewReader(io.LimitReader(r, MaxArchiveSize))
	if err != nil {
		d.Errorf(diag.At(name), "this is not a .tar.gz archive").WithHint("name a folder or an archive that aicr bundle wrote")
		return nil, d
	}
	plain := &io.LimitedReader{R: zip, N: MaxArchiveSize}
	files, err := readEntries(tar.NewReader(plain))
	if err == nil {
		_, err = io.Copy(io.Discard, plain) // gzip checks its sum at the end
	}
	if plain.N == 0 {
		err = errTooLarge
	}
	if err != nil {
		d.Errorf(diag.At(name), "cannot read the archive: %v", err).WithClass(diag.Checksum).
			WithHint("copy it again, or run aicr bundle again")
		return nil, d
	}
	return files.withoutTopFolder(), d
}

func readEntries(r *tar.Reader) (Set, error) {
	files := Set{}
	dirs := map[string]bool{}
	room := int64(MaxArchiveSize)
	for range maxArchiveEntries + 1 {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		p := path.Clean(h.Name)
		_, seen := files[p]
		switch {
		case h.Typeflag == tar.TypeXGlobalHeader: // git archive writes one
			continue
		case !fs.ValidPath(p) || slices.Contains(strings.Split(h.Name, "/"), "..") || strings.ContainsAny(p, "\\\n\r"):
			return nil, fmt.Errorf("%q is not a path inside a bundle", h.Name)
		case h.Typeflag != tar.TypeReg && h.Typeflag != tar.TypeDir:
			return nil, fmt.Errorf("%q is a link or a special file, which a bundle cannot hold", h.Name)
		case seen || h.Typeflag == tar.TypeReg && dirs[p]:
			return nil, fmt.Errorf("%q is in it twice", p)
		case h.Size > room:
			return nil, errTooLarge
		}
		for dir := range parents(p) {
			if _, ok := files[dir]; ok {
				return nil, fmt.Errorf("%q is in it twice", dir)
			}
			dirs[dir] = true
		}
		if h.Typeflag == tar.TypeDir {
			dirs[p] = true
			continue
		}
		data, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		room -= h.Size
		files[p] = File{Data: data, Exec: h.Mode&0o100 != 0}
	}
	return nil, errTooLarge
}

func (s Set) withoutTopFolder() Set {
	inner := make(Set, len(s))
	only := ""
	for p, file := range s {
		top, rest, ok := strings.Cut(p, "/")
		only = cmp.Or(only, top)
		if !ok || top != only {
			return s
		}
		inner[rest] = file
	}
	return inner
}
