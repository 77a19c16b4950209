package remote

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry"
	orasremote "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/aicr/aicr/pkg/diag"
)

const (
	chartLayer      = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	olderChartLayer = "application/tar+gzip"
	maxManifestSize = 4 << 20
)

// repository returns a registry's repository, given its reference without oci://.
func (c *Client) repository(reference string) (*orasremote.Repository, error) {
	if holdsLogin(reference) {
		return nil, failf(diag.Invalid, "an OCI reference cannot hold a login; use `helm registry login`")
	}
	repo, err := orasremote.NewRepository(strings.TrimRight(reference, "/"))
	if err != nil {
		return nil, failf(diag.Invalid, "%v", err)
	}
	repo.Client = c.registries()
	repo.PlainHTTP = c.config.PlainHTTP
	return repo, nil
}

// holdsLogin tells a login, which may hold a slash, from the @ before a digest.
func holdsLogin(reference string) bool {
	before, after, found := strings.Cut(strings.TrimRight(reference, "/"), "@")
	return found && (!strings.Contains(before, "/") || strings.Contains(after, "/"))
}

// registryClient logs in to registries, and uses plain HTTP with one on loopback that answers so.
type registryClient struct {
	auth  *auth.Client
	plain sync.Map
}

func (c *Client) newRegistryClient() *registryClient {
	var transports sync.Map
	pick := func(u *url.URL) http.RoundTripper {
		transport, known := transports.Load(u.Host)
		if !known {
			transport, _ = transports.LoadOrStore(u.Host, c.newTransport(&tls.Config{RootCAs: c.registryCAs(u.Host), MinVersion: tls.VersionTLS12}))
		}
		return transport.(http.RoundTripper)
	}
	return &registryClient{auth: &auth.Client{
		Client:     c.newHTTPClient(pick),
		Header:     http.Header{"User-Agent": {userAgent}},
		Cache:      auth.NewCache(),
		Credential: c.registryLogin,
	}}
}

func (c *registryClient) Do(r *http.Request) (*http.Response, error) {
	if _, plain := c.plain.Load(r.URL.Host); !plain {
		response, err := c.auth.Do(r)
		host := r.URL.Hostname()
		if loopback := host == "localhost" || net.ParseIP(host).IsLoopback(); !loopback || !errors.Is(err, http.ErrSchemeMismatch) {
			return response, err
		}
		c.plain.Store(r.URL.Host, true)
		if r.GetBody != nil {
			r.Body, err = r.GetBody()
			if err != nil {
				return nil, err
			}
		}
	}
	// Changed in place, because oras holds an upload's Location against the scheme of its request.
	r.URL.Scheme = "http"
	return c.auth.Do(r)
}

// pullChart returns a chart's archive from a registry, and the version that it should hold.
func (c *Client) pullChart(ctx context.Context, w want) ([]byte, string, error) {
	repo, err := c.repository(strings.TrimPrefix(w.source, "oci://") + "/" + w.name)
	if err != nil {
		return nil, "", err
	}
	version := w.version
	reference := w.manifest
	if reference == "" {
		if !isExact(version) {
			version, err = pickTag(ctx, repo, w)
			if err != nil {
				return nil, "", err
			}
		}
		reference = strings.ReplaceAll(version, "+", "_")
	}
	archive, err := untilWhole(func() ([]byte, error) { return pullArchive(ctx, repo, reference) })
	if err != nil && classOf(err) == diag.NotFound && w.manifest == "" && isExact(w.version) {
		// The tag may differ by a leading v, and if not, the tags make a better message.
		version, err = pickTag(ctx, repo, w)
		if err == nil {
			archive, err = untilWhole(func() ([]byte, error) { return pullArchive(ctx, repo, strings.ReplaceAll(version, "+", "_")) })
		}
	}
	return archive, version, err
}

func pickTag(ctx context.Context, repo *orasremote.Repository, w want) (string, error) {
	versions, err := registry.Tags(ctx, repo)
	if err != nil {
		return "", err
	}
	for i, tag := range versions {
		versions[i] = strings.ReplaceAll(tag, "_", "+")
	}
	if version, ok := pickVersion(w.version, versions); ok {
		return version, nil
	}
	return "", noSuchVersion(versions)
}

func pullArchive(ctx context.Context, repo *orasremote.Repository, reference string) ([]byte, error) {
	descriptor, body, err := repo.FetchReference(ctx, reference)
	if err != nil {
		return nil, err
	}
	data, err := readBody(body, descriptor.Size, maxManifestSize, descriptor.Digest.String())
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(data, &manifest); err != nil {
		return nil, failf(diag.Invalid, "its manifest is damaged: %v", err)
	}
	for _, layer := range manifest.Layers {
		if (layer.MediaType == chartLayer || layer.MediaType == olderChartLayer) && isDigest(layer.Digest.String()) {
			body, err = repo.Fetch(ctx, layer)
			if err != nil {
				return nil, err
			}
			return readBody(body, layer.Size, maxArchiveSize, layer.Digest.String())
		}
	}
	return nil, failf(diag.Invalid, "what the registry has there is not a Helm chart")
}
