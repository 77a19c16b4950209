package charts

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"sync"

	"oras.land/oras-go/v2/registry/remote"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// openFunc returns an HTTP repository. However often it is called, it reads the index once.
type openFunc func() (*repository, error)

func (c *Client) downloadAll(ctx context.Context, jobs []*job) {
	repositories := c.prepareRepositories(ctx, jobs)
	done := 0
	parallel.Each(len(jobs), maxParallel, func(i int) {
		j := jobs[i]
		j.chart, j.err = remember(c, j.query, chartSize, func() (*Chart, error) {
			chart, err := c.download(ctx, j.query, repositories[j.query.source])
			if err == nil {
				j.cacheErr = c.toCache(j.query, chart)
			}
			return chart, err
		})
		c.progress.Lock()
		defer c.progress.Unlock()
		done++
		if c.access.Progress != nil {
			c.access.Progress(done, len(jobs), j.query.name)
		}
	})
}

// prepareRepositories returns an openFunc for each source.
func (c *Client) prepareRepositories(ctx context.Context, jobs []*job) map[string]openFunc {
	chartNames := map[string][]string{}
	for _, j := range jobs {
		chartNames[j.query.source] = append(chartNames[j.query.source], j.query.name)
	}
	repositories := map[string]openFunc{}
	for source, names := range chartNames {
		repositories[source] = sync.OnceValues(func() (*repository, error) {
			return c.openRepository(ctx, source, names)
		})
	}
	return repositories
}

func (c *Client) download(ctx context.Context, q query, open openFunc) (*Chart, error) {
	if q.manifest != "" && (!q.inRegistry() || !digest.Valid(q.manifest)) {
		return nil, transport.Errorf(diag.Invalid,
			"only a chart in an OCI registry can be named by digest, as NAME@sha256: and 64 hex digits")
	}
	if q.inRegistry() {
		return c.fromRegistry(ctx, q)
	}
	repo, err := open()
	if err != nil {
		return nil, err
	}
	return c.fromRepository(ctx, repo, q)
}

func (c *Client) fromRepository(ctx context.Context, repo *repository, q query) (*Chart, error) {
	entry, err := repo.index.find(q.name, q.version)
	if err != nil {
		return nil, err
	}
	address, err := repo.archiveURL(entry)
	if err != nil {
		return nil, err
	}
	if address.Scheme == "oci" {
		return c.followToRegistry(ctx, address, entry.Version, q)
	}
	archive, err := repo.downloadArchive(ctx, address)
	if err != nil {
		return nil, err
	}
	// A pin overrules the index.
	if q.digest == "" {
		if err := entry.checkDigest(archive); err != nil {
			return nil, err
		}
	}
	return q.accept(archive, entry.Version, "the download")
}

// followToRegistry gets a chart whose address in an index points into a registry.
func (c *Client) followToRegistry(ctx context.Context, address *url.URL, version string, q query) (*Chart, error) {
	repo, err := c.registries.Repository(address.Host + address.Path)
	if err != nil {
		return nil, err
	}
	reference := cmp.Or(repo.Reference.Reference, oci.ChartTag(version))
	return pull(ctx, repo, reference, version, q)
}

func (c *Client) fromRegistry(ctx context.Context, q query) (*Chart, error) {
	repo, err := c.registryOf(q)
	if err != nil {
		return nil, err
	}
	if q.manifest != "" {
		return pull(ctx, repo, q.manifest, q.version, q)
	}
	if isExact(q.version) {
		chart, err := pull(ctx, repo, oci.ChartTag(q.version), q.version, q)
		if err == nil || transport.ClassOf(err) != diag.NotFound {
			return chart, err
		}
		// The tag may differ by a leading v, and if not, the list of tags makes a better message.
	}
	versions, err := oci.ChartVersions(ctx, repo)
	if err != nil {
		return nil, err
	}
	version, ok := pickVersion(q.version, versions)
	if !ok {
		return nil, noSuchVersion(versions)
	}
	return pull(ctx, repo, oci.ChartTag(version), version, q)
}

func (c *Client) registryOf(q query) (*remote.Repository, error) {
	return c.registries.Repository(strings.TrimPrefix(q.source, oci.Scheme) + "/" + q.name)
}

// pull gets the chart at a tag or a digest, which should hold version.
func pull(ctx context.Context, repo *remote.Repository, reference, version string, q query) (*Chart, error) {
	archive, err := oci.PullChart(ctx, repo, reference)
	if err != nil {
		return nil, err
	}
	return q.accept(archive, version, "the download")
}
