package charts_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/transport"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

func TestRangesResolveAndEqualRequestsDownloadOnce(t *testing.T) {
	var published []testcluster.Chart
	for _, version := range []string{"1.2.0", "1.10.0", "1.11.0-rc.1", "2.0.0"} {
		published = append(published, testcluster.Chart{Name: "app", Version: version})
	}
	source := testcluster.ServeCharts(t, published...)
	downloads := 0
	access := settings.Access{Progress: func(int, int, string) { downloads++ }}
	c := charts.New(access)
	for wanted, want := range map[string]string{"^1": "1.10.0", "": "2.0.0", "v1.2.0": "1.2.0", "1.2": "1.2.0"} {
		r := charts.Request{Source: source + "/", Name: "app", Version: wanted}
		if got, d := c.Charts(t.Context(), []charts.Request{r, r}); d != nil || got[1].Version != want {
			t.Errorf("%q did not resolve to %s: %s", wanted, want, d)
		}
	}
	if downloads != 4 {
		t.Errorf("%d downloads, want 4", downloads)
	}
	kit.ExpectNoChart(t, access, kit.AppFrom(source), diag.NotFound, "2.0.0, 1.11.0-rc.1")
}

// claimingFile serves an archive that ends after the header of one file.
func claimingFile(t *testing.T, name string, size int64) http.HandlerFunc {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	if err := tar.NewWriter(zipped).WriteHeader(&tar.Header{Name: name, Size: size}); err != nil {
		t.Fatal(err)
	}
	if err := zipped.Close(); err != nil {
		t.Fatal(err)
	}
	return kit.AppRepo("", kit.Sending(archive.Bytes()))
}

// sendingStart sends only a few bytes of a body of some size.
func sendingStart(size int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(size))
		_, _ = io.WriteString(w, "the start")
		w.(http.Flusher).Flush()
	}
}

func TestBadDownloadsAreRefused(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	for words, test := range map[string]struct {
		server http.HandlerFunc
		class  diag.Class
	}{
		"outside":      {server: claimingFile(t, "app/../../x", 0), class: diag.Invalid},
		"usable chart": {server: claimingFile(t, "app/x", helm.MaxUnpackedSize+1), class: diag.Invalid},
		"larger than":  {server: kit.AppRepo("", sendingStart(transport.MaxChartSize+1)), class: diag.Invalid},
		"cut short":    {server: kit.AppRepo("", sendingStart(len(good))), class: diag.Unavailable},
		"app 2.0.0":    {server: kit.AppRepo("", kit.Sending(kit.AppArchive(t, "2.0.0", ""))), class: diag.Invalid},
		"index says":   {server: kit.AppRepo(strings.Repeat("a", 64), kit.Sending(good)), class: diag.Checksum},
		"`entries`":    {server: kit.Sending([]byte("<html>")), class: diag.Invalid},
	} {
		t.Run(words, func(t *testing.T) {
			kit.ExpectNoChart(t, settings.Access{}, kit.AppFrom(kit.Listen(t, test.server)), test.class, words)
		})
	}
}

func TestStalledDownloadTimesOut(t *testing.T) {
	source := kit.Listen(t, kit.AppRepo("", func(w http.ResponseWriter, r *http.Request) {
		sendingStart(999)(w, r)
		<-r.Context().Done()
	}))
	c := charts.New(settings.Access{})
	c.SetStallTimeout(500 * time.Millisecond)
	got, d := c.Charts(t.Context(), []charts.Request{kit.AppFrom(source)})
	if got[0] != nil {
		t.Error("the download gave a chart")
	}
	kit.ExpectFailure(t, d, diag.Timeout, "sent nothing")
}

func TestIndexMayBeZipped(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	source := kit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		// The archive must arrive as it is, although it has the same label.
		w.Header().Set("Content-Encoding", "gzip")
		if r.URL.Path != "/index.yaml" {
			_, _ = w.Write(good)
			return
		}
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		_, _ = io.WriteString(zipped, "entries: {app: [{version: 1.0.0, urls: [app.tgz]}]}")
	})
	kit.ExpectChart(t, settings.Access{}, kit.AppFrom(source), good)
}

func TestDownloadOutlastsBusyServerCutAndUnwritableCache(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	var calls atomic.Int32
	source := kit.Listen(t, kit.AppRepo(digest.Of(good), func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.Header().Set("Content-Length", "999")
		default:
			_, _ = w.Write(good)
		}
	}))
	access := settings.Access{CacheDir: kit.TempFile(t, "file", "")}
	if d := kit.ExpectChart(t, access, kit.AppFrom(source), good); d.Count(diag.Warning) != 1 {
		t.Errorf("want a warning about the cache, got:\n%s", d)
	}
}

func TestBigIndexIsDownloadedOnce(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	// The index comes to over 50 MiB.
	entry := "  - version: 1.0.0\n    description: " + strings.Repeat("some other chart ", 60) + "\n"
	filler := strings.Repeat(entry, 50)
	var reads atomic.Int32
	source := kit.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/index.yaml" {
			_, _ = w.Write(good)
			return
		}
		reads.Add(1)
		_, _ = io.WriteString(w, "entries:\n")
		for i := range 1100 {
			_, _ = fmt.Fprintf(w, "  other%d:\n%s", i, filler)
		}
		_, _ = io.WriteString(w, "  app:\n  - {version: 1.0.0, urls: [app.tgz]}\n")
	})
	requests := []charts.Request{kit.AppFrom(source), {Source: source, Name: "app"}}
	_, d := charts.New(settings.Access{}).Charts(t.Context(), requests)
	if d != nil || reads.Load() != 1 {
		t.Errorf("the index was read %d times:\n%s", reads.Load(), d)
	}
}

func TestChartsFromRegistryWithLogin(t *testing.T) {
	host := kit.HostOf(kit.Listen(t, kit.BehindLogin(kit.NewRegistry())))
	config := kit.TempFile(t, "config.json", fmt.Sprintf(`{"auths":{%q:{"username":"me","password":"secret"}}}`, host))
	access := kit.WithEnv("DOCKER_CONFIG", filepath.Dir(config))
	source := "oci://" + host + "/charts/"
	request := func(name, version string) charts.Request {
		return charts.Request{Source: source, Name: name, Version: version}
	}
	first := kit.AppArchive(t, "1.0.0", "")
	build := kit.AppArchive(t, "1.2.0+b7", "")
	manifest := kit.PublishApp(t, access, host+"/charts/app", "1.0.0", first)
	kit.PublishApp(t, access, host+"/charts/app", "1.2.0_b7", build)

	for version, archive := range map[string][]byte{"1.0.0": first, "v1.0.0": first, "1.2.0+b7": build, "^1": build} {
		kit.ExpectChart(t, kit.WithEnv("HELM_REGISTRY_CONFIG", config), request("app", version), archive)
	}
	kit.ExpectChart(t, access, request("app@"+manifest, ""), first)
	kit.ExpectNoChart(t, access, request("app@"+manifest, "2.0.0"), diag.Invalid, "app 1.0.0")
	kit.ExpectNoChart(t, access, request("app", "1.2.0+b8"), diag.NotFound, "1.2.0+b7")
	kit.ExpectNoChart(t, settings.Access{}, kit.AppFrom(source), diag.Unavailable, "helm registry login")

	kit.PublishApp(t, access, host+"/charts/app", "1.0.0", kit.AppArchive(t, "1.0.0", "republished"))
	pinned := kit.AppFrom(source)
	pinned.Digest = digest.Of(first)
	kit.ExpectNoChart(t, access, pinned, diag.Checksum, digest.Of(first))
}
