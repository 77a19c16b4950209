package yml

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
)

// MaxFileSize is the largest file that is read.
const MaxFileSize = 16 << 20

// ReadFS reads a file, refusing one over limit bytes.
func ReadFS(fsys fs.FS, name string, limit int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return ReadAll(file, limit)
}

// ReadAll reads and closes a file, refusing one over limit bytes.
func ReadAll(file fs.File, limit int64) ([]byte, error) {
	defer file.Close()
	var buf bytes.Buffer
	if info, err := file.Stat(); err == nil {
		buf.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	if _, err := buf.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	if int64(buf.Len()) > limit {
		return nil, fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	return buf.Bytes(), nil
}

// Reason returns a file-system error without the operation and path that Go puts before it.
func Reason(err error) error {
	for {
		pathErr, ok := err.(*fs.PathError) //nolint:errorlint // only the outermost wrappers are dropped
		if !ok {
			return err
		}
		err = pathErr.Err
	}
}
