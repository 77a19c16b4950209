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

// slowestRate is the bytes that extend a download's deadline by a second.
const slowestRate = 32 << 10

// stallGuard fails a download that the server has stopped sending, or sends drop by drop. net/http
// can only give a whole request a fixed time, which would also end a large but healthy one.
type stallGuard struct {
	next              http.RoundTripper
	timeout, deadline time.Duration
}

func (g stallGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	response, err := g.next.RoundTrip(r.Clone(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Request = r
	deadline := time.Now().Add(g.deadline)
	response.Body = &guardedBody{body: response.Body, cancel: cancel, timeout: g.timeout, deadline: deadline}
	return response, nil
}

type guardedBody struct {
	body     io.ReadCloser
	cancel   func()
	deadline time.Time
	timeout  time.Duration
}

func (b *guardedBody) Read(p []byte) (int, error) {
	timer := time.AfterFunc(min(b.timeout, time.Until(b.deadline)), b.cancel)
	n, err := b.body.Read(p)
	stalled := !timer.Stop()
	if time.Now().After(b.deadline) {
		return n, Errorf(diag.Timeout, "the download missed its deadline, at under %d KiB a second", slowestRate>>10)
	}
	b.deadline = b.deadline.Add(time.Duration(n) * time.Second / slowestRate)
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
