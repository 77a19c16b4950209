package transport

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	maxAttempts = 4
	firstPause  = 100 * time.Millisecond
	maxPause    = time.Minute

	// giveUp is the pause by which a retry.Policy says no.
	giveUp time.Duration = -1
)

func withRetries(next http.RoundTripper) http.RoundTripper {
	return &retry.Transport{Base: next, Policy: func() retry.Policy { return retryPolicy{} }}
}

// retryPolicy differs from oras's default in that a timeout is final, and that it waits as long as
// Retry-After says or not at all.
type retryPolicy struct{}

// Retry returns the pause before the next attempt. Attempts count from 0.
func (retryPolicy) Retry(attempt int, response *http.Response, err error) (time.Duration, error) {
	if attempt+1 >= maxAttempts || !isTemporary(response, err) {
		return giveUp, nil
	}
	pause := firstPause << attempt
	if response != nil {
		pause = retryAfter(response, pause)
	}
	if pause > maxPause {
		return giveUp, nil
	}
	return pause, nil
}

func isTemporary(response *http.Response, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || isDisconnect(err)
	}
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

func isDisconnect(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// retryAfter returns the pause that the server asks for, or else the usual one.
func retryAfter(response *http.Response, usual time.Duration) time.Duration {
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(usual, time.Until(date))
	}
	return usual
}

var errCutShort = errors.New("the download was cut short")

// RetryIfCutShort repeats a download whose body broke off. The client cannot, since it has returned
// the response by then.
func RetryIfCutShort(download func() ([]byte, error)) (data []byte, err error) {
	for range maxAttempts {
		data, err = download()
		if !errors.Is(err, errCutShort) {
			break
		}
	}
	return data, err
}
