package omni

import (
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// maxGroup is well under the 1.5 MiB that Omni stores for one resource. Groups are held to it
// before compression; only a single object may need Omni's compression to fit.
const maxGroup = 1 << 20

// arrange makes each step one of Omni's groups.
func arrange(p plan.Plan, d *diag.List) plan.Plan {
	p = layout.UniteNamespaces(p, func(plan.Rendered) bool { return true })
	layout.CheckRepeats(p, d)
	// One apply cannot hold an object twice: the first release to have it keeps it.
	seen := map[kube.ID]bool{}
	p = p.Map(func(r plan.Release) plan.Release {
		rendered, _ := r.Rendered()
		var objects []kube.Object
		for _, o := range rendered.Objects() {
			if !seen[o.ID()] {
				seen[o.ID()] = true
				objects = append(objects, o)
			}
		}
		rendered.Steps = split(r, r.Name, objects, []splitKey{byKind, byName}, d)
		r.Content = rendered
		return r
	})
	checkWebhooks(p, d)
	// This comes after the split, so that the bytes it saves rename no group.
	return avoidFights(p, d)
}

// splitKey says which part of a group that is too large an object goes to.
type splitKey func(kube.Object) string

func byKind(o kube.Object) string {
	if o.IsCRD() {
		return "crd"
	}
	return strings.ToLower(o.Kind())
}

func byName(o kube.Object) string { return layout.Hash(o.Namespace()+"/"+o.Name(), 8) }

// split names groups after what they hold, never by number, so that an object stays in its group
// as others come and go. It uses one key after another until the groups fit.
func split(r plan.Release, name string, objects []kube.Object, keys []splitKey, d *diag.List) []steps.Step {
	if len(objects) == 0 {
		return nil
	}
	text := kube.Encode(objects)
	fits := len(text) <= maxGroup
	if fits || len(keys) == 0 {
		if !fits && compressedSize(text) > maxGroup {
			o := objects[0]
			d.Errorf(r.At(), "%s %s takes %d KiB, too much for one Omni resource", o.Kind(), o.Name(), len(text)>>10).
				WithHint("apply %s with `aicr sync`", r.Name)
		}
		return []steps.Step{{File: layout.Shorten(name) + ".yaml", Kind: steps.Objects, Objects: objects}}
	}
	parts := map[string][]kube.Object{}
	for _, o := range objects {
		key := keys[0](o)
		parts[key] = append(parts[key], o)
	}
	var groups []steps.Step
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		groups = append(groups, split(r, name+"."+key, parts[key], keys[1:], d)...)
	}
	return groups
}

func compressedSize(text []byte) int {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text) // a buffer does not fail
	_ = w.Close()
	return packed.Len()
}
