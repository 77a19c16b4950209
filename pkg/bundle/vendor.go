package bundle

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const provenanceFile = "provenance.yaml"

// vendor makes each fetched chart part of the bundle.
func vendor(p *plan.Plan, cluster render.Cluster, d *diag.List) {
	for _, r := range render.Plan(p, cluster) {
		if r.Chart == nil || r.Chart.Repository == "" {
			continue
		}
		r.Chart.Version = r.Chart.Found
		r.Chart.Hold(r.Chart.Archive)
		if e := r.Report(d); e != nil {
			// The cluster may have what the chart misses here, and the install does not depend on this.
			e.Severity = diag.Warning
			e.Message += "; it is vendored, but a Namespace in it would go unnoticed"
		}
		for _, o := range r.Objects {
			if o.IsNamespace() && !o.FromCRDs {
				prepareNamespace(r.Release, o, d)
			}
		}
	}
	p.Link(d)
}

// prepareNamespace has a Namespace that a chart renders made beforehand, marked as the release's
// own, so that Helm finds a place for the release and takes the namespace over.
func prepareNamespace(r *plan.Release, o render.Object, d *diag.List) {
	if len(o.Hooks()) > 0 {
		d.Errorf(r.At(), "the chart of %s makes Namespace %s as a hook, so Helm would delete it with all that is in it", r.Name, o.Name()).
			WithNote(o.Node.Pos, "rendered here").WithHint("switch it off in the chart's values, and declare the Namespace in a pre-manifest")
		return
	}
	stub := kube.New("v1", "Namespace", o.Name(), r.At()).WithLabel("app.kubernetes.io/managed-by", "Helm").
		WithAnnotation(kube.ReleaseNameAnnotation, r.Name).WithAnnotation(kube.ReleaseNamespaceAnnotation, r.Namespace).
		WithAnnotation(kube.PolicyAnnotation, "keep")
	r.Namespaces = append(r.Namespaces, stub)
}

type provenance struct {
	spec.Header
	Charts []vendoredChart `json:"charts"`
}

type vendoredChart struct {
	Release string `json:"release"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  string `json:"source"`
	Digest  string `json:"digest"`
	Path    string `json:"path"`
}

// provenanceOf returns the text of provenance.yaml, or nil if no chart is vendored.
func provenanceOf(p *plan.Plan) []byte {
	doc := provenance{Header: spec.Header{APIVersion: spec.OwnAPIVersion, Kind: "Provenance"}}
	for _, r := range p.Releases {
		if c := r.Chart; c != nil && c.Repository != "" && c.Path != "" {
			doc.Charts = append(doc.Charts, vendoredChart{r.Name, c.Name, c.Version, c.Source(), c.Digest, r.Folder + "/" + c.Path})
		}
	}
	if doc.Charts == nil {
		return nil
	}
	return yml.Marshal(doc)
}
