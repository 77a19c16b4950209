package charts_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

func TestDrippingDownloadMissesItsDeadline(t *testing.T) {
	source := kit.Listen(t, kit.AppRepo("", func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write([]byte("x"))
			w.(http.Flusher).Flush()
			time.Sleep(10 * time.Millisecond)
		}
	}))
	c := charts.New(settings.Access{})
	c.SetDeadline(500 * time.Millisecond)
	_, d := c.Charts(t.Context(), []charts.Request{kit.AppFrom(source)})
	kit.ExpectFailure(t, d, diag.Timeout, "deadline")
}

func TestPassCredentialsReachesTheIndexsHostsAndNoRedirect(t *testing.T) {
	archive := kit.AppArchive(t, "1.0.0", "")
	storage := kit.Listen(t, kit.ExpectingNoLogin(t, kit.Sending(archive)))
	other := kit.Listen(t, kit.BehindLogin(http.RedirectHandler(storage+"/app.tgz", http.StatusFound)))
	source := kit.Listen(t, kit.Sending([]byte("entries: {app: [{version: 1.0.0, urls: ['"+other+"/app.tgz']}]}")))
	accessWith := func(pass bool) settings.Access {
		const config = "repositories: [{url: '%s', username: me, password: secret, pass_credentials_all: %t}]"
		file := kit.PutFile(t, filepath.Join(t.TempDir(), "repositories.yaml"), fmt.Appendf(nil, config, source, pass))
		env := map[string]string{"HELM_REPOSITORY_CONFIG": file}
		return settings.Access{Getenv: func(name string) string { return env[name] }}
	}
	kit.ExpectChart(t, accessWith(true), kit.AppFrom(source), archive)
	kit.ExpectNoChart(t, accessWith(false), kit.AppFrom(source), diag.Unavailable, "--pass-credentials")
}

func TestChartIsFoundBehindAnIndex(t *testing.T) {
	access := settings.Access{PlainHTTP: true}
	host := kit.HostOf(kit.Listen(t, kit.NewRegistry().ServeHTTP))
	archive := kit.AppArchive(t, "1.0.0", "")
	kit.PublishApp(t, access, host+"/app", "inner", archive)
	repo, err := oci.New(access).Repository(host + "/app")
	if err != nil {
		t.Fatal(err)
	}
	chart, err := repo.Resolve(t.Context(), "inner")
	if err != nil {
		t.Fatal(err)
	}
	signature, err := oras.PackManifest(
		t.Context(), repo, oras.PackManifestVersion1_0, "application/example", oras.PackManifestOptions{})
	if err != nil {
		t.Fatal(err)
	}
	index, _ := json.Marshal(ocispec.Index{Manifests: []ocispec.Descriptor{signature, chart}})
	if _, err := oras.TagBytes(t.Context(), repo, ocispec.MediaTypeImageIndex, index, "1.0.0"); err != nil {
		t.Fatal(err)
	}
	kit.ExpectChart(t, access, kit.AppFrom("oci://"+host), archive)
}
