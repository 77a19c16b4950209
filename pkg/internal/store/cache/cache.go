// Package cache keeps downloads in a folder that several runs can share:
//
//	charts/sha256/HEX   a chart's archive, named by its digest
//	charts/index/HEX    the digest that a ChartKey last led to
//	git/COMMIT          the objects of a commit
//
// Every file is written by a rename, and its reader checks it against its name.
package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Dir is the cache's folder. "" keeps nothing.
type Dir string

// ChartKey is what a chart was asked for by.
type ChartKey struct {
	Source, Name string
	// Version is a version, a range, or the digest of an OCI manifest.
	Version string
}

// Chart returns the archive with a digest, or nil if it is missing or damaged.
func (d Dir) Chart(sum string) []byte {
	if d == "" || !digest.Valid(sum) {
		return nil
	}
	archive, err := os.ReadFile(d.chartPath("sha256", sum))
	if err != nil || digest.Of(archive) != sum {
		return nil
	}
	return archive
}

// ChartDigest returns the digest that a chart had when it was last downloaded, or "".
func (d Dir) ChartDigest(key ChartKey) string {
	if d == "" {
		return ""
	}
	sum, err := os.ReadFile(d.indexPath(key))
	if err != nil || !digest.Valid(string(sum)) {
		return ""
	}
	return string(sum)
}

// PutChart keeps an archive, and makes the keys lead to it.
func (d Dir) PutChart(archive []byte, keys ...ChartKey) error {
	if d == "" {
		return nil
	}
	sum := digest.Of(archive)
	if err := writePrivate(d.chartPath("sha256", sum), archive); err != nil {
		return err
	}
	for _, key := range keys {
		if err := writePrivate(d.indexPath(key), []byte(sum)); err != nil {
			return err
		}
	}
	return nil
}

func (d Dir) indexPath(key ChartKey) string {
	text := key.Source + "\n" + key.Name + "\n" + key.Version
	return d.chartPath("index", digest.Of([]byte(text)))
}

func (d Dir) chartPath(kind, sum string) string {
	return filepath.Join(string(d), "charts", kind, strings.TrimPrefix(sum, digest.Prefix))
}

// writePrivate keeps the file from other users, since it may have taken a login to get it.
func writePrivate(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	return textfile.Replace(name, data, 0o600)
}

// Commit returns what PutCommit kept, or fs.ErrNotExist. The caller checks it against the commit's ID.
func (d Dir) Commit(id string, maxSize int64) ([]byte, error) {
	if d == "" || id == "" {
		return nil, fs.ErrNotExist
	}
	info, err := os.Stat(d.commitPath(id))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, errors.New("the cached commit is damaged")
	}
	return os.ReadFile(d.commitPath(id))
}

// PutCommit keeps the objects of a Git commit.
func (d Dir) PutCommit(id string, objects []byte) error {
	if d == "" {
		return nil
	}
	return textfile.Write(d.commitPath(id), objects)
}

func (d Dir) commitPath(id string) string {
	return filepath.Join(string(d), "git", id)
}
