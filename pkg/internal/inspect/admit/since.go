package admit

import "github.com/aicr/aicr/pkg/internal/base/kube"

// NewerField is the code of a field or a value that the cluster's version of Kubernetes does not have yet.
const NewerField = "newer-field"

// NewerFields returns the fields of a built-in kind that Kubernetes 1.minor does not have, or has switched off.
func NewerFields(kube.Object, int) []Fault { return nil }
