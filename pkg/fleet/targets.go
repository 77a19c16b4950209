package fleet

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/recipe"
)

// target is a cluster with all that a sync needs, unless its status says that it has failed.
type target struct {
	status  ClusterStatus
	bundle  *bundle.Bundle
	options bundle.SyncOptions
}

// fail records the first error.
func (t *target) fail(found diag.List) {
	masked := found.Masked()
	first := masked[slices.IndexFunc(masked, func(e *diag.Diagnostic) bool { return e.Severity == diag.Error })]
	t.status.State = Failed
	t.status.Error, _, _ = strings.Cut(first.Message, "\n")
}

// prepare returns the selected clusters in wave order, or nil if the options are at fault. It asks no cluster.
func (f *Fleet) prepare(
	ctx context.Context, catalog *recipe.Catalog, dir string, options SyncOptions, d *diag.List,
) []*target {
	members := f.inWaveOrder(f.selectMembers(options.Options, d))
	if options.Strict {
		*d = d.Strict()
	}
	if d.HasErrors() {
		return nil
	}
	p := preparer{catalog: catalog, dir: dir, options: options, checker: newChecker(), contexts: f.byContext()}
	targets := make([]*target, len(members))
	f.each(ctx, members, options.Options, d, func(ctx context.Context, i int, c *cluster) diag.List {
		status := ClusterStatus{Name: c.Name, Context: c.Context, Wave: c.Wave, State: NotStarted}
		targets[i] = &target{status: status, options: options.Each}
		found := p.prepare(ctx, c, targets[i])
		if found.HasErrors() {
			targets[i].fail(found)
		}
		return found
	})
	if ctx.Err() != nil || !d.HasErrors() && !checkSteps(targets, options.Each, d) {
		return nil
	}
	return targets
}

// byContext takes in the clusters that are not selected, since a sync could overwrite theirs.
func (f *Fleet) byContext() map[string][]member {
	members := map[string][]member{}
	for _, m := range f.members {
		name := m.entry.Get("context").Str()
		members[name] = append(members[name], m)
	}
	return members
}

// preparer is one run of prepare.
type preparer struct {
	catalog  *recipe.Catalog
	dir      string
	options  SyncOptions
	checker  *checker
	contexts map[string][]member
}

func (p preparer) prepare(ctx context.Context, c *cluster, t *target) diag.List {
	d := p.checkContext(c)
	compiled, found := p.compile(ctx, c)
	d.Add(found)
	if compiled == nil {
		return d
	}
	t.options.Context = c.Context
	t.options.Strict = t.options.Strict || p.options.Strict
	t.options.Access = p.options.Sources.Access
	if !compiled.IsRendered() {
		t.options.Only = stepsOf(compiled, p.options.Each.Only)
		t.options.Skip = stepsOf(compiled, p.options.Each.Skip)
	}
	if len(t.options.Only) == 0 && len(p.options.Each.Only) > 0 {
		t.status.State = Skipped
	}
	for _, refusal := range compiled.CheckSync(t.options) {
		if strings.HasPrefix(refusal.Pos.File(), "--") {
			refusal.Message = refusal.Pos.File() + ": " + refusal.Message
		} else {
			refusal.Hint = "leave the cluster out with --selector, or give it the deployer helm or manifests"
		}
		refusal.Pos = c.At("name")
		d = append(d, refusal)
	}
	t.bundle = compiled
	return d
}

// compile returns what a build would leave in the cluster's folder, or nil.
func (p preparer) compile(ctx context.Context, c *cluster) (*bundle.Bundle, diag.List) {
	dir := filepath.Join(p.dir, c.Name)
	compiled, d := c.compile(ctx, p.catalog, p.options.Options, dir)
	if compiled != nil && p.options.Check {
		d.Add(p.checker.check(ctx, compiled, nil, c.checkOptions(p.options.Sources)))
	}
	if p.options.Strict {
		d = d.Strict()
	}
	if d.HasErrors() {
		return nil, d
	}
	stored, more := compiled.AsWrittenTo(dir)
	return stored, append(d, more...)
}

func (p preparer) checkContext(c *cluster) diag.List {
	var d diag.List
	if c.Context == "" {
		d.Errorf(c.At("name"), "cluster %s has no context", c.Name).
			WithHint("add `context: NAME`, from `kubectl config get-contexts`; the current one is never assumed")
		return d
	}
	for _, other := range p.contexts[c.Context] {
		if other.name != c.Name {
			d.Errorf(c.At("context"), "clusters %s and %s have the same context", c.Name, other.name).
				WithNote(other.entry.Get("context").Pos, "the other").WithHint("give each cluster its own")
			return d
		}
	}
	if _, err := conn.Open(conn.Target{Kubeconfig: p.options.Each.Kubeconfig, Context: c.Context}); err != nil {
		d.Errorf(c.At("context"), "cannot use the context of cluster %s: %v", c.Name, err).
			WithHint("see `kubectl config get-contexts`, or name another file with --kubeconfig or KUBECONFIG")
	}
	return d
}

// stepsOf returns the names that stand for a step of this bundle.
func stepsOf(b *bundle.Bundle, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !b.HasStep(name) })
}

// checkSteps refuses a name that no cluster has a step for.
func checkSteps(targets []*target, options bundle.SyncOptions, d *diag.List) bool {
	for flag, names := range map[string][]string{"--only": options.Only, "--skip": options.Skip} {
		for _, name := range names {
			if !slices.ContainsFunc(targets, func(t *target) bool { return t.bundle.HasStep(name) }) {
				d.Errorf(diag.At(flag), "none of these clusters has a step %q", name).WithClass(diag.Usage)
			}
		}
	}
	return !d.HasErrors()
}
