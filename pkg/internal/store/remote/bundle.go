package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/content/file"
	orasremote "oras.land/oras-go/v2/registry/remote"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	bundlearchive "github.com/aicr/aicr/pkg/internal/store/archive"
)

const bundleArtifactType = "application/vnd.aicr.bundle.v1"

// Push stores a bundle in a registry and returns its reference by digest.
func (c *Client) Push(ctx context.Context, reference string, files fileset.Set) (string, diag.List) {
	var d diag.List
	repo := c.bundleRepository(reference, &d)
	if repo == nil {
		return "", d
	}
	target := repo.Reference
	if _, err := target.Digest(); err == nil {
		d.Errorf(diag.At(reference), "a bundle is pushed to a tag, not to a digest").WithHint("use oci://REGISTRY/NAME:TAG")
		return "", d
	}
	archive, d := bundlearchive.Pack(files, reference)
	if d.HasErrors() {
		return "", d
	}
	manifest, err := pushBundle(ctx, repo, archive)
	if err != nil {
		reportTransfer(reference, "push", err, &d)
		return "", d
	}
	target.Reference = manifest.Digest.String()
	return target.String(), d
}

func pushBundle(ctx context.Context, repo *orasremote.Repository, archive []byte) (ocispec.Descriptor, error) {
	layer := content.NewDescriptorFromBytes(ocispec.MediaTypeImageLayerGzip, archive)
	// These make `oras pull` unpack the layer, modes included, straight into its output folder.
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: ".", file.AnnotationUnpack: "true"}
	if err := repo.Push(ctx, layer, bytes.NewReader(archive)); err != nil {
		return ocispec.Descriptor{}, err
	}
	manifest, err := oras.PackManifest(ctx, repo, oras.PackManifestVersion1_1, bundleArtifactType, oras.PackManifestOptions{
		Layers:              []ocispec.Descriptor{layer},
		ManifestAnnotations: map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"},
	})
	if err != nil {
		return manifest, err
	}
	return manifest, repo.Tag(ctx, manifest, repo.Reference.ReferenceOrDefault())
}

// Pull returns the bundle in a registry.
func (c *Client) Pull(ctx context.Context, reference string) (fileset.Set, diag.List) {
	var d diag.List
	repo := c.bundleRepository(reference, &d)
	if repo == nil {
		return nil, d
	}
	_, text, err := oras.FetchBytes(ctx, repo, repo.Reference.ReferenceOrDefault(), oras.DefaultFetchBytesOptions)
	if err != nil {
		reportTransfer(reference, "pull", err, &d)
		return nil, d
	}
	var manifest ocispec.Manifest
	if json.Unmarshal(text, &manifest) != nil || len(manifest.Layers) != 1 || manifest.Layers[0].Annotations[file.AnnotationUnpack] != "true" {
		d.Errorf(diag.At(reference), "this artifact is not a bundle").WithHint("name one that aicr bundle pushed")
		return nil, d
	}
	layer := manifest.Layers[0]
	if layer.Size > bundlearchive.MaxSize {
		d.Errorf(diag.At(reference), "the bundle is larger than %d MiB", bundlearchive.MaxSize>>20)
		return nil, d
	}
	archive, err := untilWhole(func() ([]byte, error) { return pullLayer(ctx, repo, layer) })
	if err != nil {
		reportTransfer(reference, "pull", err, &d)
		return nil, d
	}
	return bundlearchive.Unpack(bytes.NewReader(archive), reference)
}

func pullLayer(ctx context.Context, repo *orasremote.Repository, layer ocispec.Descriptor) ([]byte, error) {
	if err := layer.Digest.Validate(); err != nil {
		return nil, err
	}
	body, err := repo.Fetch(ctx, layer)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	verified := content.NewVerifyReader(body, layer)
	archive, err := io.ReadAll(verified)
	if err != nil {
		return nil, err
	}
	return archive, verified.Verify()
}

func (c *Client) bundleRepository(reference string, d *diag.List) *orasremote.Repository {
	bare := strings.TrimPrefix(reference, "oci://")
	if holdsLogin(bare) {
		d.Errorf(diag.Pos{}, "an oci:// reference cannot hold credentials").WithHint("log in with `docker login` or `helm registry login`")
		return nil
	}
	if c.config.Offline {
		d.Errorf(diag.At(reference), "a registry cannot be reached with --offline").WithClass(diag.Unavailable).
			WithHint("use a folder or a .tar.gz file, or leave out --offline")
		return nil
	}
	repo, err := c.repository(bare)
	if err != nil {
		d.Errorf(diag.At(reference), "%v", err).WithHint("a reference reads oci://REGISTRY/NAME:TAG, with NAME in lower case")
		return nil
	}
	return repo
}

func reportTransfer(reference, verb string, err error, d *diag.List) {
	failed := d.Errorf(diag.At(reference), "cannot %s the bundle: %s", verb, withoutSecrets(err.Error())).WithClass(classOf(err))
	failed.Hint = hintFor(err, true)
	if errors.Is(err, content.ErrMismatchedDigest) {
		failed.WithClass(diag.Checksum)
	}
}
