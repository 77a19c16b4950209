// Package remote gets charts and Kustomize bases from a folder, the cache or the network, and
// moves bundles to and from registries.
package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/aicr/aicr/pkg/diag"
)

// Config says where a Client looks, and how.
type Config struct {
	ChartDirs   []string
	CacheDir    string
	Offline     bool
	PlainHTTP   bool
	InsecureTLS bool
	Getenv      func(string) string
	Progress    func(done, total int, name string)
}

// Client is safe for concurrent use.
type Client struct {
	config Config
	// patience is how long a server may stay silent.
	patience   time.Duration
	folders    func() ([]localChart, diag.List)
	helmRepos  func() ([]helmRepo, error)
	registries func() *registryClient
	progress   sync.Mutex
}

// New returns a Client. It reads nothing until it is asked for something.
func New(config Config) *Client {
	if config.Getenv == nil {
		config.Getenv = func(string) string { return "" }
	}
	c := &Client{config: config, patience: time.Minute}
	c.folders = sync.OnceValues(func() ([]localChart, diag.List) { return scanFolders(config.ChartDirs) })
	c.helmRepos = sync.OnceValues(c.readHelmRepos)
	c.registries = sync.OnceValue(c.newRegistryClient)
	return c
}

// Request asks for one chart.
type Request struct {
	// Source is the repository, without the chart's name. Version may be a range.
	Source, Name, Version string
	// Digest, if set, is the only acceptable archive, as sha256:HEX.
	Digest string
	// Refresh asks the repository even if the cache knows the version.
	Refresh        bool
	Pos, DigestPos diag.Pos
}

// Chart is a chart's archive.
type Chart struct {
	Version, Digest string
	Archive         []byte
}

// failure is an error that knows its class, and perhaps its cure.
type failure struct {
	class         diag.Class
	message, hint string
}

func (f *failure) Error() string { return f.message }

func failf(class diag.Class, format string, args ...any) *failure {
	return &failure{class: class, message: fmt.Sprintf(format, args...)}
}

// classOf returns the class of a failed transfer: NotFound, Timeout or Unavailable.
func classOf(err error) diag.Class {
	known, isKnown := errors.AsType[*failure](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case isKnown && (known.class == diag.NotFound || known.class == diag.Timeout):
		return known.class
	case errors.Is(err, errdef.ErrNotFound), registryStatus(err) == http.StatusNotFound:
		return diag.NotFound
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return diag.Timeout
	}
	return diag.Unavailable
}

// hintFor returns the cure for a failed transfer, or "".
func hintFor(err error, inRegistry bool) string {
	known, isKnown := errors.AsType[*failure](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	status := registryStatus(err)
	switch {
	case isKnown:
		return known.hint
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "check the name, and log in with `helm registry login` or `docker login`"
	case inRegistry && errors.Is(err, http.ErrSchemeMismatch):
		return "add --plain-http for a registry without TLS"
	case inRegistry && untrusted:
		return "put the registry's CA in ~/.docker/certs.d/HOST/ca.crt, or add --insecure-tls"
	case untrusted:
		return "give Helm the CA with `helm repo add --ca-file`, or add --insecure-tls"
	}
	return ""
}

func registryStatus(err error) int {
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return response.StatusCode
	} else if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return http.StatusUnauthorized
	}
	return 0
}

// withoutSecrets removes the user, password and query from each URL in a text.
func withoutSecrets(text string) string {
	text = regexp.MustCompile(`://[^/\s"]*@`).ReplaceAllString(text, "://")
	return regexp.MustCompile(`(://[^\s"?]*)\?[^\s"]*[^\s":,]`).ReplaceAllString(text, "$1")
}
