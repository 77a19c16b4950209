package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"
)

var errTooLarge = fmt.Errorf("unpacked, it is over the limit of %d MiB", MaxUnpackedSize>>20)

// Unpack returns the files of a chart archive.
func Unpack(archive []byte) (Files, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, errors.New("it is not a gzipped chart archive")
	}
	files := Files{}
	total := int64(0)
	for reader := tar.NewReader(unzipped); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
		const headerSize = 512
		total += header.Size + headerSize
		if total > MaxUnpackedSize || header.Size > MaxUnpackedSize {
			return nil, errTooLarge
		}
		if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		name, ok := withinChart(header.Name)
		if !ok {
			return nil, fmt.Errorf("its entry %q lies outside the chart's folder", header.Name)
		}
		// The header's size is only a claim, so memory is taken as the data arrives.
		files[name], err = io.ReadAll(reader)
		if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
	}
}

// withinChart returns an archive entry's path below the top folder.
func withinChart(entry string) (string, bool) {
	entry = strings.ReplaceAll(entry, `\`, "/")
	top, rest, _ := strings.Cut(entry, "/")
	name := path.Clean(rest)
	return name, top != "" && name != "." && !path.IsAbs(name) && !slices.Contains(strings.Split(entry, "/"), "..")
}

// ReadDir returns the files of a chart folder, less those that its .helmignore names and Git's own.
func ReadDir(fsys fs.FS, dir string) (Files, error) {
	rules := ignore.Empty()
	if data, err := fs.ReadFile(fsys, path.Join(dir, ignore.HelmIgnore)); err == nil {
		rules, err = ignore.Parse(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	rules.AddDefaults()
	r := dirReader{fsys: fsys, root: dir, rules: rules, files: Files{}}
	return r.files, r.read("")
}

type dirReader struct {
	fsys  fs.FS
	root  string
	rules *ignore.Rules
	files Files
	total int64
}

func (r *dirReader) read(dir string) error {
	entries, err := fs.ReadDir(r.fsys, path.Join(r.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		info, err := fs.Stat(r.fsys, path.Join(r.root, name))
		switch {
		case err != nil:
		case entry.Name() == ".git" || r.rules.Ignore(name, info):
		case info.IsDir():
			err = r.read(name)
		case r.total+info.Size() > MaxUnpackedSize:
			err = errTooLarge
		default:
			r.total += info.Size()
			r.files[name], err = fs.ReadFile(r.fsys, path.Join(r.root, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
