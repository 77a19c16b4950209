package conn

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// IsInvalid reports whether the server refused a manifest for what it holds. One that does not fit the
// schema has no status of its own.
func IsInvalid(err error) bool {
	return err != nil && (apierrors.IsInvalid(err) || strings.Contains(err.Error(), "to create typed"))
}

// ForDisplay leaves out what the server maintains, and an annotation that may hold a whole Secret.
func ForDisplay(u *unstructured.Unstructured) *yml.Node {
	n := yml.From(u.Object).With("status", nil)
	n = n.Delete(yml.Keys("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
	metadata := n.Get("metadata").With("generation", nil).With("resourceVersion", nil).With("managedFields", nil)
	if metadata.Get("annotations").IsEmpty() {
		metadata = metadata.With("annotations", nil)
	}
	return n.With("metadata", metadata)
}
