package remote

import (
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

const maxArchiveSize = 128 << 20

// chartRepo is an HTTP chart repository whose index has been read.
type chartRepo struct {
	base   *url.URL
	login  *url.Userinfo
	client *http.Client
	index  index
}

func (c *Client) openRepo(ctx context.Context, source string, names map[string]bool) (*chartRepo, error) {
	base, err := url.Parse(source)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, failf(diag.Invalid, "a chart repository is an http://, https:// or oci:// URL")
	}
	known, err := c.helmRepos()
	if err != nil {
		return nil, err
	}
	settings := settingsFor(base, known)
	config, err := settings.tlsConfig()
	if err != nil {
		return nil, err
	}
	// The repository's own exemption and client certificate are not for another host.
	foreign := config.Clone()
	foreign.Certificates = nil
	foreign.InsecureSkipVerify = false
	own := c.newTransport(config)
	other := c.newTransport(foreign)
	repo := &chartRepo{base: base.JoinPath("/"), login: cmp.Or(base.User, settings.login())}
	repo.base.User = nil
	repo.client = c.newHTTPClient(func(u *url.URL) http.RoundTripper {
		if origin(u) == origin(base) {
			return own
		}
		return other
	})
	repo.index, err = untilWhole(func() (index, error) { return repo.readIndex(ctx, names) })
	return repo, err
}

// settingsFor returns the entry of the same origin whose path is the longest start of the URL's.
func settingsFor(base *url.URL, known []helmRepo) (best helmRepo) {
	longest := 0
	for _, repo := range known {
		u, err := url.Parse(repo.URL)
		if err != nil || origin(u) != origin(base) {
			continue
		}
		if path := strings.TrimRight(u.Path, "/") + "/"; len(path) > longest && strings.HasPrefix(base.Path+"/", path) {
			best = repo
			longest = len(path)
		}
	}
	return best
}

func (r *chartRepo) get(ctx context.Context, u *url.URL, encoding string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"User-Agent": {userAgent}, "Accept-Encoding": {encoding}}
	if r.login != nil && origin(u) == origin(r.base) {
		password, _ := r.login.Password()
		request.SetBasicAuth(r.login.Username(), password)
	}
	response, err := r.client.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	_ = response.Body.Close()
	refusal := failf(diag.Unavailable, "%s answered %d %s", response.Request.URL, response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		refusal.class = diag.NotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		refusal.hint = "give Helm the login with `helm repo add --username`; it is sent only to the repository's own host"
	}
	return nil, refusal
}

// errorKeeper remembers why reading failed, which tells a broken transfer from a broken index.
type errorKeeper struct {
	io.Reader
	err error
}

func (k *errorKeeper) Read(p []byte) (n int, err error) {
	if k.err != nil {
		return 0, k.err
	}
	n, err = k.Reader.Read(p)
	if err != io.EOF {
		k.err = err
	}
	return n, err
}

func (r *chartRepo) readIndex(ctx context.Context, names map[string]bool) (index, error) {
	u := r.base.JoinPath("index.yaml")
	response, err := r.get(ctx, u, "gzip")
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body := &errorKeeper{Reader: response.Body}
	text := &io.LimitedReader{R: body, N: maxIndexSize}
	if response.Header.Get("Content-Encoding") == "gzip" {
		text.R, err = gzip.NewReader(body)
		if err != nil {
			return nil, cmp.Or(body.err, err)
		}
	}
	found, err := readIndex(text, names)
	switch {
	case body.err != nil:
		return nil, body.err
	case text.N == 0:
		return nil, failf(diag.Invalid, "%s is larger than %d GiB", u, maxIndexSize>>30)
	case err != nil:
		return nil, failf(diag.Invalid, "%s is not a chart repository's index: %v", u, err)
	}
	return found, nil
}

// locate returns the index's entry for a chart, and the address of its archive.
func (r *chartRepo) locate(w want) (indexEntry, *url.URL, error) {
	entries := r.index[w.name]
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	version, ok := pickVersion(w.version, versions)
	if !ok {
		return indexEntry{}, nil, noSuchVersion(versions)
	}
	entry := entries[slices.Index(versions, version)]
	for _, address := range entry.URLs {
		if u, err := r.base.Parse(address); err == nil {
			if u.RawQuery == "" && origin(u) == origin(r.base) {
				u.RawQuery = r.base.RawQuery
			}
			return entry, u, nil
		}
	}
	return entry, nil, failf(diag.Invalid, "the repository's index gives no URL for it")
}

// downloadChart returns a chart from an HTTP repository.
func (c *Client) downloadChart(ctx context.Context, r *chartRepo, w want) (*Chart, error) {
	entry, u, err := r.locate(w)
	if err != nil {
		return nil, err
	}
	archive, err := untilWhole(func() ([]byte, error) {
		// An index may point into a registry.
		if u.Scheme == "oci" {
			repo, err := c.repository(u.Host + u.Path)
			if err != nil {
				return nil, err
			}
			return pullArchive(ctx, repo, cmp.Or(repo.Reference.Reference, strings.ReplaceAll(entry.Version, "+", "_")))
		}
		response, err := r.get(ctx, u, "identity") //nolint:bodyclose // closed below, through a wrapper
		if err != nil {
			return nil, err
		}
		return readBody(response.Body, response.ContentLength, maxArchiveSize, "")
	})
	if err != nil {
		return nil, err
	}
	listed := digestPrefix + strings.TrimPrefix(strings.ToLower(entry.Digest), digestPrefix)
	if got := digestOf(archive); w.digest == "" && u.Scheme != "oci" && isDigest(listed) && got != listed {
		return nil, failf(diag.Checksum, "the download has the digest %s, but the repository's index says %s", got, listed)
	}
	return w.accept(archive, entry.Version, "the download")
}

// readBody reads and closes a body of a claimed size, and checks its digest if one is given.
func readBody(body io.ReadCloser, size, limit int64, digest string) ([]byte, error) {
	defer func() { _ = body.Close() }()
	tooLarge := failf(diag.Invalid, "it is larger than %d MiB", limit>>20)
	if size > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	switch {
	case err != nil:
		return nil, err
	case int64(len(data)) > limit:
		return nil, tooLarge
	case isDigest(digest) && digestOf(data) != digest:
		return nil, failf(diag.Checksum, "the download has the digest %s, but the registry says %s", digestOf(data), digest)
	}
	return data, nil
}
