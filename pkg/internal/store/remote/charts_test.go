package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func appArchive(t *testing.T, version, note string) []byte {
	t.Helper()
	return testcluster.Chart{Name: "app", Version: version, Files: testcluster.Files{"README.md": note}}.Archive(t)
}

func putFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := replaceFile(path, data); err != nil {
		t.Fatal(err)
	}
	return path
}

func listen(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// appRepo lists app 1.0.0 at a relative URL, and leaves the archive to a handler.
func appRepo(digest string, archive http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/index.yaml" {
			archive(w, r)
			return
		}
		_, _ = fmt.Fprintf(w, "entries:\n  app:\n  - version: 1.0.0\n    digest: %q\n    urls: [files/app.tgz]\n", digest)
	}
}

func sending(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func appFrom(source string) Request { return Request{Source: source, Name: "app", Version: "1.0.0"} }

func expectChart(t *testing.T, c *Client, r Request, archive []byte) diag.List {
	t.Helper()
	got, d := c.Charts(t.Context(), []Request{r})
	if d.HasErrors() || !bytes.Equal(got[0].Archive, archive) || got[0].Digest != digestOf(archive) {
		t.Fatalf("%+v did not give the expected archive:\n%s", r, d)
	}
	return d
}

func expectNoChart(t *testing.T, c *Client, r Request, class diag.Class, words ...string) string {
	t.Helper()
	got, d := c.Charts(t.Context(), []Request{r})
	if got[0] != nil {
		t.Fatalf("%+v gave a chart", r)
	}
	return expectFailure(t, d, class, words...)
}

func expectFailure(t *testing.T, d diag.List, class diag.Class, words ...string) string {
	t.Helper()
	if len(d) != 1 || d[0].Class != class {
		t.Fatalf("want one error of class %d, got:\n%s", class, d)
	}
	for _, word := range words {
		if !strings.Contains(d.String(), word) {
			t.Errorf("%q is not in:\n%s", word, d)
		}
	}
	return d.String()
}

func TestRangesResolveAndEqualRequestsDownloadOnce(t *testing.T) {
	var published []testcluster.Chart
	for _, version := range []string{"1.2.0", "1.10.0", "1.11.0-rc.1", "2.0.0"} {
		published = append(published, testcluster.Chart{Name: "app", Version: version})
	}
	source := testcluster.ServeCharts(t, published...)
	downloads := 0
	c := New(Config{Progress: func(int, int, string) { downloads++ }})
	for _, pair := range [][2]string{{"^1", "1.10.0"}, {"", "2.0.0"}, {"v1.2.0", "1.2.0"}, {"1.2", "1.2.0"}} {
		r := Request{Source: source + "/", Name: "app", Version: pair[0]}
		if got, d := c.Charts(t.Context(), []Request{r, r}); d != nil || got[1].Version != pair[1] {
			t.Errorf("%q did not resolve to %s: %s", pair[0], pair[1], d)
		}
	}
	if downloads != 4 {
		t.Errorf("%d downloads, want 4", downloads)
	}
	expectNoChart(t, c, appFrom(source), diag.NotFound, "2.0.0, 1.11.0-rc.1")
}

func TestRepublishedChartBreaksItsPinEverywhere(t *testing.T) {
	old := appArchive(t, "1.0.0", "old")
	fresh := appArchive(t, "1.0.0", "new")
	var served atomic.Value
	served.Store(old)
	r := appFrom(listen(t, appRepo("", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(served.Load().([]byte)) })))
	cache := t.TempDir()
	folder := t.TempDir()
	c := New(Config{CacheDir: cache})
	expectChart(t, c, r, old)
	served.Store(fresh)
	expectChart(t, c, r, old)
	r.Refresh = true
	expectChart(t, c, r, fresh)

	r.Digest = digestOf(old)
	r.DigestPos = diag.At("aicr.lock")
	expectChart(t, c, r, old)
	putFile(t, chartCache(cache).path("sha256", r.Digest), []byte("damaged"))
	putFile(t, filepath.Join(folder, "any-name"), fresh)
	for _, config := range []Config{{CacheDir: cache}, {CacheDir: cache, Offline: true}, {ChartDirs: []string{folder}}} {
		expectNoChart(t, New(config), r, diag.Checksum, digestOf(old), digestOf(fresh), "aicr.lock")
	}
	served.Store(old)
	expectChart(t, c, r, old)
	expectChart(t, New(Config{CacheDir: cache, Offline: true}), r, old)
}

func TestRepositoriesThatDifferByQueryShareNoCacheEntry(t *testing.T) {
	archives := map[string][]byte{"team=a": appArchive(t, "1.0.0", "a"), "team=b": appArchive(t, "1.0.0", "b")}
	source := listen(t, appRepo("", func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(archives[r.URL.RawQuery]) }))
	c := New(Config{CacheDir: t.TempDir()})
	for query, archive := range archives {
		expectChart(t, c, appFrom(source+"?"+query), archive)
	}
}

