// Package render turns the releases of a plan into the objects that they send to a cluster.
package render

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// ErrNoChart is the Err of a release whose chart is not at hand.
var ErrNoChart = errors.New("its chart is not at hand")

// Object is an object of a release.
type Object struct {
	kube.Object
	// File is the chart's file that it came from, and is empty for a recipe's own manifests.
	File string
	// FromCRDs is true for an object of a crds/ folder, which Helm installs first and never changes.
	FromCRDs bool
}

// IsSkipped reports whether Helm leaves an object out, as it does if one of its events is unknown.
func (o Object) IsSkipped() bool {
	known := strings.Fields("pre-install post-install pre-upgrade post-upgrade pre-rollback post-rollback pre-delete post-delete test test-success")
	return !o.FromCRDs && len(o.Hooks()) > 0 && slices.ContainsFunc(strings.Split(o.Annotation(kube.HookAnnotation), ","), func(event string) bool {
		return !slices.Contains(known, strings.ToLower(strings.TrimSpace(event)))
	})
}

// Release is a release with its objects. Those do not include the plan's Namespaces.
type Release struct {
	*plan.Release
	Objects []Object
	// Blanks are the places in a chart's output that hold no object, in a way that Helm refuses.
	Blanks []diag.Pos
	// Err says why there are no Objects.
	Err error
	// Loaded, Request and Output are the chart, what it was given and what it gave. They are unset
	// for a release of manifests.
	Loaded  *helm.Chart
	Request helm.Request
	Output  *helm.Output

	// again is the Objects of a second render, if one was asked for.
	again []Object
}

// Plan renders the releases, each with the APIs that exist at its turn. A chart must have its
// Archive or Files set to be rendered. Only one that asks about APIs waits for those before it.
func Plan(p *plan.Plan, cluster Cluster) []*Release { return renderAll(p, cluster, false) }

func renderAll(p *plan.Plan, cluster Cluster, twice bool) []*Release {
	releases := make([]*Release, len(p.Releases))
	done := make([]chan struct{}, len(p.Releases))
	// A release that waits keeps its place, which is safe because they start in order.
	places := make(chan struct{}, runtime.GOMAXPROCS(0)+2)
	var all sync.WaitGroup
	for i, r := range p.Releases {
		done[i] = make(chan struct{})
		places <- struct{}{}
		all.Go(func() {
			releases[i] = one(r, cluster, twice, func() Cluster {
				reached := cluster
				for earlier := range i {
					<-done[earlier]
					reached = reached.With(releases[earlier].Objects)
				}
				return reached
			})
			close(done[i])
			<-places
		})
	}
	all.Wait()
	return releases
}

func one(r *plan.Release, cluster Cluster, twice bool, atItsTurn func() Cluster) *Release {
	out := &Release{Release: r}
	if r.Chart == nil {
		for _, m := range r.Manifests {
			for _, o := range m.Objects {
				out.Objects = append(out.Objects, Object{Object: o, FromCRDs: r.Rendered != nil && o.IsCRD()})
			}
		}
		out.again = out.Objects
		return out
	}
	c := load(r.Chart)
	out.Loaded = c.Chart
	out.Err = c.err
	if out.Err != nil {
		return out
	}
	out.Request = helm.Request{
		Release: r.Name, Namespace: r.Namespace, Values: yml.Merge(r.Values, r.ClusterValues), KubeVersion: cluster.KubeVersion,
	}
	// Helm installs crds/ before it renders, so the templates see those APIs too.
	crds := c.crds(out.Request.Values)
	out.Err = crds.err
	if out.Err != nil {
		return out
	}
	if c.asksForAPIs || bytes.Contains(out.Request.Values.AppendJSON(nil), []byte("APIVersions")) {
		cluster = atItsTurn()
	}
	out.Request.APIVersions = kube.Discovery(cluster.With(crds.objects).APIs)
	first := c.templates(out.Request)
	out.Output = first.output
	out.Err = first.err
	if out.Err != nil {
		return out
	}
	out.Objects = slices.Concat(crds.objects, first.objects)
	out.Blanks = slices.Concat(crds.blanks, first.blanks)
	out.again = out.Objects
	if twice {
		if second := c.again(out.Request, first.output); second.output != nil || second.err != nil {
			out.again = slices.Concat(crds.objects, second.objects)
		}
	}
	return out
}

// Parse returns the objects in a chart's output, reading it as leniently as Helm does.
func Parse(files []helm.File) ([]Object, error) { return parse(files, new([]diag.Pos)) }

func parse(files []helm.File, blanks *[]diag.Pos) ([]Object, error) {
	var objects []Object
	var d diag.List
	for _, f := range files {
		src := &diag.Source{Name: f.Name, Role: "rendered template", Text: f.Text}
		docs := yml.ParseHelmOutput(src, &d)
		if f.CRDs && len(docs) == 0 {
			*blanks = append(*blanks, yml.PosAt(src, 0))
		}
		for _, doc := range docs {
			if doc.Is(yml.Map) && doc.IsEmpty() || doc.Get("kind").Str() == "List" && !doc.Get("items").Is(yml.List) {
				*blanks = append(*blanks, doc.Pos)
			}
		}
		for _, o := range kube.ChartObjects(docs, &d) {
			objects = append(objects, Object{o, f.Name, f.CRDs})
		}
	}
	if i := slices.IndexFunc(d, func(e *diag.Diagnostic) bool { return e.Severity == diag.Error }); i >= 0 {
		return nil, errors.New(d[i].Pos.String() + ", as rendered: " + d[i].Message)
	}
	return objects, nil
}

// Report adds an error for a release that has no objects, and returns it, or nil.
func (r *Release) Report(d *diag.List) *diag.Diagnostic {
	if r.Err == nil {
		return nil
	}
	return d.Errorf(r.At(), "release %s cannot be rendered: %s", r.Name, strings.Join(strings.Fields(r.Err.Error()), " ")).
		WithHint("check its values, and --kube-version")
}
