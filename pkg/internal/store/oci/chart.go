package oci

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

const (
	// ChartLayer is the media type of a chart's archive.
	ChartLayer      = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	olderChartLayer = "application/tar+gzip"

	maxManifestSize = 4 << 20
)

// ChartTag returns the tag of a chart's version. A tag cannot hold a +, so Helm writes _.
func ChartTag(version string) string {
	return strings.ReplaceAll(version, "+", "_")
}

// ChartVersions returns the versions that a repository's tags stand for.
func ChartVersions(ctx context.Context, repo *remote.Repository) ([]string, error) {
	tags, err := registry.Tags(ctx, repo)
	if err != nil {
		return nil, err
	}
	versions := make([]string, len(tags))
	for i, tag := range tags {
		versions[i] = strings.ReplaceAll(tag, "_", "+")
	}
	return versions, nil
}

// PullChart returns the archive of the chart at a tag or a manifest's digest.
func PullChart(ctx context.Context, repo *remote.Repository, reference string) ([]byte, error) {
	return transport.RetryIfCutShort(func() ([]byte, error) {
		layer, err := findChartLayer(ctx, repo, reference)
		if err != nil {
			return nil, err
		}
		body, err := repo.Fetch(ctx, layer)
		if err != nil {
			return nil, err
		}
		return readVerified(body, layer, transport.MaxChartSize)
	})
}

func findChartLayer(ctx context.Context, repo *remote.Repository, reference string) (ocispec.Descriptor, error) {
	var none ocispec.Descriptor
	descriptor, body, err := repo.FetchReference(ctx, reference)
	if err != nil {
		return none, err
	}
	text, err := readVerified(body, descriptor, maxManifestSize)
	if err != nil {
		return none, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return none, transport.Errorf(diag.Invalid, "its manifest is damaged: %v", err)
	}
	for _, layer := range manifest.Layers {
		isChart := layer.MediaType == ChartLayer || layer.MediaType == olderChartLayer
		if isChart && digest.Valid(layer.Digest.String()) {
			return layer, nil
		}
	}
	return none, transport.Errorf(diag.Invalid, "what the registry has there is not a Helm chart")
}

// readVerified reads and closes a body, and names both digests if it is not what was promised.
func readVerified(body io.ReadCloser, promised ocispec.Descriptor, limit int64) ([]byte, error) {
	data, err := transport.ReadBody(body, promised.Size, limit)
	if err != nil {
		return nil, err
	}
	got := digest.Of(data)
	want := promised.Digest.String()
	if digest.Valid(want) && got != want {
		return nil, transport.Errorf(diag.Checksum,
			"the download has the digest %s, but the registry says %s", got, want)
	}
	return data, nil
}
