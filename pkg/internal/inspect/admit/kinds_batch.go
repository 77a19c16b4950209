package admit

import (
	"cmp"
	"maps"
	_ "time/tzdata" // for a CronJob's time zone: a CI image may have no zone files

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	jobutil "k8s.io/kubernetes/pkg/api/job"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/batch/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/utils/ptr"
)

func batchKinds(s Server) kinds {
	return kinds{"Job": s.jobRules(), "CronJob": s.cronJobRules()}
}

func (s Server) cronJobRules() rules[*batch.CronJob] {
	jobSpec := func(o *batch.CronJob) *batch.JobSpec { return &o.Spec.JobTemplate.Spec }
	w := workload[batch.CronJob]{
		template: func(o *batch.CronJob) *core.PodTemplateSpec { return &jobSpec(o).Template },
		create:   validation.ValidateCronJobCreate,
		update:   validation.ValidateCronJobUpdate,
	}
	prepare := func(next, stored *batch.CronJob) {
		jobutil.DropDisabledFields(jobSpec(next), partOf(stored, jobSpec))
		w.prepare(next, stored)
	}
	return rules[*batch.CronJob]{prepare: prepare, validate: w.validator(s)}
}

func (s Server) jobRules() rules[*batch.Job] {
	w := workload[batch.Job]{
		template: func(o *batch.Job) *core.PodTemplateSpec { return &o.Spec.Template },
		create: func(next *batch.Job, options podOptions) errorList {
			return validation.ValidateJobCreate(next,
				validation.JobValidationOptions{PodValidationOptions: options, RequirePrefixedLabels: true})
		},
		update: validateJobUpdate,
	}
	prepare := func(next, stored *batch.Job) {
		if stored == nil && !utilfeature.DefaultFeatureGate.Enabled(features.JobManagedBy) {
			next.Spec.ManagedBy = nil
		}
		jobutil.DropDisabledFields(&next.Spec, partOf(stored, func(o *batch.Job) *batch.JobSpec { return &o.Spec }))
		w.prepare(next, stored)
	}
	return rules[*batch.Job]{allocate: allocateSelector, prepare: prepare, validate: w.validator(s)}
}

// validateJobUpdate lets parts of the template change while a Job is suspended.
func validateJobUpdate(next, stored *batch.Job, pod podOptions) errorList {
	isSuspended := ptr.Deref(stored.Spec.Suspend, false)
	isUnstarted := stored.Status.StartTime == nil
	hasStopped := validation.IsConditionTrue(stored.Status.Conditions, batch.JobSuspended)
	isIdle := isSuspended && (isUnstarted || hasStopped) && stored.Status.Active == 0
	gate := utilfeature.DefaultFeatureGate
	options := validation.JobValidationOptions{
		PodValidationOptions:             pod,
		AllowMutableSchedulingDirectives: isSuspended && isUnstarted,
		AllowMutablePodResources:         isIdle && gate.Enabled(features.MutablePodResourcesForSuspendedJobs),
	}
	if gate.Enabled(features.MutableSchedulingDirectivesForSuspendedJobs) {
		options.AllowMutableSchedulingDirectives = isIdle
	}
	next.Status = stored.Status
	return validation.ValidateJobUpdate(next, stored, options)
}

// allocateSelector generates the selector of a new Job. An update keeps it, as a patch does.
func allocateSelector(next, stored *batch.Job) {
	if stored == nil {
		if !ptr.Deref(next.Spec.ManualSelector, false) {
			generateSelector(next)
		}
		return
	}
	if stored.Spec.Selector == nil {
		generateSelector(stored)
		generateSelector(next)
	}
}

func generateSelector(job *batch.Job) {
	uid := string(job.UID)
	job.Spec.Template.Labels = withLabels(job.Spec.Template.Labels, map[string]string{
		batch.LegacyJobNameLabel:       job.Name,
		batch.JobNameLabel:             job.Name,
		batch.LegacyControllerUidLabel: uid,
		batch.ControllerUidLabel:       uid,
	})
	job.Spec.Selector = cmp.Or(job.Spec.Selector, &metav1.LabelSelector{})
	job.Spec.Selector.MatchLabels = withLabels(job.Spec.Selector.MatchLabels,
		map[string]string{batch.ControllerUidLabel: uid})
}

// withLabels returns the generated labels, overridden by an object's own.
func withLabels(own, generated map[string]string) map[string]string {
	maps.Copy(generated, own)
	return generated
}
