package bundle

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/charts"
	"github.com/aicr/aicr/pkg/internal/store/git"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Access says where charts are looked for, and how registries and repositories are reached.
// The zero value has no cache and reads no credentials.
type Access = settings.Access

// Sources are an Access, and the lock and mirrors that apply to the charts.
type Sources = settings.Sources

// supply is Sources, opened.
type supply struct {
	access  settings.Access
	client  *charts.Client
	lock    *lockfile.File
	mirrors *plan.Mirrors
}

func open(s Sources, d *diag.List) *supply {
	out := &supply{client: charts.New(s.Access), access: s.Access, mirrors: plan.ParseChartMirrors(s.ChartMirrors, d)}
	out.client.CheckFolders(d)
	if s.LockFile != "" {
		out.lock = lockfile.Read(textfile.Read(s.LockFile, "lock", d), d)
	}
	return out
}

func (s *supply) reportUnpinned(key lockfile.Key, pos diag.Pos, d *diag.List) {
	d.Errorf(pos, "%s does not pin %s", s.lock.At().File(), key).WithHint("run `aicr lock` with the same catalog and criteria")
}

// base returns the files of a remote Kustomize base, which only a lock can ask for.
func (s *supply) base(ctx context.Context) plan.BaseFunc {
	return func(ref *spec.Ref, d *diag.List) fs.FS {
		key, _ := lockfile.KeyOf(ref)
		pin := s.lock.Base(key)
		if pin == nil {
			d.Errorf(ref.At("source"), "%s has the remote Kustomize base %s, which is never fetched unasked", ref.Name, ref.Source).
				WithHint("pin and fetch it with `aicr lock`, or copy it into the catalog and remove `source`")
			return nil
		}
		files, _, more := git.Fetch(ctx, s.access, git.Request{Source: ref.Source, Tag: ref.Tag, Commit: pin.Commit, Pos: ref.At("source")})
		d.Add(more)
		return files
	}
}

// pin gives each chart the version and digest of the lock, and then its mirror.
func (s *supply) pin(p *plan.Plan, d *diag.List) {
	for _, r := range p.Releases {
		c := r.Chart
		if c == nil || c.Repository == "" {
			continue
		}
		if s.lock != nil {
			s.enforce(r, d)
		}
		if mirrored := s.mirrors.Rewrite(c.Repository); mirrored != c.Repository {
			c.MirrorOf = c.Source()
			c.Repository = mirrored
		}
	}
	s.mirrors.WarnUnused("chart repository", d)
}

func (s *supply) enforce(r *plan.Release, d *diag.List) {
	c := r.Chart
	key := lockfile.NewKey(c.Source(), c.Name, c.Version)
	pin := s.lock.Chart(key)
	if pin == nil {
		pin = s.lock.Resolved(key)
	}
	switch {
	case pin == nil:
		s.reportUnpinned(key, r.At("version"), d)
	case c.Digest != "" && c.Digest != pin.Digest:
		d.Errorf(r.At("version"), "the bundle has %s with the digest %s, but the lock has %s", key, c.Digest, pin.Digest).
			WithNote(pin.At("digest"), "pinned here").WithHint("build the bundle again with this lock").WithClass(diag.Checksum)
	default:
		c.Version = pin.Version
		c.Digest = pin.Digest
		c.DigestPos = pin.At("digest")
	}
}

// fetch gives each chart of the plan its archive. With onlyAtHand it leaves out those that would
// need the network.
func (s *supply) fetch(ctx context.Context, p *plan.Plan, onlyAtHand bool, d *diag.List) {
	var wanted []*plan.Chart
	var requests []charts.Request
	for _, r := range p.Releases {
		if r.Chart != nil {
			r.Chart.Shared = memo.From(ctx)
		}
		if c := r.Chart; c != nil && c.Archive == nil && c.Files == nil {
			wanted = append(wanted, c)
			requests = append(requests, charts.Request{
				Source: c.Repository, Name: c.Name, Version: c.Version, Digest: c.Digest, Pos: r.At("version"), DigestPos: c.DigestPos,
			})
		}
	}
	var found []*charts.Chart
	var more diag.List
	if onlyAtHand {
		found, more = s.client.AtHand(requests)
	} else {
		found, more = s.charts(ctx, requests)
	}
	d.Add(more)
	for i, got := range found {
		if got != nil {
			wanted[i].Archive = got.Archive
			wanted[i].Found = got.Version
		}
	}
}

// charts fetches and inspects a set of charts once for all the bundles of a run that ask for it.
func (s *supply) charts(ctx context.Context, requests []charts.Request) ([]*charts.Chart, diag.List) {
	type fetched struct {
		charts []*charts.Chart
		d      diag.List
	}
	type key string
	var k key
	for _, r := range requests {
		k += key(fmt.Sprintf("%q %q %q %q %q\n", r.Source, r.Name, r.Version, r.Digest, r.Pos))
	}
	got := memo.Do(memo.From(ctx), k, func() (f fetched, size int) {
		f.charts, f.d = s.client.Charts(ctx, requests)
		for _, c := range f.charts {
			if c != nil {
				size += len(c.Archive)
			}
		}
		return f, size
	})
	return got.charts, got.d
}
