package transform

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/flatten"
	"github.com/aicr/aicr/pkg/internal/compile/images"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// prerenderedPath is the folder of such a chart, within its release's.
const prerenderedPath = "chart"

// RenderPatched is for an engine that cannot patch a chart. It replaces each patched chart with one that only
// prints the patched objects, so that the engine still finds hooks and crds/ where it expects them.
// It returns the new plan and its charts.
func RenderPatched(
	p plan.Plan, renderer render.Renderer, origins settings.Origins, d *diag.List,
) (plan.Plan, plan.Charts) {
	renderer.Twice = true
	rendered := renderer.Plan(p)
	charts := maps.Clone(renderer.Charts)
	p.Releases = slices.Clone(p.Releases)
	for i, r := range rendered {
		if len(r.Patches()) == 0 || r.Report(d) != nil {
			continue
		}
		if chart, _ := r.Chart(); !chart.ClusterValues.IsEmpty() {
			const message = "%s has patches and so is rendered now, and its values cannot be left to the cluster"
			d.Errorf(origins.At("dynamic", ""), message, r.Name).
				WithNote(r.Patches()[0].Pos, "it is patched here").
				WithHint("give them with --set")
		}
		d.Add(r.UnmatchedPatches()) // no later check of the bundle could tell
		flatten.CheckAhead(rendered[i:], isKept, d)
		p.Releases[i] = prerendered(r, d)
		charts[r.Name] = plan.ChartData{Files: chartOfObjects(r, d)}
	}
	return p, charts
}

// prerendered returns a release that still names its chart, but has nothing left that depends on values.
func prerendered(r *render.Release, d *diag.List) plan.Release {
	chart, _ := r.Chart()
	chart.Version = cmp.Or(r.Data.Version, chart.Version)
	chart.Path = prerenderedPath
	chart.Prerendered = true

	out := r.Release
	out.Content = plan.Chart{ChartRef: chart.ChartRef}
	out.LaterImages = images.Resolved(r, d)
	out.ImagePaths = nil
	out.SchedulingPaths = nil
	out.ManifestValues = nil
	return out
}

// isKept is false for the hooks that Argo CD never runs, such as tests, whose names are often random.
func isKept(o render.Object) bool {
	if o.IsSkipped() {
		return false
	}
	if o.FromCRDs || len(o.Hooks()) == 0 || o.Annotation("argocd.argoproj.io/hook") != "" {
		return true
	}
	return slices.ContainsFunc(o.Hooks(), func(event string) bool {
		return !strings.HasPrefix(event, "test") && !strings.HasSuffix(event, "-rollback")
	})
}

// chartOfObjects returns a chart with a file for each of a release's objects.
func chartOfObjects(r *render.Release, d *diag.List) helm.Files {
	metadata := map[string]string{"apiVersion": "v2", "name": r.Name, "version": "0.1.0"}
	files := helm.Files{"Chart.yaml": yml.Marshal(metadata)}
	unsafe := regexp.MustCompile(`[^a-z0-9.]+`)
	byFile := map[string][]kube.Object{}
	for _, o := range r.Objects {
		if isKept(o) {
			name := fileOf(o, unsafe)
			byFile[name] = append(byFile[name], o.Object)
		}
	}
	for name, objects := range byFile {
		files[name] = kube.Encode(objects)
		if strings.HasPrefix(name, "templates/") { // Helm runs these once more, and must find nothing to do
			files[name] = bytes.ReplaceAll(files[name], []byte("{{"), []byte(`{{ "{{" }}`))
		}
	}
	if _, err := helm.Load(files); err != nil {
		d.Errorf(r.At(), "the patched objects of %s do not fit into a chart: %v", r.Name, err).
			WithHint("remove its patches, or use a deployer that can patch a chart")
	}
	return files
}

// fileOf names an object's file after the object. Those whose names come out alike share one.
func fileOf(o render.Object, unsafe *regexp.Regexp) string {
	const maxStem = 120
	name := cmp.Or(o.Name(), o.Node.Get("metadata", "generateName").Str())
	stem := unsafe.ReplaceAllString(strings.ToLower(o.Kind()+"-"+name), "-")
	stem = stem[:min(len(stem), maxStem)]
	if o.FromCRDs {
		return "crds/" + stem + ".yaml"
	}
	return "templates/" + stem + ".yaml"
}
