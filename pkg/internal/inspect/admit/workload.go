package admit

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// PodSpec returns the path to the spec of the Pods that a built-in object makes, or nil.
func PodSpec(o kube.Object) yml.Path {
	switch kindOf(o) {
	case "/Pod":
		return yml.Keys("spec")
	case "/ReplicationController", "apps/Deployment", "apps/DaemonSet", "apps/StatefulSet", "apps/ReplicaSet", "batch/Job":
		return yml.Keys("spec", "template", "spec")
	case "batch/CronJob":
		return yml.Keys("spec", "jobTemplate", "spec", "template", "spec")
	}
	return nil
}

func (j *judge) workload(o kube.Object, root *place) {
	spec := root.in("spec")
	pod := root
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
	if o.Kind() != "StatefulSet" { // there, a negative limit keeps every revision
		j.notNegative(spec, "revisionHistoryLimit")
	}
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
		if job := pod.parent.parent; !job.Get("manualSelector").IsTrue() {
			j.generatedSelector(job)
		}
	case "ReplicationController":
	default:
		j.templateSelector(spec)
		j.strategy(o.Kind(), spec)
		j.oneOf(spec.in("podManagementPolicy"), "OrderedReady", "Parallel")
		if deadline := pod.in("activeDeadlineSeconds"); deadline.isSet() {
			j.fail(deadline, "cannot be set in a %s", o.Kind())
		}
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

// generatedSelector refuses the labels that a selector copied from a Deployment asks for.
func (j *judge) generatedSelector(job *place) {
	for _, label := range job.in("selector", "matchLabels").each() {
		if key := strings.TrimPrefix(label.step.Key, "batch.kubernetes.io/"); key != "job-name" {
			j.fail(job.in("selector"), "is generated for a Job").Hint = "remove it, or set manualSelector: true"
			return
		}
	}
}

func (j *judge) templateSelector(spec *place) {
	selector := spec.in("selector")
	labels := spec.Get("template", "metadata", "labels")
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

func texts(list *yml.Node) []string {
	var out []string
	for _, item := range list.List() {
		out = append(out, item.Str())
	}
	return out
}
