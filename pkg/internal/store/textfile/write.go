package textfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces one file, whole or not at all, and makes its folder. It follows a link and keeps
// the file's mode. A device or a pipe is written to directly.
func Write(name string, data []byte) error {
	if strings.HasSuffix(name, "/") {
		return errors.New("the name is that of a folder")
	}
	if info, err := os.Stat(name); err == nil {
		return overwrite(name, data, info.Mode())
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return Replace(name, data, 0o644)
}

func overwrite(name string, data []byte, mode fs.FileMode) error {
	if !mode.IsRegular() {
		return os.WriteFile(name, data, mode)
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	return replace(target, data, mode, true)
}

// Replace writes a temporary file and renames it to name, so that a reader sees all of it or none.
// The mode is subject to the umask.
func Replace(name string, data []byte, mode fs.FileMode) error {
	return replace(name, data, mode, false)
}

func replace(name string, data []byte, mode fs.FileMode, exactMode bool) error {
	tempName := filepath.Join(filepath.Dir(name), ".aicr-"+rand.Text())
	temp, err := os.OpenFile(tempName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = writeAndClose(temp, data)
	if err == nil && exactMode {
		err = os.Chmod(tempName, mode)
	}
	if err == nil {
		err = os.Rename(tempName, name)
	}
	if err != nil {
		_ = os.Remove(tempName) // the first error is the one to report
	}
	return err
}

func writeAndClose(file *os.File, data []byte) error {
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Close()
}
