package remote

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/aicr/aicr/pkg/diag"
)

// proxyVariable reads a variable that may be spelt in either case.
func (c *Client) proxyVariable(name string) string {
	return cmp.Or(c.config.Getenv(strings.ToUpper(name)), c.config.Getenv(strings.ToLower(name)))
}

// proxyFor returns the proxy of a request, or nil if it goes direct.
func (c *Client) proxyFor(r *http.Request) (*url.URL, error) {
	name := strings.ToUpper(r.URL.Scheme) + "_PROXY"
	address := c.proxyVariable(name)
	if address == "" {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	// httpproxy would go around a malformed proxy, or take a piece of its password for the host.
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.User == nil && strings.Contains(address, "@") {
		return nil, &failure{diag.Unavailable, name + " is not a proxy's address", "write http://HOST:PORT, and percent-encode the symbols in a password"}
	}
	return (&httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: c.proxyVariable("NO_PROXY")}).ProxyFunc()(r.URL)
}
