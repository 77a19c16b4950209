package bundledir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// lockAttempts bounds the race with failing runs, which remove the folders that they created.
const lockAttempts = 100

// lock waits for a flock on the folder itself, so that no lock file can be left behind. how is
// LOCK_SH or LOCK_EX. Closing the result releases the lock.
func (f folder) lock(how int) (dir *os.File, err error) {
	err = f.step("open", f.dir, func() error {
		dir, err = os.OpenFile(f.dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = f.step("lock", f.dir, func() error { return flock(dir, how) })
	if err != nil {
		_ = dir.Close()
		return nil, err
	}
	return dir, nil
}

// flock fails with ErrNotExist if the folder was removed during the wait, even if it was created anew.
func flock(dir *os.File, how int) error {
	if err := syscall.Flock(int(dir.Fd()), how); err != nil {
		return err
	}
	locked, err := dir.Stat()
	if err != nil {
		return err
	}
	current, err := os.Stat(dir.Name())
	if err != nil {
		return err
	}
	if !os.SameFile(locked, current) {
		return syscall.ENOENT
	}
	return nil
}

// createAndLock creates the folder if need be, and locks it for writing. It returns the folders
// that it created, outermost first, also with an error.
func (f folder) createAndLock() (lock *os.File, created []string, err error) {
	for range lockAttempts {
		var more []string
		more, err = f.mkdirAll(f.dir)
		created = append(created, more...)
		if err == nil {
			lock, err = f.lock(syscall.LOCK_EX)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return lock, created, err
}

// mkdirAll is os.MkdirAll, but returns the folders that it created, also with an error.
func (f folder) mkdirAll(name string) (created []string, err error) {
	mkdir := func() error { return os.Mkdir(name, fileset.DirMode) }
	parent, _ := filepath.Split(strings.TrimRight(name, "/"))

	err = f.step("create", name, mkdir)
	if errors.Is(err, fs.ErrNotExist) && parent != "" {
		created, err = f.mkdirAll(parent)
		if err != nil {
			return created, err
		}
		err = f.step("create", name, mkdir)
	}
	if errors.Is(err, fs.ErrExist) {
		return created, nil
	}
	if err != nil {
		return created, err
	}
	return append(created, name), nil
}

// removeCreated removes the folders of createAndLock, except those that another run has filled since.
func (f folder) removeCreated(created []string) {
	for _, name := range slices.Backward(created) {
		_ = f.step("remove", name, func() error { return syscall.Rmdir(name) })
	}
}
