package transport

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/aicr/aicr/pkg/diag"
)

// guardedConn fails an upload that the server has stopped reading.
type guardedConn struct {
	net.Conn
	timeout time.Duration
}

func (c guardedConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// stallGuard fails a download that the server has stopped sending. net/http can limit only the
// time of a whole request, which would also end a slow but healthy one.
type stallGuard struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (g stallGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	response, err := g.next.RoundTrip(r.Clone(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Request = r
	response.Body = &guardedBody{body: response.Body, cancel: cancel, timeout: g.timeout}
	return response, nil
}

type guardedBody struct {
	body    io.ReadCloser
	cancel  func()
	timeout time.Duration
}

func (b *guardedBody) Read(p []byte) (int, error) {
	timer := time.AfterFunc(b.timeout, b.cancel)
	n, err := b.body.Read(p)
	stalled := !timer.Stop()
	if stalled {
		return n, Errorf(diag.Timeout, "the server sent nothing for %s", b.timeout)
	}
	if isDisconnect(err) {
		return n, errCutShort
	}
	return n, err
}

func (b *guardedBody) Close() error {
	defer b.cancel()
	return b.body.Close()
}
