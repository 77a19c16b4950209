package textfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// ErrChanged says that another run has written a file since it was read.
var ErrChanged = errors.New("another run has changed it")

// Content returns what a regular file holds, for Swap, or nil if that cannot be read.
func Content(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := readLimited(name)
	return data
}

// Swap is Write for a file that must still have its earlier Content. Otherwise it returns ErrChanged.
func Swap(name string, earlier, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		target = name
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	// The folder is locked, since the file itself is about to be replaced. Where the file system has
	// no locks, the comparison alone leaves only a moment for another run.
	if dir, err := os.Open(filepath.Dir(target)); err == nil {
		defer dir.Close()
		_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)
	}
	if !bytes.Equal(Content(name), earlier) {
		return ErrChanged
	}
	return Write(name, data)
}
