package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const digestPrefix = "sha256:"

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return digestPrefix + hex.EncodeToString(sum[:])
}

func isDigest(text string) bool {
	sum, ok := strings.CutPrefix(text, digestPrefix)
	return ok && len(sum) == 2*sha256.Size && strings.Trim(sum, "0123456789abcdef") == ""
}

// chartCache is a folder of archives by digest, and of digests by chart. "" keeps nothing.
type chartCache string

func (c chartCache) path(kind, digest string) string {
	return filepath.Join(string(c), "charts", kind, strings.TrimPrefix(digest, digestPrefix))
}

func (c chartCache) indexPath(w want, version string) string {
	if w.manifest != "" {
		version = w.manifest
	}
	return c.path("index", digestOf([]byte(w.source+"\n"+w.name+"\n"+version)))
}

// blob returns the archive with a digest, or nil if it is missing or damaged.
func (c chartCache) blob(digest string) []byte {
	if c == "" || !isDigest(digest) {
		return nil
	}
	if data, err := os.ReadFile(c.path("sha256", digest)); err == nil && digestOf(data) == digest {
		return data
	}
	return nil
}

// lookup returns the digest that a chart had when it was last downloaded, or "".
func (c chartCache) lookup(w want) string {
	if c == "" {
		return ""
	}
	if data, err := os.ReadFile(c.indexPath(w, w.version)); err == nil && isDigest(string(data)) {
		return string(data)
	}
	return ""
}

func (c chartCache) store(w want, got *Chart) error {
	if c == "" {
		return nil
	}
	if err := replaceFile(c.path("sha256", got.Digest), got.Archive); err != nil {
		return err
	}
	if isExact(w.version) && w.version != got.Version {
		if err := replaceFile(c.indexPath(w, w.version), []byte(got.Digest)); err != nil {
			return err
		}
	}
	return replaceFile(c.indexPath(w, got.Version), []byte(got.Digest))
}

// replaceFile writes by renaming, so that another process sees all of a file or none of it.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
