package admit

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/values"
)

// PodSpec returns the path to the spec of the Pods that a built-in object makes, or nil.
func PodSpec(o kube.Object) values.Path {
	switch kindOf(o) {
	case "/Pod":
		return values.Keys("spec")
	case "/ReplicationController", "apps/Deployment", "apps/DaemonSet", "apps/StatefulSet", "apps/ReplicaSet", "batch/Job":
		return values.Keys("spec", "template", "spec")
	case "batch/CronJob":
		return values.Keys("spec", "jobTemplate", "spec", "template", "spec")
	}
	return nil
}

func (j *judge) workload(o kube.Object, root *place) {
	spec, pod := root.in("spec"), root
	for _, step := range PodSpec(o) {
		pod = pod.in(step.Key)
	}
	if o.Kind() != "Pod" {
		j.labelsAndAnnotations(pod.parent.in("metadata"))
	}
	// The names of these kinds go into labels or other names, with a suffix.
	if limit := map[string]int{"CronJob": 52, "StatefulSet": 52, "Job": 63}[o.Kind()]; limit > 0 && len(o.Name()) > limit {
		j.fail(root.in("metadata", "name"), "has %d characters, and a %s can have %d", len(o.Name()), o.Kind(), limit)
	}
	j.notNegative(spec, "replicas", "minReadySeconds")
	restart := []string{"Always"}
	switch o.Kind() {
	case "Pod":
		restart = append(restart, "OnFailure", "Never")
	case "CronJob":
		j.schedule(spec.in("schedule"))
		j.oneOf(spec.in("concurrencyPolicy"), "Allow", "Forbid", "Replace")
		fallthrough
	case "Job":
		j.notNegative(pod.parent.parent, "parallelism", "completions", "backoffLimit", "ttlSecondsAfterFinished")
		restart = []string{"OnFailure", "Never"}
	case "ReplicationController":
	default:
		j.templateSelector(spec)
		j.strategy(o.Kind(), spec)
	}
	var claims []string
	for _, claim := range spec.in("volumeClaimTemplates").each() {
		claims = append(claims, claim.Get("metadata", "name").Str())
		j.claim(claim.in("spec"))
	}
	j.code = InvalidPod
	if policy := pod.in("restartPolicy"); policy.IsEmpty() && restart[0] != "Always" {
		j.fail(policy, "is required in a %s", o.Kind()).Hint = "set it to Never or OnFailure"
	} else {
		j.oneOf(policy, restart...)
	}
	j.pod(pod, claims)
}

func (j *judge) strategy(kind string, spec *place) {
	if kind != "Deployment" {
		j.oneOf(spec.in("updateStrategy", "type"), "RollingUpdate", "OnDelete")
		return
	}
	j.oneOf(spec.in("strategy", "type"), "RollingUpdate", "Recreate")
	if rolling := spec.in("strategy", "rollingUpdate"); rolling.isSet() && spec.Get("strategy", "type").Str() == "Recreate" {
		j.fail(rolling, "cannot be set with the type Recreate")
	}
}

func (j *judge) templateSelector(spec *place) {
	selector, labels := spec.in("selector"), spec.Get("template", "metadata", "labels")
	if selector.Get("matchLabels").IsEmpty() && selector.Get("matchExpressions").IsEmpty() {
		j.fail(selector, "is required, with matchLabels or matchExpressions")
		return
	}
	j.selector(selector)
	misses := func(p *place) {
		j.fail(p, "does not match the labels of the Pod template").Hint = "make spec.template.metadata.labels agree with it"
	}
	for _, want := range selector.in("matchLabels").each() {
		if label := labels.Get(want.step.Key); label == nil || label.Str() != want.Str() {
			misses(want)
		}
	}
	for _, e := range selector.in("matchExpressions").each() {
		label := labels.Get(e.Get("key").Str())
		in := label != nil && slices.Contains(texts(e.Get("values")), label.Str())
		if map[string]bool{"In": !in, "NotIn": in, "Exists": label == nil, "DoesNotExist": label != nil}[e.Get("operator").Str()] {
			misses(e)
		}
	}
}

func texts(list *values.Node) []string {
	var out []string
	for _, item := range list.List() {
		out = append(out, item.Str())
	}
	return out
}
