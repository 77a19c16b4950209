package bundledir

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/store/diskerr"
)

// folder does every file-system step on one bundle folder, by paths relative to it.
//
// It is not an os.Root, which opens each folder of a path anew. That was measured at about half as
// much CPU again for writing and for reading, where a large fleet spends most of its time.
type folder struct {
	dir string
	// beforeStep, which only tests set, runs ahead of each step and can fail it.
	beforeStep func(op, name string) error
}

// content is a file as it is, or will be, on disk.
type content struct {
	data []byte
	mode fs.FileMode
	// durable marks a file that cannot be generated again, and so must outlast a power cut.
	durable bool
}

// join does not clean the path, since link/.. is not the folder that holds link.
func (f folder) join(p string) string {
	if p == "." {
		return f.dir
	}
	return f.dir + "/" + p
}

func (f folder) report(err error) diag.List {
	return diskerr.Report(f.dir, err)
}

// step runs one operation on the file called name. Its error is reported as "cannot OP NAME".
func (f folder) step(op, name string, call func() error) error {
	if f.beforeStep != nil {
		if err := f.beforeStep(op, name); err != nil {
			return stepError(op, name, err)
		}
	}
	err := call()
	for errors.Is(err, syscall.EINTR) {
		err = call()
	}
	return stepError(op, name, err)
}

// stepError puts op and name in place of those that package os gave an error.
func stepError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// lstat returns nil, and no error, if nothing is at p.
func (f folder) lstat(p string) (info fs.FileInfo, err error) {
	name := f.join(p)
	err = f.step("inspect", name, func() error {
		info, err = os.Lstat(name)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return info, err
}

// lstatInside is lstat, but finds nothing behind a link.
func (f folder) lstatInside(p string) (fs.FileInfo, error) {
	for dir := range fileset.Parents(p) {
		info, err := f.lstat(dir)
		if info == nil || !info.IsDir() {
			return nil, err
		}
	}
	return f.lstat(p)
}

// list returns what is directly in the folder p.
func (f folder) list(p string) (listing, error) {
	name := f.join(p)
	found := listing{}
	err := f.step("list", name, func() error {
		entries, err := os.ReadDir(name)
		for _, entry := range entries {
			found[path.Join(p, entry.Name())] = entry.Type()
		}
		return err
	})
	return found, err
}

func (f folder) read(p string) (file content, err error) {
	name := f.join(p)
	err = f.step("read", name, func() error {
		file, err = readFile(name)
		return err
	})
	return file, err
}

// readFile follows no link and waits for no pipe, in case one took the file's place after the listing.
func readFile(name string) (content, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return content{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return content{}, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(file)
	return content{data: data.Bytes(), mode: info.Mode().Perm()}, err
}

// create writes a new file, whose mode is subject to the umask.
func (f folder) create(p string, c content) (err error) {
	// Without O_NONBLOCK, package os spends four system calls on setting and clearing that flag.
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | syscall.O_NONBLOCK
	name := f.join(p)
	var file *os.File
	err = f.step("create", name, func() error {
		file, err = os.OpenFile(name, flags, c.mode)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return f.step("write", name, func() error { return writeAndClose(file, c) })
}

func writeAndClose(file *os.File, c content) error {
	if _, err := file.Write(c.data); err != nil {
		return err
	}
	if c.durable {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	// A network file system may report a full disk only now.
	return file.Close()
}

func (f folder) mkdir(p string) error {
	name := f.join(p)
	return f.step("create", name, func() error { return os.Mkdir(name, fileset.DirMode) })
}

func (f folder) chmod(p string, mode fs.FileMode) error {
	name := f.join(p)
	return f.step("set the mode of", name, func() error { return os.Chmod(name, mode) })
}

// moveOut and moveIn rename between the bundle and the staging folder. Their errors name p, which
// the user knows.
func (f folder) moveOut(p, slot string) error {
	name := f.join(p)
	return f.step("move", name, func() error { return os.Rename(name, f.join(slot)) })
}

func (f folder) moveIn(slot, p string) error {
	name := f.join(p)
	return f.step("put in place", name, func() error { return os.Rename(f.join(slot), name) })
}

// unlink and rmdir each remove one kind of thing. os.Remove would also take a stranger of the other kind.
func (f folder) unlink(p string) error {
	name := f.join(p)
	return f.step("remove", name, func() error { return syscall.Unlink(name) })
}

func (f folder) rmdir(p string) error {
	name := f.join(p)
	return f.step("remove", name, func() error { return syscall.Rmdir(name) })
}

// removeAll removes a file, or a folder with all that is in it.
func (f folder) removeAll(p string, isDir bool) error {
	if !isDir {
		return f.unlink(p)
	}
	found, err := f.list(p)
	if err != nil {
		return err
	}
	for _, inner := range found.paths() {
		if err := f.removeAll(inner, found.isDir(inner)); err != nil {
			return err
		}
	}
	return f.rmdir(p)
}

// isNotEmpty reports whether rmdir failed because something is in the folder.
func isNotEmpty(err error) bool {
	return errors.Is(err, fs.ErrExist)
}
