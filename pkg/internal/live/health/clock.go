package health

import (
	"context"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
)

// onServer returns a time of ours by the server's clock, which is the one that stamps objects.
func (c *Checker) onServer(ctx context.Context, ours time.Time) time.Time {
	if ours.IsZero() {
		return ours
	}
	c.clockOnce.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTimeout)
		defer cancel()
		asked := time.Now()
		if date, err := c.serverDate(ctx); err == nil {
			c.clockOffset = offsetOf(date, asked, time.Now())
		}
	})
	return ours.Add(c.clockOffset)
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
