package oci

import (
	"errors"
	"net"
	"net/http"
	"sync"

	"oras.land/oras-go/v2/registry/remote"
)

// loopbackClient uses plain HTTP with a registry on this machine that turns out to have no TLS.
type loopbackClient struct {
	next remote.Client
	// plainHosts holds those registries as keys.
	plainHosts sync.Map
}

func (c *loopbackClient) Do(r *http.Request) (*http.Response, error) {
	if _, isPlain := c.plainHosts.Load(r.URL.Host); isPlain {
		return c.doPlain(r)
	}
	response, err := c.next.Do(r)
	if !errors.Is(err, http.ErrSchemeMismatch) || !isLoopback(r.URL.Hostname()) {
		return response, err
	}
	c.plainHosts.Store(r.URL.Host, true)
	if r.GetBody != nil {
		r.Body, err = r.GetBody()
		if err != nil {
			return nil, err
		}
	}
	return c.doPlain(r)
}

func (c *loopbackClient) doPlain(r *http.Request) (*http.Response, error) {
	// Changed in place, because oras holds an upload's Location against the scheme of its request.
	r.URL.Scheme = "http"
	return c.next.Do(r)
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
