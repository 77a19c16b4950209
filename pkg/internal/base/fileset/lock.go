package fileset

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// lockAttempts bounds the race with failing runs, which remove the folders that they made.
const lockAttempts = 100

// lock waits for a flock on the folder itself, so that no lock file can be left behind.
func (d disk) lock(how int) (unlock func(), err error) {
	fd := -1
	err = d.step("open", d.dir, func() (err error) {
		fd, err = syscall.Open(d.dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = syscall.Close(fd) }
	err = d.step("lock", d.dir, func() error {
		if err := syscall.Flock(fd, how); err != nil {
			return err
		}
		// The folder may have been removed, and made anew, during the wait.
		var held, named syscall.Stat_t
		if err := syscall.Fstat(fd, &held); err != nil {
			return err
		}
		if err := syscall.Stat(d.dir, &named); err != nil {
			return err
		}
		if held.Dev != named.Dev || held.Ino != named.Ino {
			return syscall.ENOENT
		}
		return nil
	})
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// claim makes the folder if need be and locks it. It returns the folders that it made, outermost
// first, also with an error.
func (d disk) claim() (unlock func(), made []string, err error) {
	for range lockAttempts {
		err = d.makeAll(d.dir, &made)
		if err == nil {
			unlock, err = d.lock(syscall.LOCK_EX)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return unlock, made, err
}

func (d disk) makeAll(name string, made *[]string) error {
	mkdir := func() error { return os.Mkdir(name, dirMode) }
	err := d.step("create", name, mkdir)
	if parent, _ := filepath.Split(strings.TrimRight(name, "/")); errors.Is(err, fs.ErrNotExist) && parent != "" {
		err = d.makeAll(parent, made)
		if err == nil {
			err = d.step("create", name, mkdir)
		}
	}
	if err == nil {
		*made = append(*made, name)
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// unmake removes the folders that claim made, except those that another run has filled since.
func (d disk) unmake(made []string) {
	for _, name := range slices.Backward(made) {
		_ = d.step("remove", name, func() error { return syscall.Rmdir(name) })
	}
}
