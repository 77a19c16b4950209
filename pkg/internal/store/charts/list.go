package charts

import (
	"context"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// Versions returns all that a repository lists for the request's chart, in no order and whether they
// are versions or not. Offline, the chart folders stand for the repository.
func (c *Client) Versions(ctx context.Context, r Request) ([]string, diag.List) {
	q := newQuery(r)
	versions, err := c.list(ctx, q)
	if err == nil && len(versions) == 0 {
		err = noSuchVersion(nil)
	}
	var d diag.List
	if err != nil {
		reportFailure(r, "list the versions of "+q.name, err, &d)
		return nil, d
	}
	return versions, d
}

func (c *Client) list(ctx context.Context, q query) ([]string, error) {
	if c.access.Offline {
		return c.listInFolders(q)
	}
	if q.inRegistry() {
		repo, err := c.registryOf(q)
		if err != nil {
			return nil, err
		}
		return oci.ChartVersions(ctx, repo)
	}
	repo, err := c.openRepository(ctx, q.source, []string{q.name})
	if err != nil {
		return nil, err
	}
	return repo.index.versions(q.name), nil
}

func (c *Client) listInFolders(q query) ([]string, error) {
	local, _ := c.folders() // a request for a chart reports the folders' faults
	var versions []string
	for _, chart := range local {
		if chart.Name == q.chartName() {
			versions = append(versions, chart.Version)
		}
	}
	if len(versions) == 0 {
		return nil, transport.Errorf(diag.Unavailable, "it is in no chart folder, and --offline forbids asking").
			WithHint("put the current and the newer archives into a folder, and give --chart-dir")
	}
	return versions, nil
}
