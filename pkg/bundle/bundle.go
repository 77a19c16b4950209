// Package bundle compiles a recipe into the files that install it.
//
// Each function returns all its diagnostics. Its result is nil exactly when they hold an error.
package bundle

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/images"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
	"github.com/aicr/aicr/pkg/recipe"
)

// Settings are a bundle's name and value flags. Each field takes what its flag takes.
type Settings = settings.Settings

// Options say how a recipe is compiled. The zero value gives a Helm bundle.
type Options = settings.Options

// Bundle is a compiled bundle, in memory.
type Bundle struct {
	plan     *plan.Plan
	files    fileset.Set
	deployer string
	// charted is the plan with its charts and values, for a bundle that was just rendered from them.
	charted *plan.Plan
	// path is where the bundle was read from, and is empty for one that was just built.
	path string
}

// Build compiles a recipe. The same input gives the same bytes.
func Build(ctx context.Context, r *recipe.Recipe, options Options) (*Bundle, diag.List) {
	var d diag.List
	options.Deployer = cmp.Or(options.Deployer, "helm")
	format := targetOf(&options, &d)
	p := planOf(ctx, &options, r, &d)
	if d.HasErrors() {
		return nil, d
	}
	var charted *plan.Plan
	if flattener, ok := format.(layout.Flattener); ok {
		flatten(ctx, &options, flattener, p, &d)
		if d.HasErrors() {
			return nil, d
		}
		charted = p.Clone()
	}
	if arranger, ok := format.(layout.Arranger); ok {
		for _, release := range p.Releases {
			release.Folder = arranger.Folder(release)
		}
	}
	files := format.Emit(p, &d)
	if d.HasErrors() {
		return nil, d
	}
	files.Add(fileset.RecordFile, p.Record(options.Deployer))
	if text := provenanceOf(p); text != nil {
		files.Add(provenanceFile, text)
	}
	files.Seal()
	for _, release := range p.Releases {
		if release.Rendered != nil { // from here on the steps are what it installs, as when it is read back
			release.Manifests = nil
			release.Namespaces = nil
			release.Values = nil
			release.ClusterValues = nil
			layout.FillSteps(release, &d, func(step plan.Step) []kube.Object { return step.Objects })
		}
	}
	return &Bundle{plan: p, files: files, deployer: options.Deployer, charted: charted}, d
}

// plan returns the plan with its charts pinned and, if so asked, fetched. It is nil after an error.
func planOf(ctx context.Context, o *Options, r *recipe.Recipe, d *diag.List) *plan.Plan {
	s := open(o.Sources, d)
	p, more := plan.Make(resolve.Handle(*r).Open(), plan.Settings(o.Settings), s.base(ctx))
	d.Add(more)
	if d.HasErrors() {
		return nil
	}
	s.pin(p, d)
	cluster := render.NewCluster(p, o.KubeVersion, d).Enable(o.APIVersions, d)
	mirrors := images.ParseMirrors(o.ImageMirrors, d)
	if len(o.ImageMirrors) > 0 && !d.HasErrors() {
		s.fetch(ctx, p, false, d)
		if !d.HasErrors() {
			mirrors.Apply(p, cluster, d)
		}
	}
	if o.VendorCharts && !d.HasErrors() {
		s.fetch(ctx, p, false, d)
		if !d.HasErrors() {
			vendor(p, cluster, d)
		}
	}
	return p
}

// Release is one step of a bundle.
type Release struct {
	Name      string
	Namespace string
	Folder    string
}

// Releases returns the steps in install order.
func (b *Bundle) Releases() []Release {
	releases := make([]Release, len(b.plan.Releases))
	for i, r := range b.plan.Releases {
		releases[i] = Release{r.Name, r.Namespace, r.Folder}
	}
	return releases
}

// Deployer returns the bundle's format.
func (b *Bundle) Deployer() string { return b.deployer }

// Paths returns the paths of the bundle's files, sorted.
func (b *Bundle) Paths() []string { return b.files.Paths() }

// File returns the content of one file, or nil.
func (b *Bundle) File(path string) []byte { return slices.Clone(b.files[path].Data) }

// Written says what a write did, in numbers of files.
type Written struct {
	Changed, Unchanged, Removed int
	// Kept lists the edited cluster-values.yaml files that were carried over.
	Kept []string
}

// WriteDir writes the bundle to a folder, in place of any earlier bundle there. Other files stay,
// and a failed write changes nothing.
func (b *Bundle) WriteDir(dir string) (*Written, diag.List) {
	written, d := bundledir.WriteDir(dir, b.files)
	if d.HasErrors() {
		return nil, d
	}
	for _, kept := range written.Kept {
		b.warnOfKept(dir, kept, &d)
	}
	return new(Written(written)), d
}

// warnOfKept reports an edited file, which was kept, that is not YAML or lacks a dynamic value.
func (b *Bundle) warnOfKept(dir, kept string, d *diag.List) {
	var found diag.List
	var edited *yml.Node
	name := filepath.Join(dir, kept)
	if src := textfile.Read(name, "values", &found); src != nil {
		edited = yml.ParseValues(src, &found)
	}
	if i := slices.IndexFunc(found, func(e *diag.Diagnostic) bool { return e.Severity == diag.Error }); i >= 0 {
		d.Warnf(found[i].Pos, "your edited file was kept, and cannot be used: %s", found[i].Message).WithHint("fix it, or delete it and build again")
		return
	}
	yml.ParseValues(&diag.Source{Text: string(b.files[kept].Data)}, &found).Walk(func(path yml.Path, n *yml.Node) bool {
		if len(n.Fields) == 0 && len(path) > 0 && edited.Lookup(path) == nil {
			d.Warnf(diag.At(name), "your edited file was kept, and lacks the dynamic value %s", path).WithHint("add it; a fresh build has %s", n)
		}
		return len(n.Fields) > 0
	})
}
