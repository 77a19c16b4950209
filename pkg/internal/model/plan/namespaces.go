package plan

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// SplitNamespaces takes the Namespaces out of objects, and marks them as never to be deleted.
func SplitNamespaces(objects []kube.Object) (namespaces, others []kube.Object) {
	for _, o := range objects {
		if o.IsNamespace() {
			namespaces = append(namespaces, o.WithAnnotation(kube.PolicyAnnotation, "keep"))
		} else {
			others = append(others, o)
		}
	}
	return namespaces, others
}

// MergeNamespaces joins declarations of one name, since the second apply would undo the first.
func MergeNamespaces(namespaces []kube.Object) (merged []kube.Object, names []string) {
	for _, namespace := range namespaces {
		if i := slices.Index(names, namespace.Name()); i >= 0 {
			merged[i].Node = yml.Merge(merged[i].Node, namespace.Node)
			continue
		}
		merged = append(merged, namespace)
		names = append(names, namespace.Name())
	}
	return merged, names
}
