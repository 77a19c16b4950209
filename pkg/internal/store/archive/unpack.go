package archive

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Unpack returns the files of a .tar.gz, without a folder that holds them all. Diagnostics start with name.
func Unpack(r io.Reader, name string) (fileset.Set, diag.List) {
	var d diag.List
	unzipped, err := gzip.NewReader(io.LimitReader(r, MaxSize))
	if err != nil {
		d.Errorf(diag.At(name), "this is not a .tar.gz archive").
			WithHint("name a folder or an archive that aicr bundle wrote")
		return nil, d
	}
	plain := &io.LimitedReader{R: unzipped, N: MaxSize}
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
	return withoutTopFolder(files), d
}

// unpacked is what has been read of an archive so far.
type unpacked struct {
	files fileset.Set
	dirs  map[string]bool
	size  int64
}

func readEntries(r *tar.Reader) (fileset.Set, error) {
	u := unpacked{files: fileset.Set{}, dirs: map[string]bool{}}
	for range maxEntries + 1 {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return u.files, nil
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag == tar.TypeXGlobalHeader { // git archive writes one
			continue
		}
		if err := u.add(header, r); err != nil {
			return nil, err
		}
	}
	return nil, errTooLarge
}

func (u *unpacked) add(header *tar.Header, content io.Reader) error {
	p := path.Clean(header.Name)
	if err := u.check(header, p); err != nil {
		return err
	}
	for dir := range fileset.Parents(p) {
		if _, isFile := u.files[dir]; isFile {
			return fmt.Errorf("%q is in it twice", dir)
		}
		u.dirs[dir] = true
	}
	if header.Typeflag == tar.TypeDir {
		u.dirs[p] = true
		return nil
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	u.size += header.Size
	u.files[p] = fileset.NewFile(data, header.FileInfo().Mode())
	return nil
}

// check refuses an entry that a bundle cannot hold. p is its cleaned name.
func (u *unpacked) check(header *tar.Header, p string) error {
	goesUp := slices.Contains(strings.Split(header.Name, "/"), "..")
	if goesUp || !fs.ValidPath(p) || strings.ContainsAny(p, "\\\n\r") {
		return fmt.Errorf("%q is not a path inside a bundle", header.Name)
	}
	isFile := header.Typeflag == tar.TypeReg
	if !isFile && header.Typeflag != tar.TypeDir {
		return fmt.Errorf("%q is a link or a special file, which a bundle cannot hold", header.Name)
	}
	_, seenAsFile := u.files[p]
	if seenAsFile || (isFile && u.dirs[p]) {
		return fmt.Errorf("%q is in it twice", p)
	}
	if header.Size > MaxSize-u.size {
		return errTooLarge
	}
	return nil
}

// withoutTopFolder returns the content of the folder that holds all the files, if there is one.
func withoutTopFolder(files fileset.Set) fileset.Set {
	inner := make(fileset.Set, len(files))
	tops := map[string]bool{}
	for p, file := range files {
		top, rest, inFolder := strings.Cut(p, "/")
		tops[top] = true
		if !inFolder || len(tops) > 1 {
			return files
		}
		inner[rest] = file
	}
	return inner
}
