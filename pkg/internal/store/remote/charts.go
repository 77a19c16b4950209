package remote

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
)

const sideBySide = 8

// want is a Request without its places, so that equal ones compare equal.
type want struct {
	source, name, version, digest string
	// manifest is the digest in a name of the form NAME@sha256:HEX.
	manifest string
	refresh  bool
}

func wantOf(r Request) want {
	name, manifest, _ := strings.Cut(r.Name, "@")
	return want{strings.TrimRight(r.Source, "/"), name, r.Version, r.Digest, manifest, r.Refresh}
}

func (w want) String() string { return strings.TrimSpace(w.name + " " + w.version) }

// chartName is the name in Chart.yaml. In a registry, a name may have a path before it.
func (w want) chartName() string { return path.Base(w.name) }

func (w want) inRegistry() bool { return strings.HasPrefix(w.source, "oci://") }

// mismatch is an archive other than the pinned one.
type mismatch struct{ place, digest string }

func (m *mismatch) Error() string { return m.place + " has the digest " + m.digest }

// accept returns an archive as a Chart if it is sound, and is the chart and version asked for.
func (w want) accept(archive []byte, version, place string) (*Chart, error) {
	digest := digestOf(archive)
	if w.digest != "" && digest != w.digest {
		return nil, &mismatch{place, digest}
	}
	var metadata helm.Metadata
	files, err := helm.Unpack(archive)
	if err == nil {
		metadata, err = helm.Inspect(files)
	}
	if err != nil {
		return nil, failf(diag.Invalid, "%s is not a usable chart: %v", place, err)
	}
	if _, fits := pickVersion(version, []string{metadata.Version}); version != "" && !fits || metadata.Name != w.chartName() {
		return nil, failf(diag.Invalid, "%s holds %s %s instead", place, metadata.Name, metadata.Version)
	}
	// The repository's spelling is the one that finds the chart again.
	if !isExact(version) {
		version = metadata.Version
	}
	return &Chart{Version: version, Digest: digest, Archive: archive}, nil
}

// job is the work for all the requests of one want. Without chart or err, the chart is missing.
type job struct {
	want
	chart         *Chart
	err, cacheErr error
}

// Charts returns one result for each request, which is nil where it failed. It looks in the chart
// folders, then in the cache, and then downloads the rest side by side.
func (c *Client) Charts(ctx context.Context, requests []Request) ([]*Chart, diag.List) {
	return c.gather(requests, c.config.Offline, func(missing []*job) {
		if !c.config.Offline {
			c.downloadAll(ctx, missing)
			return
		}
		for _, j := range missing {
			j.err = &failure{diag.Unavailable, "it is in no chart folder and not in the cache, and --offline forbids a download",
				"run `aicr lock` with a network to fill the cache, or give --chart-dir"}
		}
	})
}

// AtHand is Charts without the network, and without an error for what is missing.
func (c *Client) AtHand(requests []Request) ([]*Chart, diag.List) {
	return c.gather(requests, true, func([]*job) {})
}

func (c *Client) gather(requests []Request, offline bool, supply func(missing []*job)) ([]*Chart, diag.List) {
	charts := make([]*Chart, len(requests))
	local, d := c.folders()
	d = slices.Clone(d)
	if d.HasErrors() {
		return charts, d
	}
	byWant := map[want]*job{}
	var jobs []*job
	for _, r := range requests {
		if w := wantOf(r); byWant[w] == nil {
			byWant[w] = &job{want: w}
			jobs = append(jobs, byWant[w])
		}
	}
	eachJob(jobs, func(j *job) {
		j.chart, j.err = fromFolders(local, j.want)
		if j.chart == nil && j.err == nil {
			j.chart, j.err = c.fromCache(j.want, offline)
		}
	})
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.chart != nil || j.err != nil })
	supply(jobs)
	for i, r := range requests {
		j := byWant[wantOf(r)]
		charts[i] = j.chart
		if j.err != nil {
			j.report(r, &d)
		}
	}
	if i := slices.IndexFunc(jobs, func(j *job) bool { return j.cacheErr != nil }); i >= 0 {
		d.Warnf(diag.At(c.config.CacheDir), "cannot keep charts in the cache: %v", jobs[i].cacheErr).WithHint("set AICR_CACHE_DIR to a folder that you can write to")
	}
	return charts, d
}

func eachJob(jobs []*job, do func(*job)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, sideBySide)
	for _, j := range jobs {
		slots <- struct{}{}
		group.Go(func() {
			do(j)
			<-slots
		})
	}
	group.Wait()
}

func (c *Client) fromCache(w want, offline bool) (*Chart, error) {
	cache := chartCache(c.config.CacheDir)
	digest := w.digest
	if digest == "" && (offline || !w.refresh) {
		digest = cache.lookup(w)
	}
	if archive := cache.blob(digest); archive != nil {
		return w.accept(archive, w.version, "the cached archive")
	}
	if known := cache.lookup(w); offline && w.digest != "" && known != "" && known != w.digest {
		return nil, &mismatch{"the cached archive", known}
	}
	return nil, nil
}

func (c *Client) downloadAll(ctx context.Context, jobs []*job) {
	names := map[string]map[string]bool{}
	repos := map[string]func() (*chartRepo, error){}
	for _, j := range jobs {
		if names[j.source] == nil {
			names[j.source] = map[string]bool{}
			repos[j.source] = sync.OnceValues(func() (*chartRepo, error) { return c.openRepo(ctx, j.source, names[j.source]) })
		}
		names[j.source][j.name] = true
	}
	done := 0
	eachJob(jobs, func(j *job) {
		j.chart, j.err = c.download(ctx, j.want, repos[j.source])
		if j.err == nil {
			j.cacheErr = chartCache(c.config.CacheDir).store(j.want, j.chart)
		}
		c.progress.Lock()
		defer c.progress.Unlock()
		done++
		if c.config.Progress != nil {
			c.config.Progress(done, len(jobs), j.name)
		}
	})
}

func (c *Client) download(ctx context.Context, w want, open func() (*chartRepo, error)) (*Chart, error) {
	if w.manifest != "" && (!w.inRegistry() || !isDigest(w.manifest)) {
		return nil, failf(diag.Invalid, "only a chart in an OCI registry can be named by digest, as NAME@sha256: and 64 hex digits")
	}
	if w.inRegistry() {
		archive, version, err := c.pullChart(ctx, w)
		if err != nil {
			return nil, err
		}
		return w.accept(archive, version, "the download")
	}
	repo, err := open()
	if err != nil {
		return nil, err
	}
	return c.downloadChart(ctx, repo, w)
}

func (j *job) report(r Request, d *diag.List) {
	if other, ok := errors.AsType[*mismatch](j.err); ok {
		e := d.Errorf(r.Pos, "chart %s is pinned to %s, but %v", j.want, j.digest, other).WithClass(diag.Checksum).
			WithHint("if you have reviewed the new archive, move the pin with `aicr lock --update`")
		if r.DigestPos != (diag.Pos{}) {
			e.WithNote(r.DigestPos, "pinned here")
		}
		return
	}
	e := d.Errorf(r.Pos, "%s", withoutSecrets(fmt.Sprintf("cannot get chart %s from %s: %v", j.want, j.source, j.err))).WithClass(classOf(j.err))
	e.Hint = hintFor(j.err, j.inRegistry())
	if known, ok := errors.AsType[*failure](j.err); ok {
		e.Class = known.class
	}
}
