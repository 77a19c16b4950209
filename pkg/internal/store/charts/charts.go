// Package charts gets the archives of Helm charts. It looks in the user's chart folders, then in the
// cache, and then downloads from an HTTP repository or an OCI registry.
package charts

import (
	"context"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/cache"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// maxParallel is how many charts are read or downloaded at a time.
const maxParallel = 8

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
	Deprecated      bool
}

// Client is safe for concurrent use.
type Client struct {
	access     settings.Access
	cache      cache.Dir
	network    transport.Config
	registries *oci.Client
	// folders scans the chart folders on its first call.
	folders func() ([]localChart, diag.List)
	// progress lets only one download at a time call access.Progress.
	progress sync.Mutex
	// parsing lets only one index at a time take its memory.
	parsing sync.Mutex
	// memory is nil unless the client is to ask for each thing once.
	memory *memo.Cache
}

// New returns a Client. It reads nothing until it is asked for something.
func New(access settings.Access) *Client {
	return &Client{
		access:     access,
		cache:      cache.Dir(access.CacheDir),
		network:    transport.NewConfig(access),
		registries: oci.New(access),
		folders:    sync.OnceValues(func() ([]localChart, diag.List) { return scanFolders(access.ChartDirs) }),
	}
}

// Charts returns one result for each request, which is nil where it failed.
func (c *Client) Charts(ctx context.Context, requests []Request) ([]*Chart, diag.List) {
	b := c.findLocally(requests, c.access.Offline)
	if !c.access.Offline {
		c.downloadAll(ctx, b.missing)
		return b.results(c.access.CacheDir)
	}
	for _, j := range b.missing {
		j.err = transport.Errorf(diag.Unavailable,
			"it is in no chart folder and not in the cache, and --offline forbids a download").
			WithHint("run `aicr lock` with a network to fill the cache, or give --chart-dir")
	}
	return b.results(c.access.CacheDir)
}

// AtHand is Charts without the network, and without an error for what is missing.
func (c *Client) AtHand(requests []Request) ([]*Chart, diag.List) {
	return c.findLocally(requests, true).results(c.access.CacheDir)
}

// findLocally looks in the chart folders and the cache. offline says that no download will follow.
func (c *Client) findLocally(requests []Request, offline bool) *batch {
	b := newBatch(requests)
	local, d := c.folders()
	b.diagnostics.Add(d)
	if d.HasErrors() {
		return b
	}
	parallel.Each(len(b.jobs), maxParallel, func(i int) {
		j := b.jobs[i]
		j.chart, j.err = remember(c, localKey{query: j.query, offline: offline}, chartSize, func() (*Chart, error) {
			return c.fromDisk(local, j.query, offline)
		})
	})
	for _, j := range b.jobs {
		if j.isMissing() {
			b.missing = append(b.missing, j)
		}
	}
	return b
}

// fromDisk returns nil and no error if neither a folder nor the cache has the chart.
func (c *Client) fromDisk(local []localChart, q query, offline bool) (*Chart, error) {
	chart, err := fromFolders(local, q)
	if chart != nil || err != nil {
		return chart, err
	}
	return c.fromCache(q, offline)
}

// fromCache returns nil and no error if the cache does not have the chart.
func (c *Client) fromCache(q query, offline bool) (*Chart, error) {
	lastSeen := c.cache.ChartDigest(q.cacheKey(q.version))
	wanted := q.digest
	if wanted == "" && (offline || !q.refresh) {
		wanted = lastSeen
	}
	if archive := c.cache.Chart(wanted); archive != nil {
		chart, err := q.accept(archive, q.version, "the cached archive")
		if err != nil && !offline {
			return nil, nil // a download may replace it, or else fails in the same way
		}
		return chart, err
	}
	if offline && lastSeen != "" && lastSeen != wanted {
		return nil, &pinError{place: "the cached archive", digest: lastSeen}
	}
	return nil, nil
}

// toCache files a download under its version, and under another spelling that it was asked for by.
func (c *Client) toCache(q query, chart *Chart) error {
	keys := []cache.ChartKey{q.cacheKey(chart.Version)}
	if isExact(q.version) && q.version != chart.Version {
		keys = append(keys, q.cacheKey(q.version))
	}
	return c.cache.PutChart(chart.Archive, keys...)
}
