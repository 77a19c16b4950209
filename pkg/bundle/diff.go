package bundle

import (
	"context"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
)

// DiffOptions say how the charts of two bundles are found and rendered.
type DiffOptions struct {
	Access
	// Fetch downloads the charts that are not at hand, whose objects are otherwise not compared.
	Fetch bool
	// KubeVersion defaults to the oldest that the newer bundle allows.
	KubeVersion string
	// APIVersions hold GROUP/VERSION, for built-in APIs that are off by default.
	APIVersions []string
}

// Changes are the differences between two bundles, with Secrets' values masked.
type Changes struct{ result *diff.Result }

// Empty reports whether the two install the same.
func (c *Changes) Empty() bool { return c.result.Empty() }

// Text returns the changes for a terminal.
func (c *Changes) Text() string { return c.result.Text() }

// Markdown returns the changes as a pull-request comment.
func (c *Changes) Markdown() string { return c.result.Markdown() }

// JSON returns the changes for programs.
func (c *Changes) JSON() []byte { return yml.MarshalJSON(c.result) }

// Diff compares two bundles by release, so that renumbering is no change.
func Diff(ctx context.Context, before, after *Bundle, options DiffOptions) (*Changes, diag.List) {
	var d diag.List
	before = before.asStored(&d)
	after = after.asStored(&d)
	if d.HasErrors() {
		return nil, d
	}
	cluster := render.NewCluster(after.plan, options.KubeVersion, &d).Enable(options.APIVersions, &d)
	side := func(b *Bundle) diff.Side {
		var own diag.List // so that one side's errors do not hide the other's
		p := b.withCharts(ctx, Sources{Access: options.Access}, !options.Fetch, &own)
		d.Add(own)
		return diff.Side{Name: p.Name, Deployer: b.deployer, Releases: render.Plan(p, cluster)}
	}
	result := diff.Compare(side(before), side(after))
	if d.HasErrors() {
		return nil, d
	}
	return &Changes{result}, d
}
