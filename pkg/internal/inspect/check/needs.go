package check

import (
	"cmp"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// Needs returns the objects that a check looks for on behalf of o, so that a caller can read them from a real cluster.
func Needs(o render.Object, releaseNamespace string) []kube.ID {
	namespace := cmp.Or(o.Namespace(), releaseNamespace)
	ids := []kube.ID{kube.NamespaceID(namespace)}
	if class := o.Node.Get("spec", "storageClassName").Str(); class != "" && o.Kind() == "PersistentVolumeClaim" {
		ids = append(ids, kube.ID{Group: "storage.k8s.io", Kind: "StorageClass", Name: class})
	}
	if deletesScaledClaims(o.Object) {
		ids = append(ids, surplusPod(o.Object, namespace))
	}
	if admit.PodSpec(o.Object) != nil {
		for _, ref := range podReferences(o, namespace) {
			ids = append(ids, ref.target)
		}
	}
	return ids
}
