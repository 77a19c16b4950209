package remote

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"

	"github.com/aicr/aicr/pkg/diag"
)

func newRegistry() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }

func publishApp(t *testing.T, c *Client, reference, tag string, archive []byte) (manifestDigest string) {
	t.Helper()
	repo, err := c.repository(reference)
	if err != nil {
		t.Fatal(err)
	}
	layer, err := oras.PushBytes(t.Context(), repo, chartLayer, archive)
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := oras.PackManifest(t.Context(), repo, oras.PackManifestVersion1_0, "application/vnd.cncf.helm.config.v1+json",
		oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}})
	if err != nil {
		t.Fatal(err)
	}
	if err := repo.Tag(t.Context(), manifest, tag); err != nil {
		t.Fatal(err)
	}
	return manifest.Digest.String()
}

func TestChartsFromRegistryWithLogin(t *testing.T) {
	host := hostOf(listen(t, behindLogin(newRegistry())))
	config := putFile(t, filepath.Join(t.TempDir(), "config.json"), fmt.Appendf(nil, `{"auths":{%q:{"username":"me","password":"secret"}}}`, host))
	c := clientWithEnv("DOCKER_CONFIG", filepath.Dir(config))
	source := "oci://" + host + "/charts/"
	first := appArchive(t, "1.0.0", "")
	build := appArchive(t, "1.2.0+b7", "")
	manifest := publishApp(t, c, host+"/charts/app", "1.0.0", first)
	publishApp(t, c, host+"/charts/app", "1.2.0_b7", build)

	for version, archive := range map[string][]byte{"1.0.0": first, "v1.0.0": first, "1.2.0+b7": build, "^1": build} {
		expectChart(t, clientWithEnv("HELM_REGISTRY_CONFIG", config), Request{Source: source, Name: "app", Version: version}, archive)
	}
	expectChart(t, c, Request{Source: source, Name: "app@" + manifest}, first)
	expectNoChart(t, c, Request{Source: source, Name: "app@" + manifest, Version: "2.0.0"}, diag.Invalid, "app 1.0.0")
	expectNoChart(t, c, Request{Source: source, Name: "app", Version: "1.2.0+b8"}, diag.NotFound, "1.2.0+b7")
	expectNoChart(t, New(Config{}), appFrom(source), diag.Unavailable, "helm registry login")

	publishApp(t, c, host+"/charts/app", "1.0.0", appArchive(t, "1.0.0", "republished"))
	expectNoChart(t, c, Request{Source: source, Name: "app", Version: "1.0.0", Digest: digestOf(first)}, diag.Checksum, digestOf(first))
}
