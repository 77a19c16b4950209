package omni

import (
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// maxGroup is well under the 1.5 MiB that Omni stores for one resource. Groups are held to it
// before compression; only a single object may need Omni's compression to fit.
const maxGroup = 1 << 20

// Flatten implements layout.Flattener. Each step becomes one of Omni's groups.
func (Target) Flatten(p *plan.Plan, cluster render.Cluster, d *diag.List) {
	render.Flatten(p, cluster, func(*plan.Release) bool { return false }, d)
	layout.UniteNamespaces(p.Releases)
	layout.CheckRepeats(p.Releases, d)
	// One apply cannot hold an object twice: the first release to have it keeps it.
	seen := map[[4]string]bool{}
	for _, r := range p.Releases {
		var objects []kube.Object
		for _, o := range r.Rendered.Objects() {
			if id := layout.Identity(o); !seen[id] {
				seen[id] = true
				objects = append(objects, o)
			}
		}
		r.Rendered.Steps = split(r, r.Name, objects, 0, d)
	}
}

// split names groups after what they hold, never by number, so that an object stays in its group
// as others come and go: a whole release, else each kind, else each object.
func split(r *plan.Release, name string, objects []kube.Object, depth int, d *diag.List) []plan.Step {
	if len(objects) == 0 {
		return nil
	}
	text := kube.Encode(objects)
	if len(text) <= maxGroup || depth == 2 {
		if len(text) > maxGroup && compressedSize(text) > maxGroup {
			d.Errorf(r.At(), "%s %s takes %d KiB, too much for one Omni resource", objects[0].Kind(), objects[0].Name(), len(text)>>10).
				WithHint("apply %s with `aicr sync`", r.Name)
		}
		return []plan.Step{{File: layout.Shorten(name) + ".yaml", Kind: plan.ObjectStep, Objects: objects}}
	}
	parts := map[string][]kube.Object{}
	for _, o := range objects {
		key := strings.ToLower(o.Kind())
		if depth > 0 {
			key = layout.Fingerprint(o.Namespace() + "/" + o.Name())[:8]
		} else if o.IsCRD() {
			key = "crd"
		}
		parts[key] = append(parts[key], o)
	}
	var steps []plan.Step
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		steps = append(steps, split(r, name+"."+key, parts[key], depth+1, d)...)
	}
	return steps
}

func compressedSize(text []byte) int {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text) // a buffer does not fail
	_ = w.Close()
	return packed.Len()
}
