package oci

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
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
	// maxManifests bounds the search for a chart through indexes.
	maxManifests = 32
	// maxTagPages ends a list of tags whose every page names another.
	maxTagPages = 1000
	maxTags     = 1_000_000
)

// ChartTag returns the tag of a chart's version. A tag cannot hold a +, so Helm writes _.
func ChartTag(version string) string {
	return strings.ReplaceAll(version, "+", "_")
}

// ChartVersions returns the versions that a repository's tags stand for.
func ChartVersions(ctx context.Context, repo *remote.Repository) ([]string, error) {
	var versions []string
	pages := 0
	err := repo.Tags(ctx, "", func(tags []string) error {
		pages++
		if pages > maxTagPages || len(versions) > maxTags {
			return transport.Errorf(diag.Invalid,
				"its tags are over the limit of %d pages or a million tags", maxTagPages)
		}
		for _, tag := range tags {
			versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
		}
		return nil
	})
	return versions, err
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

// manifestOrIndex has Layers if it is a manifest, and Manifests if it is an index.
type manifestOrIndex struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`
}

// findChartLayer follows an index to the first manifest that has a chart.
func findChartLayer(ctx context.Context, repo *remote.Repository, reference string) (ocispec.Descriptor, error) {
	var none ocispec.Descriptor
	references := []string{reference}
	for i := range maxManifests {
		if i == len(references) {
			break
		}
		manifest, err := fetchManifest(ctx, repo, references[i])
		if err != nil {
			return none, err
		}
		for _, layer := range manifest.Layers {
			isChart := layer.MediaType == ChartLayer || layer.MediaType == olderChartLayer
			if isChart && digest.Valid(layer.Digest.String()) {
				return layer, nil
			}
		}
		for _, listed := range manifest.Manifests {
			if digest.Valid(listed.Digest.String()) {
				references = append(references, listed.Digest.String())
			}
		}
	}
	return none, transport.Errorf(diag.Invalid, "what the registry has there is not a Helm chart")
}

// fetchManifest checks the digest: the one that it is asked for by, or else the one that the registry states.
func fetchManifest(ctx context.Context, repo *remote.Repository, reference string) (manifestOrIndex, error) {
	var manifest manifestOrIndex
	descriptor, body, err := repo.FetchReference(ctx, reference)
	if err != nil {
		return manifest, err
	}
	text, err := readVerified(body, descriptor, maxManifestSize)
	if err != nil {
		return manifest, err
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return manifest, transport.Errorf(diag.Invalid, "its manifest is damaged: %v", err)
	}
	return manifest, nil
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
