package fileset

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
)

// disk does every file-system step on one folder, by paths relative to it. It opens and renames
// through syscall because package os spends about twice as many system calls on a small file.
type disk struct {
	dir string
	// before, which only tests set, runs ahead of each step and can fail it.
	before func(op, path string) error
}

// abs does not clean the path, since link/.. is not the folder that holds link.
func (d disk) abs(p string) string {
	if p == "." {
		return d.dir
	}
	return d.dir + "/" + p
}

// step runs one operation on the file called name.
func (d disk) step(op, name string, call func() error) error {
	var err error
	if d.before != nil {
		err = d.before(op, name)
	}
	if err == nil {
		for err = call(); errors.Is(err, syscall.EINTR); {
			err = call()
		}
	}
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// lstat returns nil, and no error, if nothing is at p.
func (d disk) lstat(p string) (info fs.FileInfo, err error) {
	err = d.step("inspect", d.abs(p), func() (err error) {
		info, err = os.Lstat(d.abs(p))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return info, err
}

func (d disk) list(p string) (entries []fs.DirEntry, err error) {
	err = d.step("list", d.abs(p), func() (err error) {
		entries, err = os.ReadDir(d.abs(p))
		return err
	})
	return entries, err
}

// content is a file as it is, or will be, on disk.
type content struct {
	data []byte
	mode fs.FileMode
	// precious marks a file that cannot be generated again, and so must outlast a power cut.
	precious bool
}

func (d disk) read(p string) (c content, err error) {
	err = d.step("read", d.abs(p), func() error {
		fd, err := syscall.Open(d.abs(p), syscall.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer func() { _ = syscall.Close(fd) }()
		var stat syscall.Stat_t
		if err := syscall.Fstat(fd, &stat); err != nil {
			return err
		}
		c = content{data: make([]byte, 0, stat.Size+1), mode: fs.FileMode(stat.Mode).Perm()}
		for {
			c.data = slices.Grow(c.data, 1)
			n, err := syscall.Read(fd, c.data[len(c.data):cap(c.data)])
			if n <= 0 {
				return err
			}
			c.data = c.data[:len(c.data)+n]
		}
	})
	return c, err
}

// create writes a new file, whose mode is subject to the umask.
func (d disk) create(p string, c content) error {
	name := d.abs(p)
	fd := -1
	err := d.step("create", name, func() (err error) {
		fd, err = syscall.Open(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, uint32(c.mode))
		return err
	})
	if err != nil {
		return err
	}
	err = d.step("write", name, func() error {
		for len(c.data) > 0 {
			n, err := syscall.Write(fd, c.data)
			if err != nil {
				return err
			}
			if n == 0 {
				return io.ErrShortWrite
			}
			c.data = c.data[n:]
		}
		if c.precious {
			return syscall.Fsync(fd)
		}
		return nil
	})
	// A network file system may report a full disk only now.
	if closeErr := syscall.Close(fd); err == nil && closeErr != nil {
		return &fs.PathError{Op: "write", Path: name, Err: closeErr}
	}
	return err
}

func (d disk) mkdir(p string) error {
	return d.step("create", d.abs(p), func() error { return syscall.Mkdir(d.abs(p), uint32(dirMode)) })
}

func (d disk) chmod(p string, mode fs.FileMode) error {
	return d.step("set the mode of", d.abs(p), func() error { return os.Chmod(d.abs(p), mode) })
}

// moveOut and moveIn rename between the bundle and the staging folder. Their errors name p, which
// the user knows.
func (d disk) moveOut(p, slot string) error {
	return d.step("move", d.abs(p), func() error { return syscall.Rename(d.abs(p), d.abs(slot)) })
}

func (d disk) moveIn(slot, p string) error {
	return d.step("put in place", d.abs(p), func() error { return syscall.Rename(d.abs(slot), d.abs(p)) })
}

func (d disk) unlink(p string) error {
	return d.step("remove", d.abs(p), func() error { return syscall.Unlink(d.abs(p)) })
}

func (d disk) rmdir(p string) error {
	return d.step("remove", d.abs(p), func() error { return syscall.Rmdir(d.abs(p)) })
}

// failure turns an error of the user's file system into a diagnostic.
func (d disk) failure(err error) diag.List {
	var diags diag.List
	failed := diags.Errorf(diag.At(d.dir), "%v", err)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		failed.Message = "cannot " + e.Op + " " + e.Path + ": " + e.Err.Error()
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		failed.WithHint("free some space, or choose another folder")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		failed.WithHint("check the permissions, or choose another folder")
	case errors.Is(err, fs.ErrExist):
		failed.WithHint("move it away, and run aicr bundle again")
	}
	return diags
}
