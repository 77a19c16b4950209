package yml

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aicr/aicr/pkg/diag"
)

// MaxFileSize is the largest file that is read.
const MaxFileSize = 16 << 20

// ReadFS reads a file, refusing one over limit bytes.
func ReadFS(fsys fs.FS, name string, limit int64) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return ReadAll(f, limit)
}

// ReadAll reads and closes a file, refusing one over limit bytes.
func ReadAll(f fs.File, limit int64) ([]byte, error) {
	defer f.Close()
	var buf bytes.Buffer
	if info, err := f.Stat(); err == nil {
		buf.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	if _, err := buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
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
		inner, ok := err.(*fs.PathError) //nolint:errorlint // only the outermost wrappers are dropped
		if !ok {
			return err
		}
		err = inner.Err
	}
}

// NewSource decodes a file as editors save it: UTF-8 or UTF-16, with any byte order mark and
// line ending. It returns nil if the file is not text.
func NewSource(name string, data []byte, d *diag.List) *diag.Source {
	var text string
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}) && len(data)%2 == 0:
		text = fromUTF16(data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}) && len(data)%2 == 0:
		text = fromUTF16(data[2:], binary.BigEndian)
	default:
		text = string(data)
	}
	text = strings.TrimLeft(text, "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	src := &diag.Source{Name: name, Text: text}
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return src
	}
	d.Errorf(PosAt(src, firstBadByte(text)), "the file is not UTF-8 text").WithHint("save it again with the encoding UTF-8")
	return nil
}

func firstBadByte(text string) int {
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return i
		}
	}
	return 0
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// PosAt returns the position of a byte offset in a source.
func PosAt(src *diag.Source, offset int) diag.Pos {
	before := src.Text[:offset]
	col := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return diag.Pos{Source: src, Line: int32(strings.Count(before, "\n") + 1), Col: int32(col + 1)}
}
