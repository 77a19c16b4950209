package layout

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// Annotated returns objects with one more annotation.
func Annotated(objects []kube.Object, key, value string) []kube.Object {
	out := make([]kube.Object, len(objects))
	for i, o := range objects {
		out[i] = o.WithAnnotation(key, value)
	}
	return out
}

// MergedNamespaces returns each of the plan's Namespaces once, for an engine in which an object has one owner.
func MergedNamespaces(p plan.Plan) []kube.Object {
	var all []kube.Object
	for _, r := range p.Releases {
		all = append(all, r.Namespaces...)
	}
	merged, _ := plan.MergeNamespaces(all)
	return merged
}

// NamespacesOnce returns a plan in which only the first release to declare a Namespace holds it,
// with what all the releases say of it.
func NamespacesOnce(p plan.Plan) plan.Plan {
	remaining := MergedNamespaces(p) // in the order of their first declarations
	return p.Map(func(r plan.Release) plan.Release {
		r.Namespaces = nil
		for len(remaining) > 0 && slices.Contains(r.Declares, remaining[0].Name()) {
			r.Namespaces = append(r.Namespaces, remaining[0])
			remaining = remaining[1:]
		}
		return r
	})
}

// UniteNamespaces returns a rendered plan in which each copy of a Namespace has what all the chosen
// releases say of it, for an engine that takes only the first.
func UniteNamespaces(p plan.Plan, chosen func(plan.Rendered) bool) plan.Plan {
	var declared []kube.Object
	for _, r := range p.Releases {
		rendered, _ := r.Rendered()
		for _, o := range rendered.Objects() {
			if chosen(rendered) && o.IsNamespace() && !steps.IsImplied(o) {
				declared = append(declared, o)
			}
		}
	}
	merged, names := plan.MergeNamespaces(declared)
	united := func(o kube.Object) kube.Object {
		if i := slices.Index(names, o.Name()); i >= 0 && o.IsNamespace() {
			return merged[i]
		}
		return o
	}
	return p.Map(func(r plan.Release) plan.Release {
		if rendered, _ := r.Rendered(); chosen(rendered) {
			r.Content = mapObjects(rendered, united)
		}
		return r
	})
}

func mapObjects(rendered plan.Rendered, change func(kube.Object) kube.Object) plan.Rendered {
	rendered.Steps = slices.Clone(rendered.Steps)
	for i, step := range rendered.Steps {
		objects := make([]kube.Object, len(step.Objects))
		for j, o := range step.Objects {
			objects[j] = change(o)
		}
		rendered.Steps[i].Objects = objects
	}
	return rendered
}
