package admit

import (
	"strings"

	"github.com/robfig/cron/v3"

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

// validateWorkload takes a Pod, or an object with a Pod template.
func (v *validator) validateWorkload(o kube.Object, root *field) {
	kind := o.Kind()
	spec := root.child("spec")
	podSpec := root
	for _, step := range PodSpec(o) {
		podSpec = podSpec.child(step.Key)
	}
	if kind != "Pod" {
		template := podSpec.parent
		v.validateLabels(template.child("metadata", "labels"))
		v.validateAnnotations(template.child("metadata", "annotations"))
	}
	v.validateWorkloadName(kind, root.child("metadata", "name"))
	v.notNegative(spec, "replicas", "minReadySeconds")
	if kind != "StatefulSet" { // there, a negative limit keeps every revision
		v.notNegative(spec, "revisionHistoryLimit")
	}
	switch kind {
	case "CronJob":
		v.validateCronJob(spec)
	case "Job":
		v.validateJob(spec)
	case "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet":
		v.validateController(kind, spec)
	}
	var claimNames []string
	for _, claim := range spec.child("volumeClaimTemplates").children() {
		claimNames = append(claimNames, claim.Get("metadata", "name").Str())
		v.validateClaim(claim.child("spec"))
	}

	v.code = InvalidPod
	v.validateRestartPolicy(kind, podSpec.child("restartPolicy"))
	v.validatePodSpec(podSpec, claimNames)
}

// validateWorkloadName limits the names that go into labels, or into other names with a suffix.
func (v *validator) validateWorkloadName(kind string, name *field) {
	limits := map[string]int{"CronJob": 52, "StatefulSet": 52, "Job": 63}
	if limit, found := limits[kind]; found && len(name.Str()) > limit {
		v.fail(name, "has %d characters, and a %s can have %d", len(name.Str()), kind, limit)
	}
}

func (v *validator) validateRestartPolicy(kind string, policy *field) {
	switch kind {
	case "Pod":
		v.oneOf(policy, "Always", "OnFailure", "Never")
	case "Job", "CronJob":
		if policy.IsEmpty() { // the default is Always
			v.fail(policy, "is required in a %s", kind).withHint("set it to Never or OnFailure")
		}
		v.oneOf(policy, "OnFailure", "Never")
	default:
		v.oneOf(policy, "Always")
	}
}

// validateController takes the spec of a kind of the group apps.
func (v *validator) validateController(kind string, spec *field) {
	v.validateTemplateSelector(spec)
	v.validateUpdateStrategy(kind, spec)
	v.oneOf(spec.child("podManagementPolicy"), "OrderedReady", "Parallel")
	if deadline := spec.child("template", "spec", "activeDeadlineSeconds"); deadline.isSet() {
		v.fail(deadline, "cannot be set in a %s", kind)
	}
}

func (v *validator) validateTemplateSelector(spec *field) {
	selector := spec.child("selector")
	if selector.Get("matchLabels").IsEmpty() && selector.Get("matchExpressions").IsEmpty() {
		v.fail(selector, "is required, with matchLabels or matchExpressions")
		return
	}
	v.validateLabelSelector(selector)
	for _, term := range unmatchedTerms(selector, spec.Get("template", "metadata", "labels")) {
		v.fail(term, "does not match the labels of the Pod template").
			withHint("make spec.template.metadata.labels agree with it")
	}
}

func (v *validator) validateCronJob(spec *field) {
	v.validateSchedule(spec.child("schedule"))
	v.hasFormat(spec.child("timeZone"), timeZone())
	v.oneOf(spec.child("concurrencyPolicy"), "Allow", "Forbid", "Replace")
	v.validateJob(spec.child("jobTemplate", "spec"))
}

func (v *validator) validateSchedule(schedule *field) {
	if !v.require(schedule) {
		return
	}
	if strings.Contains(schedule.Str(), "TZ") {
		v.fail(schedule, "cannot name a time zone").withHint("use spec.timeZone")
		return
	}
	if _, err := cron.ParseStandard(schedule.Str()); err != nil {
		v.fail(schedule, "is %q, which is not a cron schedule", schedule.Str()).
			withHint(`give minute, hour, day, month and weekday, as in "0 3 * * 1"`)
	}
}

func (v *validator) validateJob(spec *field) {
	v.notNegative(spec, "parallelism", "completions", "backoffLimit", "ttlSecondsAfterFinished")
	v.oneOf(spec.child("completionMode"), "NonIndexed", "Indexed")
	// Without either number, both default to 1.
	isUncounted := spec.child("parallelism").isSet() && !spec.child("completions").isSet()
	if isUncounted && spec.Get("completionMode").Str() == "Indexed" {
		v.fail(spec.child("completions"), "is required in an Indexed Job")
	}
	if spec.Get("manualSelector").IsTrue() {
		return
	}
	// Kubernetes generates the selector, so one that was copied from a Deployment is refused.
	selector := spec.child("selector")
	for _, label := range selector.child("matchLabels").children() {
		if strings.TrimPrefix(label.key(), "batch.kubernetes.io/") != "job-name" {
			v.fail(selector, "is generated for a Job").withHint("remove it, or set manualSelector: true")
			return
		}
	}
}
