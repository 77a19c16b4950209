// Package transport is how chart repositories and registries are reached: HTTP clients with
// proxies, timeouts and retries, and the logins and CAs that Helm and Docker have stored.
//
// A login goes only to its own origin, unless the user has allowed more, and never into a message.
package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// UserAgent is sent with every request.
const UserAgent = "aicr"

const (
	connectTimeout      = 15 * time.Second
	defaultStallTimeout = time.Minute
	defaultDeadline     = 2 * time.Minute
	maxRedirects        = 10
)

// Config says how servers are reached.
type Config struct {
	Env         Env
	InsecureTLS bool
	// StallTimeout is how long a server may stay silent.
	StallTimeout time.Duration
	// Deadline is how long a download may take, before what it has received extends that.
	Deadline time.Duration
}

// NewConfig returns the Config that the user's settings call for.
func NewConfig(access settings.Access) Config {
	return Config{
		Env:          access.Getenv,
		InsecureTLS:  access.InsecureTLS,
		StallTimeout: defaultStallTimeout,
		Deadline:     defaultDeadline,
	}
}

// Origin returns the scheme, host and port of a URL, which are the reach of a credential.
func Origin(u *url.URL) string {
	defaultPort := "443"
	if u.Scheme == "http" {
		defaultPort = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort))
}

// NewClient returns a client that asks tlsFor how to talk to each server, also after a redirect.
// tlsFor returns a new value each time.
func (c Config) NewClient(tlsFor func(*url.URL) *tls.Config) *http.Client {
	servers := &perOrigin{config: c, tlsFor: tlsFor, transports: map[string]*http.Transport{}}
	return &http.Client{
		Transport:     withRetries(stallGuard{next: servers, timeout: c.StallTimeout, deadline: c.Deadline}),
		CheckRedirect: checkRedirect,
	}
}

// perOrigin has a transport for each server, since a transport has only one TLS configuration.
type perOrigin struct {
	config Config
	tlsFor func(*url.URL) *tls.Config

	mutex      sync.Mutex
	transports map[string]*http.Transport
}

func (p *perOrigin) RoundTrip(r *http.Request) (*http.Response, error) {
	return p.transportFor(r.URL).RoundTrip(r)
}

func (p *perOrigin) transportFor(u *url.URL) *http.Transport {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	origin := Origin(u)
	if p.transports[origin] == nil {
		p.transports[origin] = p.config.newTransport(p.tlsFor(u))
	}
	return p.transports[origin]
}

func (c Config) newTransport(tlsConfig *tls.Config) *http.Transport {
	if c.InsecureTLS {
		tlsConfig.InsecureSkipVerify = true
	}
	return &http.Transport{
		Proxy:                 c.Env.proxyFor,
		DialContext:           c.dial,
		TLSClientConfig:       tlsConfig,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: c.StallTimeout,
		IdleConnTimeout:       30 * time.Second,
		// Some servers label a .tgz as gzip-encoded, and decoding it would change its digest.
		DisableCompression: true,
	}
}

func (c Config) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: connectTimeout}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return guardedConn{Conn: conn, timeout: c.StallTimeout}, nil
}

// checkRedirect keeps a login at its origin. net/http would pass it to another port, scheme or subdomain.
func checkRedirect(r *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	r.Header.Del("Referer")
	if Origin(r.URL) == Origin(via[0].URL) {
		return nil
	}
	r.Header.Del("Authorization")
	isLoginForm := r.Body != nil && r.Header.Get("Content-Type") == "application/x-www-form-urlencoded"
	if isLoginForm {
		return errors.New("the login was redirected to another host")
	}
	return nil
}