func TestChartFoldersAndOffline(t *testing.T) {
	a := appArchive(t, "v1.0.0", "a")
	b := appArchive(t, "v1.0.0", "b")
	folder := t.TempDir()
	config := Config{ChartDirs: []string{folder}, Offline: true}
	r := appFrom(listen(t, http.NotFound))
	other := Request{Source: r.Source, Name: "other"}
	if _, d := New(config).Charts(t.Context(), []Request{r, other}); len(d) != 2 || d[1].Class != diag.Unavailable {
		t.Errorf("want both charts listed, got:\n%s", d)
	}
	putFile(t, filepath.Join(folder, "a.tgz"), a)
	if got, d := New(config).AtHand([]Request{r, other}); d != nil || got[0] == nil || got[1] != nil {
		t.Errorf("AtHand = %v, %s", got, d)
	}
	putFile(t, filepath.Join(folder, "b.tgz"), b)
	expectNoChart(t, New(config), r, diag.Invalid, "a.tgz", "b.tgz")
	r.Digest = digestOf(b)
	expectChart(t, New(config), r, b)
	expectNoChart(t, New(Config{ChartDirs: []string{filepath.Join(folder, "none")}}), r, diag.NotFound, "none")
}

func TestBadDownloadsAreRefused(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	claiming := func(name string, size int64) http.HandlerFunc {
		var out bytes.Buffer
		zipped := gzip.NewWriter(&out)
		if err := tar.NewWriter(zipped).WriteHeader(&tar.Header{Name: name, Size: size}); err != nil || zipped.Close() != nil {
			t.Fatal(err)
		}
		return appRepo("", sending(out.Bytes()))
	}
	short := func(size int, then func(*http.Request)) http.HandlerFunc {
		return appRepo("", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(size))
			_, _ = w.Write(good[:9])
			w.(http.Flusher).Flush()
			then(r)
		})
	}
	for words, test := range map[string]struct {
		server http.HandlerFunc
		class  diag.Class
	}{
		"outside":      {claiming("app/../../x", 0), diag.Invalid},
		"usable chart": {claiming("app/x", helm.MaxUnpackedSize+1), diag.Invalid},
		"larger than":  {short(maxArchiveSize+1, func(*http.Request) {}), diag.Invalid},
		"cut short":    {short(len(good), func(*http.Request) {}), diag.Unavailable},
		"sent nothing": {short(len(good), func(r *http.Request) { <-r.Context().Done() }), diag.Timeout},
		"app 2.0.0":    {appRepo("", sending(appArchive(t, "2.0.0", ""))), diag.Invalid},
		"index says":   {appRepo(strings.Repeat("a", 64), sending(good)), diag.Checksum},
		"`entries`":    {sending([]byte("<html>")), diag.Invalid},
	} {
		t.Run(words, func(t *testing.T) {
			c := New(Config{})
			if test.class == diag.Timeout {
				c.patience = 500 * time.Millisecond
			}
			expectNoChart(t, c, appFrom(listen(t, test.server)), test.class, words)
		})
	}
}

func TestDownloadOutlastsBusyServerCutAndUnwritableCache(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	var calls atomic.Int32
	source := listen(t, appRepo(digestOf(good), func(w http.ResponseWriter, _ *http.Request) {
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
	c := New(Config{CacheDir: putFile(t, filepath.Join(t.TempDir(), "file"), nil)})
	if d := expectChart(t, c, appFrom(source), good); d.Count(diag.Warning) != 1 {
		t.Errorf("want a warning about the cache, got:\n%s", d)
	}
	for after, again := range map[string]bool{"7": true, "3600": false} {
		busy := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {after}}}
		if pause, got := pauseAfter(busy, nil, 1); got != again || fmt.Sprint(pause.Seconds()) != after {
			t.Errorf("Retry-After %s gives %s, %t", after, pause, got)
		}
	}
}

func TestProcessesShareACache(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	if source := os.Getenv("SHARED_SOURCE"); source != "" {
		r := appFrom(source)
		cache := os.Getenv("SHARED_CACHE")
		r.Refresh = true
		for range 20 {
			if d := expectChart(t, New(Config{CacheDir: cache}), r, good); d != nil {
				t.Fatal(d)
			}
			expectChart(t, New(Config{CacheDir: cache, Offline: true}), r, good)
		}
		return
	}
	source := listen(t, appRepo("", sending(good)))
	cache := t.TempDir()
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), "SHARED_SOURCE="+source, "SHARED_CACHE="+cache)
			if out, err := child.CombinedOutput(); err != nil {
				t.Errorf("%v:\n%s", err, out)
			}
		})
	}
	group.Wait()
	expectChart(t, New(Config{CacheDir: cache, Offline: true}), appFrom(source), good)
}

func TestBigIndexIsDownloadedOnce(t *testing.T) {
	good := appArchive(t, "1.0.0", "")
	filler := strings.Repeat("  - version: 1.0.0\n    description: some other chart\n", 1000)
	var reads atomic.Int32
	source := listen(t, func(w http.ResponseWriter, r *http.Request) {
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
	if _, d := New(Config{}).Charts(t.Context(), []Request{appFrom(source), {Source: source, Name: "app"}}); d != nil || reads.Load() != 1 {
		t.Errorf("the index was read %d times:\n%s", reads.Load(), d)
	}
}
