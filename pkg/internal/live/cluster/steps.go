package cluster

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// step is what is applied, and then awaited, of one manifest file.
type step struct {
	release *release
	file    manifestFile
	objects []desired
}

// stepsOf returns what is to be applied, each object once. Of two equal Namespaces or CRDs, the
// first release has it.
func stepsOf(b bundle, d *diag.List) []step {
	var steps []step
	seen := map[kube.ID]kube.Object{}
	for _, r := range b.releases {
		if r.inlined {
			continue
		}
		for _, file := range r.files {
			next := step{release: r, file: file}
			for _, o := range file.objects {
				if first, repeated := seen[o.ID()]; repeated {
					resolveRepeat(steps, first, newDesired(r, o), d)
					continue
				}
				seen[o.ID()] = o
				next.objects = append(next.objects, newDesired(r, o))
			}
			if len(next.objects) > 0 {
				steps = append(steps, next)
			}
		}
	}
	return steps
}

// resolveRepeat deals with an object that the bundle has had before, and which is not applied again.
func resolveRepeat(earlier []step, first kube.Object, later desired, d *diag.List) {
	if later.IsNamespace() {
		mergeIntoFirst(earlier, later)
		return
	}
	if !later.IsCRD() && !steps.Alike(first, later.Object) {
		d.Errorf(later.Node.Pos, "%s is in the bundle twice, and differs", later.id).
			WithNote(first.Node.Pos, "the other is here").
			WithHint("keep it in one place")
	}
}

// mergeIntoFirst adds a later declaration of a Namespace to the first, since the two would undo each other.
func mergeIntoFirst(steps []step, later desired) {
	for _, s := range steps {
		for i, first := range s.objects {
			if first.id == later.id {
				s.objects[i] = mergeNamespaces(first, later)
			}
		}
	}
}

func mergeNamespaces(first, later desired) desired {
	merged := yml.Merge(first.Node, later.Node).Delete(yml.Keys("metadata", "annotations", steps.ImpliedAnnotation))
	owner := first.release
	if first.isOneTime() && !later.isOneTime() { // or the later labels would never arrive
		owner = later.release
	}
	return newDesired(owner, kube.Object{Node: merged})
}

// objectsOf returns the objects of all steps, in order.
func objectsOf(steps []step) []desired {
	var objects []desired
	for _, s := range steps {
		objects = append(objects, s.objects...)
	}
	return objects
}

// byRelease returns the steps of each release, in order.
func byRelease(steps []step) map[*release][]step {
	grouped := map[*release][]step{}
	for _, s := range steps {
		grouped[s.release] = append(grouped[s.release], s)
	}
	return grouped
}
