package teststore

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// AppArchive returns the chart app. Archives with different notes have different digests.
func AppArchive(t *testing.T, version, note string) []byte {
	t.Helper()
	return testcluster.Chart{Name: "app", Version: version, Files: testcluster.Files{"README.md": note}}.Archive(t)
}

// AppRepo lists app 1.0.0 at a relative URL, and leaves the archive to a handler.
func AppRepo(digest string, archive http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/index.yaml" {
			archive(w, r)
			return
		}
		const index = "entries:\n  app:\n  - version: 1.0.0\n    digest: %q\n    urls: [files/app.tgz]\n"
		_, _ = fmt.Fprintf(w, index, digest)
	}
}

// PublishApp pushes a chart as Helm does, and returns its manifest's digest.
func PublishApp(t *testing.T, access settings.Access, reference, tag string, archive []byte) string {
	t.Helper()
	repo, err := oci.New(access).Repository(reference)
	if err != nil {
		t.Fatal(err)
	}
	layer, err := oras.PushBytes(t.Context(), repo, oci.ChartLayer, archive)
	if err != nil {
		t.Fatal(err)
	}
	const configType = "application/vnd.cncf.helm.config.v1+json"
	options := oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}}
	manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_0, configType, options)
	if err != nil {
		t.Fatal(err)
	}
	if err := repo.Tag(t.Context(), manifest, tag); err != nil {
		t.Fatal(err)
	}
	return manifest.Digest.String()
}

// AppFrom asks for app 1.0.0.
func AppFrom(source string) charts.Request {
	return charts.Request{Source: source, Name: "app", Version: "1.0.0"}
}

// ExpectChart fails the test unless the request gives the archive. It returns the warnings.
func ExpectChart(t *testing.T, access settings.Access, r charts.Request, archive []byte) diag.List {
	t.Helper()
	got, d := charts.New(access).Charts(t.Context(), []charts.Request{r})
	if d.HasErrors() || !bytes.Equal(got[0].Archive, archive) || got[0].Digest != digest.Of(archive) {
		t.Fatalf("%+v did not give the expected archive:\n%s", r, d)
	}
	return d
}

// ExpectNoChart is ExpectFailure for a request.
func ExpectNoChart(
	t *testing.T, access settings.Access, r charts.Request, class diag.Class, words ...string,
) string {
	t.Helper()
	got, d := charts.New(access).Charts(t.Context(), []charts.Request{r})
	if got[0] != nil {
		t.Fatalf("%+v gave a chart", r)
	}
	return ExpectFailure(t, d, class, words...)
}
