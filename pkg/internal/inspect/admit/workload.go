package admit

import (
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// PodSpec returns the path to the spec of the Pods that a built-in object makes, or nil.
func PodSpec(o kube.Object) yml.Path {
	switch groupKind(o) {
	case "/Pod":
		return yml.Keys("spec")
	case "apps/Deployment", "apps/DaemonSet", "apps/StatefulSet", "apps/ReplicaSet",
		"/ReplicationController", "batch/Job":
		return yml.Keys("spec", "template", "spec")
	case "batch/CronJob":
		return yml.Keys("spec", "jobTemplate", "spec", "template", "spec")
	}
	return nil
}

// validateStatefulSetName goes beyond the server, which takes the StatefulSet and then refuses each of its Pods.
func (v *validator) validateStatefulSetName(name *field) {
	const limit = 52 // the name and a hash go into a label
	if len(name.Str()) > limit {
		v.fail(name, "has %d characters, and a StatefulSet can have %d", len(name.Str()), limit)
	}
}
