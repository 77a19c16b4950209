package helm

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"
)

// entryOverhead is what a file or a folder counts for, besides its content.
const entryOverhead = 512

var errTooLarge = fmt.Errorf("unpacked, it is over the limit of %d MiB", MaxUnpackedSize>>20)

// Unpack returns the files of a chart archive. Helm's loader has a lower limit and other messages.
func Unpack(archive []byte) (Files, error) { return unpack(archive, MaxUnpackedSize) }

func unpack(archive []byte, limit int64) (Files, error) {
	unzipped, err := newUnzipper(archive)
	if err != nil {
		return nil, errors.New("it is not a gzipped chart archive")
	}
	reader := tar.NewReader(unzipped)
	files := Files{}
	var totalSize int64
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files, checkEnd(unzipped)
		}
		if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
		totalSize += header.Size + entryOverhead + int64(len(header.Name))
		if totalSize > limit || header.Size > limit { // the sum may overflow
			return nil, errTooLarge
		}
		if err := files.addEntry(header, reader); err != nil {
			return nil, err
		}
	}
}

// checkEnd reads on to the checksum, which alone shows that an archive is whole.
func checkEnd(unzipped io.Reader) error {
	padding, err := io.Copy(io.Discard, io.LimitReader(unzipped, MaxUnpackedSize))
	if err != nil {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	if padding == MaxUnpackedSize {
		return errTooLarge
	}
	return nil
}

func (f Files) addEntry(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, ok := pathInChart(header.Name)
	if !ok {
		return fmt.Errorf("its entry %q lies outside the chart's folder", header.Name)
	}
	// The header's size is only a claim, so memory is taken as the data arrives.
	data, err := io.ReadAll(content)
	if err != nil {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	f[name] = data
	return nil
}

// pathInChart returns an archive entry's path below the top folder, or false if it is not there.
func pathInChart(entry string) (string, bool) {
	entry = strings.ReplaceAll(entry, `\`, "/")
	if slices.Contains(strings.Split(entry, "/"), "..") {
		return "", false
	}
	topFolder, rest, _ := strings.Cut(entry, "/")
	name := path.Clean(rest)
	return name, topFolder != "" && name != "." && !path.IsAbs(name)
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
	err := r.readDir("")
	return r.files, err
}

// dirReader follows links to folders, as Helm does and fs.WalkDir does not.
type dirReader struct {
	fsys      fs.FS
	root      string
	rules     *ignore.Rules
	files     Files
	totalSize int64
}

func (r *dirReader) readDir(dir string) error {
	entries, err := fs.ReadDir(r.fsys, path.Join(r.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := r.readEntry(path.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (r *dirReader) readEntry(name string) error {
	info, err := fs.Stat(r.fsys, path.Join(r.root, name))
	if err != nil {
		return err
	}
	if path.Base(name) == ".git" || r.rules.Ignore(name, info) {
		return nil
	}
	r.totalSize += info.Size() + entryOverhead // links can make one folder count many times
	if r.totalSize > MaxUnpackedSize {
		return errTooLarge
	}
	if info.IsDir() {
		return r.readDir(name)
	}
	r.files[name], err = fs.ReadFile(r.fsys, path.Join(r.root, name))
	return err
}
