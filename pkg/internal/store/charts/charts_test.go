package charts_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

func TestRepublishedChartBreaksItsPinEverywhere(t *testing.T) {
	old := kit.AppArchive(t, "1.0.0", "old")
	fresh := kit.AppArchive(t, "1.0.0", "new")
	var served atomic.Value
	served.Store(old)
	serve := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(served.Load().([]byte)) }
	r := kit.AppFrom(kit.Listen(t, kit.AppRepo("", serve)))
	cache := t.TempDir()
	folder := t.TempDir()
	access := settings.Access{CacheDir: cache}
	kit.ExpectChart(t, access, r, old)
	served.Store(fresh)
	kit.ExpectChart(t, access, r, old)
	r.Refresh = true
	kit.ExpectChart(t, access, r, fresh)

	r.Digest = digest.Of(old)
	r.DigestPos = diag.At("aicr.lock")
	kit.ExpectChart(t, access, r, old)
	cached := filepath.Join(cache, "charts", "sha256", fileset.Digest(old))
	kit.PutFile(t, cached, []byte("damaged"))
	kit.PutFile(t, filepath.Join(folder, "any-name"), fresh)
	for _, config := range []settings.Access{
		{CacheDir: cache},
		{CacheDir: cache, Offline: true},
		{ChartDirs: []string{folder}},
	} {
		kit.ExpectNoChart(t, config, r, diag.Checksum, digest.Of(old), digest.Of(fresh), "aicr.lock")
	}
	served.Store(old)
	kit.ExpectChart(t, access, r, old)
	kit.ExpectChart(t, settings.Access{CacheDir: cache, Offline: true}, r, old)
}

func TestRepositoriesThatDifferByQueryShareNoCacheEntry(t *testing.T) {
	archives := map[string][]byte{"team=a": kit.AppArchive(t, "1.0.0", "a"), "team=b": kit.AppArchive(t, "1.0.0", "b")}
	byQuery := func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(archives[r.URL.RawQuery]) }
	source := kit.Listen(t, kit.AppRepo("", byQuery))
	access := settings.Access{CacheDir: t.TempDir()}
	for query, archive := range archives {
		kit.ExpectChart(t, access, kit.AppFrom(source+"?"+query), archive)
	}
}

func TestChartFoldersAndOffline(t *testing.T) {
	a := kit.AppArchive(t, "v1.0.0", "a")
	b := kit.AppArchive(t, "v1.0.0", "b")
	folder := t.TempDir()
	config := settings.Access{ChartDirs: []string{folder}, Offline: true}
	r := kit.AppFrom(kit.Listen(t, http.NotFound))
	other := charts.Request{Source: r.Source, Name: "other"}
	_, d := charts.New(config).Charts(t.Context(), []charts.Request{r, other})
	if len(d) != 2 || d[1].Class != diag.Unavailable {
		t.Errorf("want both charts listed, got:\n%s", d)
	}
	kit.PutFile(t, filepath.Join(folder, "a.tgz"), a)
	got, d := charts.New(config).AtHand([]charts.Request{r, other})
	if d != nil || got[0] == nil || got[1] != nil {
		t.Errorf("AtHand = %v, %s", got, d)
	}
	kit.PutFile(t, filepath.Join(folder, "b.tgz"), b)
	kit.ExpectNoChart(t, config, r, diag.Invalid, "a.tgz", "b.tgz")
	r.Digest = digest.Of(b)
	kit.ExpectChart(t, config, r, b)
	kit.ExpectNoChart(t, settings.Access{ChartDirs: []string{filepath.Join(folder, "none")}}, r, diag.NotFound, "none")
}

func TestProcessesShareACache(t *testing.T) {
	good := kit.AppArchive(t, "1.0.0", "")
	if source := os.Getenv("SHARED_SOURCE"); source != "" {
		r := kit.AppFrom(source)
		cache := os.Getenv("SHARED_CACHE")
		r.Refresh = true
		for range 20 {
			if d := kit.ExpectChart(t, settings.Access{CacheDir: cache}, r, good); d != nil {
				t.Fatal(d)
			}
			kit.ExpectChart(t, settings.Access{CacheDir: cache, Offline: true}, r, good)
		}
		return
	}
	source := kit.Listen(t, kit.AppRepo("", kit.Sending(good)))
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
	kit.ExpectChart(t, settings.Access{CacheDir: cache, Offline: true}, kit.AppFrom(source), good)
}
