package charts

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// maxIndexSize is low because parsing takes about twenty times as much memory.
const maxIndexSize = 100 << 20

// repository is an HTTP chart repository whose index has been read.
type repository struct {
	// base ends in a slash, and has no login.
	base  *url.URL
	login *url.Userinfo
	// passLogin sends the login to every address in the index.
	passLogin bool
	client    *http.Client
	index     index
}

// openRepository reads what a repository's index says of the named charts.
func (c *Client) openRepository(ctx context.Context, source string, names []string) (*repository, error) {
	repo, err := newRepository(c.network, source)
	if err != nil {
		return nil, err
	}
	address := repo.base.JoinPath("index.yaml")
	text, err := remember(c, indexKey{source: source}, textSize, func() ([]byte, error) {
		return transport.RetryIfCutShort(func() ([]byte, error) { return repo.downloadIndex(ctx, address) })
	})
	if err != nil {
		return nil, err
	}
	c.parsing.Lock()
	defer c.parsing.Unlock()
	key := entriesKey{source: source, names: strings.Join(names, " ")}
	repo.index, err = remember(c, key, indexSize, func() (index, error) { return parseIndex(text, names) })
	if err != nil {
		return nil, notAnIndex(address, err)
	}
	return repo, nil
}

func notAnIndex(address *url.URL, err error) error {
	return transport.Errorf(diag.Invalid, "%s is not a chart repository's index: %v", address, err)
}

func newRepository(network transport.Config, source string) (*repository, error) {
	address, err := url.Parse(source)
	if err != nil || !isHTTP(address) {
		return nil, transport.Errorf(diag.Invalid, "a chart repository is an http://, https:// or oci:// URL")
	}
	stored, err := network.Env.HelmRepo(address)
	if err != nil {
		return nil, err
	}
	ownTLS, err := stored.TLSConfig()
	if err != nil {
		return nil, err
	}
	repo := &repository{base: address.JoinPath("/"), login: cmp.Or(address.User, stored.Login())}
	repo.base.User = nil
	repo.passLogin = stored.PassCredentials
	repo.client = network.NewClient(func(server *url.URL) *tls.Config {
		config := ownTLS.Clone()
		// The repository's own exemption and client certificate are not for another host.
		if !repo.isOwn(server) {
			config.Certificates = nil
			config.InsecureSkipVerify = false
		}
		return config
	})
	return repo, nil
}

func isHTTP(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// isOwn reports whether an address is on the repository's own server.
func (r *repository) isOwn(address *url.URL) bool {
	return transport.Origin(address) == transport.Origin(r.base)
}

// archiveURL returns the first usable address of an entry. On the own server it inherits the source's query.
func (r *repository) archiveURL(entry indexEntry) (*url.URL, error) {
	for _, text := range entry.URLs {
		address, err := r.base.Parse(text)
		if err != nil {
			continue
		}
		if address.RawQuery == "" && r.isOwn(address) {
			address.RawQuery = r.base.RawQuery
		}
		return address, nil
	}
	return nil, transport.Errorf(diag.Invalid, "the repository's index gives no URL for it")
}

func (r *repository) downloadArchive(ctx context.Context, address *url.URL) ([]byte, error) {
	return transport.RetryIfCutShort(func() ([]byte, error) {
		response, err := r.get(ctx, address, "identity") //nolint:bodyclose // ReadBody closes it
		if err != nil {
			return nil, err
		}
		return transport.ReadBody(response.Body, response.ContentLength, transport.MaxChartSize)
	})
}

func (r *repository) downloadIndex(ctx context.Context, address *url.URL) ([]byte, error) {
	response, err := r.get(ctx, address, "gzip")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// It is unzipped only afterwards, to tell a broken transfer from a broken index.
	text, err := io.ReadAll(io.LimitReader(response.Body, maxIndexSize))
	if err != nil {
		return nil, err
	}
	if response.Header.Get("Content-Encoding") == "gzip" && len(text) < maxIndexSize {
		unzipped, err := gzip.NewReader(bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
		text, err = io.ReadAll(io.LimitReader(unzipped, maxIndexSize))
		if err != nil {
			return nil, notAnIndex(address, err)
		}
	}
	if int64(len(text)) == maxIndexSize {
		return nil, transport.Errorf(diag.Invalid, "%s is over the limit of %d MiB", address, maxIndexSize>>20)
	}
	return text, nil
}

// get returns a response only if its status is 200.
func (r *repository) get(ctx context.Context, address *url.URL, encoding string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", transport.UserAgent)
	request.Header.Set("Accept-Encoding", encoding)
	if r.login != nil && (r.passLogin || r.isOwn(address)) {
		password, _ := r.login.Password()
		request.SetBasicAuth(r.login.Username(), password)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, statusError(response)
	}
	return response, nil
}

func statusError(response *http.Response) error {
	status := response.StatusCode
	err := transport.Errorf(diag.Unavailable,
		"%s answered %d %s", response.Request.URL, status, http.StatusText(status))
	switch status {
	case http.StatusNotFound, http.StatusGone:
		err.Class = diag.NotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		err.Hint = "give Helm the login with `helm repo add --username`; " +
			"it is sent only to the repository's own host, unless you add --pass-credentials"
	}
	return err
}
