package fileset

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// WriteFile replaces one file, whole or not at all, and makes its folder. It follows a link and
// keeps the file's mode. A device or a pipe is written to directly.
func WriteFile(name string, data []byte) error {
	if strings.HasSuffix(name, "/") {
		return errors.New("the name is that of a folder")
	}
	mode := os.FileMode(0o644)
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode()
		if !mode.IsRegular() {
			return os.WriteFile(name, data, mode)
		}
		name, err = filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(name), ".aicr-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	err = cmp.Or(err, temp.Chmod(mode), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
	}
	return err
}
