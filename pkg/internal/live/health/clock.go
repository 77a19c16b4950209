package health

import (
	"context"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// clock is the server's, which is read once.
type clock struct {
	once sync.Once
	// offset is how far it is ahead of ours.
	offset time.Duration
}

// onServer returns a time of ours by the server's clock, which is the one that stamps objects.
func (c *Checker) onServer(ctx context.Context, ours time.Time) time.Time {
	if ours.IsZero() {
		return ours
	}
	c.clock.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTimeout)
		defer cancel()
		asked := time.Now()
		if date, err := c.serverDate(ctx); err == nil {
			c.clock.offset = offsetOf(date, asked, time.Now())
		}
	})
	return ours.Add(c.clock.offset)
}

func (c *Checker) serverDate(ctx context.Context) (time.Time, error) {
	httpClient, err := rest.HTTPClientFor(c.conn.Config)
	if err != nil {
		return time.Time{}, err
	}
	server, _, err := rest.DefaultServerUrlFor(c.conn.Config)
	if err != nil {
		return time.Time{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.JoinPath("version").String(), nil)
	if err != nil {
		return time.Time{}, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return time.Time{}, err
	}
	defer response.Body.Close()
	return http.ParseTime(response.Header.Get("Date"))
}

// offsetOf returns how far a clock is ahead that showed date, in whole seconds, between two times of ours.
func offsetOf(date, asked, answered time.Time) time.Duration {
	if !date.Before(asked.Truncate(time.Second)) && !date.After(answered) {
		return 0
	}
	return date.Add(time.Second / 2).Sub(answered)
}
