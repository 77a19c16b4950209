package transport

import (
	"net/http"
	"testing"
	"time"
)

func TestRetryPolicy(t *testing.T) {
	for _, test := range []struct {
		attempt, status int
		retryAfter      string
		want            time.Duration
	}{
		{status: http.StatusTooManyRequests, retryAfter: "7", want: 7 * time.Second},
		{status: http.StatusTooManyRequests, retryAfter: "3600", want: giveUp},
		{status: http.StatusBadGateway, want: 100 * time.Millisecond},
		{attempt: 2, status: http.StatusBadGateway, want: 400 * time.Millisecond},
		{attempt: 3, status: http.StatusBadGateway, want: giveUp},
		{status: http.StatusNotFound, want: giveUp},
	} {
		response := &http.Response{StatusCode: test.status, Header: http.Header{"Retry-After": {test.retryAfter}}}
		got, err := retryPolicy{}.Retry(test.attempt, response, nil)
		if got != test.want || err != nil {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}
