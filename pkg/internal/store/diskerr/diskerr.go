// Package diskerr turns errors of the user's file system into diagnostics.
package diskerr

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/aicr/aicr/pkg/diag"
)

// Report returns an error about the folder or archive called name, with a hint if the cure is known.
func Report(name string, err error) diag.List {
	message := err.Error()
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		message = fmt.Sprintf("cannot %s %s: %v", failed.Op, failed.Path, failed.Err)
	}
	var d diag.List
	d.Errorf(diag.At(name), "%s", message).Hint = hint(err)
	return d
}

func hint(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "free some space, or choose another folder"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "check the permissions, or choose another folder"
	case errors.Is(err, fs.ErrExist):
		return "move it away, and run aicr bundle again"
	}
	return ""
}

// WithPath makes an error about a temporary file name the file that the user knows.
func WithPath(err error, name string) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: failed.Op, Path: name, Err: failed.Err}
	}
	return err
}
