package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/aicr/aicr/pkg/diag"
)

const (
	connectTimeout = 15 * time.Second
	maxAttempts    = 4
	firstPause     = 100 * time.Millisecond
	maxPause       = time.Minute
	maxRedirects   = 10
	userAgent      = "aicr"
)

// origin returns the scheme, host and port of a URL, which are the reach of a credential.
func origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

func (c *Client) newTransport(config *tls.Config) *http.Transport {
	config.InsecureSkipVerify = config.InsecureSkipVerify || c.config.InsecureTLS
	return &http.Transport{
		Proxy: c.proxyFor,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn, c.patience}, nil
		},
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: c.patience,
		IdleConnTimeout:       30 * time.Second,
		// Some servers label a .tgz as gzip-encoded, and decoding it would change its digest.
		DisableCompression: true,
	}
}

// impatientConn fails an upload that the server has stopped reading.
type impatientConn struct {
	net.Conn
	patience time.Duration
}

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *Client) newHTTPClient(pick func(*url.URL) http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: retrier{pick, c.patience},
		CheckRedirect: func(r *http.Request, via []*http.Request) error {
			if len(via) >= maxRedirects {
				return errors.New("too many redirects")
			}
			// net/http would keep the login for another port, scheme or subdomain.
			if origin(r.URL) != origin(via[0].URL) {
				r.Header.Del("Authorization")
				if r.Body != nil && r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
					return errors.New("the login was redirected to another host")
				}
			}
			r.Header.Del("Referer")
			return nil
		},
	}
}

// retrier repeats a request that may do better next time, and ends a response that stalls.
type retrier struct {
	pick     func(*url.URL) http.RoundTripper
	patience time.Duration
}

func (t retrier) RoundTrip(r *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		ctx, cancel := context.WithCancelCause(r.Context())
		try := r.Clone(ctx)
		if attempt > 1 && r.GetBody != nil {
			var err error
			try.Body, err = r.GetBody()
			if err != nil {
				cancel(nil)
				return nil, err
			}
		}
		response, err := t.pick(r.URL).RoundTrip(try)
		pause, again := pauseAfter(response, err, attempt)
		if err == nil {
			response.Request = r
			response.Body = &watchedBody{response.Body, cancel, t.patience}
		} else {
			cancel(nil)
		}
		if spent := r.Body != nil && r.Body != http.NoBody && r.GetBody == nil; spent || !again {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		select {
		case <-time.After(pause):
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	}
}

// pauseAfter says whether to try again, and when. A refused connection or a timeout is final.
func pauseAfter(response *http.Response, err error, attempt int) (time.Duration, bool) {
	if attempt >= maxAttempts {
		return 0, false
	}
	pause := firstPause << (attempt - 1)
	if err != nil {
		return pause, wasCut(err)
	}
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		return 0, false
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		pause = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		pause = max(pause, time.Until(date))
	}
	return pause, pause <= maxPause
}

func wasCut(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

var errCut = errors.New("the download was cut short")

// untilWhole repeats a download whose body was cut short.
func untilWhole[T any](download func() (T, error)) (T, error) {
	for attempt := 1; ; attempt++ {
		if got, err := download(); !errors.Is(err, errCut) || attempt == maxAttempts {
			return got, err
		}
	}
}

type watchedBody struct {
	body     io.ReadCloser
	cancel   context.CancelCauseFunc
	patience time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	timer := time.AfterFunc(b.patience, func() { b.cancel(nil) })
	n, err := b.body.Read(p)
	stalled := !timer.Stop()
	switch {
	case stalled:
		err = failf(diag.Timeout, "the server sent nothing for %s", b.patience)
	case !errors.Is(err, io.EOF) && wasCut(err):
		err = errCut
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
