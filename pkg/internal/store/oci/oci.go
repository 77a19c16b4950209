// Package oci pulls charts from OCI registries, and moves bundles to and from them.
package oci

import (
	"net/http"
	"strings"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// Scheme starts a reference to a registry.
const Scheme = "oci://"

// Client talks to registries, and remembers their tokens. It is safe for concurrent use.
type Client struct {
	access settings.Access
	http   *loopbackClient
}

// New returns a Client. It reads nothing until it is asked for something.
func New(access settings.Access) *Client {
	config := transport.NewConfig(access)
	withLogins := &auth.Client{
		Client:     config.NewClient(config.Env.RegistryTLS),
		Header:     http.Header{"User-Agent": {transport.UserAgent}},
		Cache:      auth.NewCache(),
		Credential: config.Env.RegistryLogin,
	}
	return &Client{access: access, http: &loopbackClient{next: withLogins}}
}

// Repository returns a registry's repository, given its reference without oci://.
func (c *Client) Repository(reference string) (*remote.Repository, error) {
	if holdsLogin(reference) {
		return nil, transport.Errorf(diag.Invalid, "an OCI reference cannot hold a login; use `helm registry login`")
	}
	repo, err := remote.NewRepository(strings.TrimRight(reference, "/"))
	if err != nil {
		return nil, transport.Errorf(diag.Invalid, "%v", err)
	}
	repo.Client = c.http
	repo.PlainHTTP = c.access.PlainHTTP
	return repo, nil
}

// holdsLogin tells a login, which may hold a slash, from the @ before a digest.
func holdsLogin(reference string) bool {
	before, after, found := strings.Cut(strings.TrimRight(reference, "/"), "@")
	isDigest := strings.Contains(before, "/") && !strings.Contains(after, "/")
	return found && !isDigest
}
