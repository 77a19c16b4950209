package template

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// orderingHooks are those that a manifest uses only to run before or after its chart.
func orderingHooks() []string {
	return []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
		"crd-install", "test", "test-success", "test-failure",
	}
}

func deleteHooks() []string { return []string{"pre-delete", "post-delete"} }

// withoutOrderingHooks keeps only an object's delete hooks. The release's place gives the order, and
// Helm would neither upgrade nor uninstall a hook.
func withoutOrderingHooks(o kube.Object, d *diag.List) kube.Object {
	annotationsPath := yml.Keys("metadata", "annotations")
	annotations := o.Node.Lookup(annotationsPath)
	if annotations.Get(kube.HookAnnotation) == nil {
		return o
	}
	var kept []string
	for _, hook := range o.Hooks() {
		if slices.Contains(orderingHooks(), hook) {
			continue
		}
		if !slices.Contains(deleteHooks(), hook) {
			d.Errorf(annotations.At(kube.HookAnnotation), "Helm has no hook %q, and would leave the object out", hook).
				WithChoices(hook, slices.Concat(deleteHooks(), orderingHooks()))
		}
		kept = append(kept, hook)
	}
	if len(kept) > 0 {
		return o.WithAnnotation(kube.HookAnnotation, strings.Join(kept, ","))
	}
	for _, key := range []string{kube.HookAnnotation, kube.HookWeightAnnotation, kube.HookDeleteAnnotation} {
		annotations = annotations.With(key, nil)
	}
	return kube.Object{Node: o.Node.Put(annotationsPath, annotations)}
}
