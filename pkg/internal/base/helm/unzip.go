package helm

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
)

// unzipper reads gzip streams to their checksums. Like Helm, it does not mind other bytes after the last.
type unzipper struct {
	archive *bytes.Reader
	stream  *gzip.Reader
	ended   bool
}

func newUnzipper(archive []byte) (*unzipper, error) {
	u := &unzipper{archive: bytes.NewReader(archive), stream: new(gzip.Reader)}
	return u, u.nextStream()
}

func (u *unzipper) nextStream() error {
	err := u.stream.Reset(u.archive)
	u.stream.Multistream(false)
	return err
}

func (u *unzipper) Read(p []byte) (int, error) {
	if u.ended {
		return 0, io.EOF
	}
	n, err := u.stream.Read(p)
	if errors.Is(err, io.EOF) {
		u.ended = u.nextStream() != nil
		return n, nil
	}
	return n, err
}
