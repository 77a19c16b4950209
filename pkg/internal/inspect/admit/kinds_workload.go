package admit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/features"
)

type podOptions = validation.PodValidationOptions

// forVersion switches off the rules for Pods that came later than the server, and have no feature gate.
func (s Server) forVersion(options podOptions) podOptions {
	if s.Minor < 32 {
		options.AllowInvalidLabelValueInRequiredNodeAffinity = true
	}
	if s.Minor < 34 {
		options.AllowUserNamespacesWithVolumeDevices = true
	}
	if s.Minor < 36 {
		options.AllowExistingRestartContainerForNonSidecarInitContainer = true
	}
	if s.Minor < 37 && !options.ResourceIsPod {
		options.AllowEmptyImageVolumeReference = true
	}
	return options
}

func (s Server) podRules() rules[*core.Pod] {
	return rules[*core.Pod]{
		allocate: keepDefaultTolerations,
		prepare: func(next, stored *core.Pod) {
			podutil.DropDisabledPodFields(next, stored)
			if stored == nil {
				podutil.DefaultPodLevelResources(next)
			}
		},
		create: func(next *core.Pod) errorList {
			options := podutil.GetValidationOptionsFromPodSpecAndMeta(&next.Spec, nil, &next.ObjectMeta, nil)
			options.ResourceIsPod = true
			return validation.ValidatePodCreate(next, s.forVersion(options))
		},
		update: func(next, stored *core.Pod) errorList {
			options := podutil.GetValidationOptionsFromPodSpecAndMeta(
				&next.Spec, &stored.Spec, &next.ObjectMeta, &stored.ObjectMeta)
			options.ResourceIsPod = true
			return validation.ValidatePodUpdate(next, stored, s.forVersion(options))
		},
	}
}

// keepDefaultTolerations does as the admission plugin that puts these two back into every update.
func keepDefaultTolerations(next, stored *core.Pod) {
	if stored == nil {
		return
	}
	for _, old := range stored.Spec.Tolerations {
		isDefault := old.Key == corev1.TaintNodeNotReady || old.Key == corev1.TaintNodeUnreachable
		covers := func(t core.Toleration) bool {
			return (t.Key == old.Key || t.Key == "") && (t.Effect == core.TaintEffectNoExecute || t.Effect == "")
		}
		if isDefault && old.Effect == core.TaintEffectNoExecute && !slices.ContainsFunc(next.Spec.Tolerations, covers) {
			next.Spec.Tolerations = append(next.Spec.Tolerations, old)
		}
	}
}

// workload has the functions of a kind with a Pod template, whose internal type is T.
type workload[T any] struct {
	template func(*T) *core.PodTemplateSpec
	create   func(next *T, options podOptions) errorList
	update   func(next, stored *T, options podOptions) errorList
}

func (w workload[T]) prepare(next, stored *T) {
	podutil.DropDisabledTemplateFields(w.template(next), partOf(stored, w.template))
}

func (w workload[T]) validator(s Server) func(next, stored *T) errorList {
	return func(next, stored *T) errorList {
		options := podutil.GetValidationOptionsFromPodTemplate(w.template(next), partOf(stored, w.template))
		if stored == nil {
			return w.create(next, s.forVersion(options))
		}
		return w.update(next, stored, s.forVersion(options))
	}
}

func (s Server) podTemplateRules() rules[*core.PodTemplate] {
	w := workload[core.PodTemplate]{
		template: func(o *core.PodTemplate) *core.PodTemplateSpec { return &o.Template },
		create:   validation.ValidatePodTemplate,
		update:   validation.ValidatePodTemplateUpdate,
	}
	return rules[*core.PodTemplate]{prepare: w.prepare, validate: w.validator(s)}
}

func (s Server) replicationControllerRules() rules[*core.ReplicationController] {
	w := workload[core.ReplicationController]{
		template: func(o *core.ReplicationController) *core.PodTemplateSpec { return o.Spec.Template },
		create:   validation.ValidateReplicationController,
		update:   validation.ValidateReplicationControllerUpdate,
	}
	return rules[*core.ReplicationController]{prepare: w.prepare, validate: w.validator(s)}
}

func appsKinds(s Server) kinds {
	deployment := workload[apps.Deployment]{
		template: func(o *apps.Deployment) *core.PodTemplateSpec { return &o.Spec.Template },
		create:   appsvalidation.ValidateDeployment,
		update:   appsvalidation.ValidateDeploymentUpdate,
	}
	daemonSet := workload[apps.DaemonSet]{
		template: func(o *apps.DaemonSet) *core.PodTemplateSpec { return &o.Spec.Template },
		create:   appsvalidation.ValidateDaemonSet,
		update:   appsvalidation.ValidateDaemonSetUpdate,
	}
	replicaSet := workload[apps.ReplicaSet]{
		template: func(o *apps.ReplicaSet) *core.PodTemplateSpec { return &o.Spec.Template },
		create:   appsvalidation.ValidateReplicaSet,
		update:   appsvalidation.ValidateReplicaSetUpdate,
	}
	return kinds{
		"Deployment":  rules[*apps.Deployment]{prepare: deployment.prepare, validate: deployment.validator(s)},
		"ReplicaSet":  rules[*apps.ReplicaSet]{prepare: replicaSet.prepare, validate: replicaSet.validator(s)},
		"StatefulSet": s.statefulSetRules(),
		"DaemonSet": rules[*apps.DaemonSet]{
			allocate: countTemplate, prepare: daemonSet.prepare, validate: daemonSet.validator(s),
		},
		"ControllerRevision": namespaced(
			appsvalidation.ValidateControllerRevisionCreate, appsvalidation.ValidateControllerRevisionUpdate),
	}
}

// countTemplate sets the generation that the server keeps in an annotation, whatever the client sends.
func countTemplate(next, stored *apps.DaemonSet) {
	if stored == nil {
		next.Spec.TemplateGeneration = max(next.Spec.TemplateGeneration, 1)
		return
	}
	next.Spec.TemplateGeneration = stored.Spec.TemplateGeneration
	if !equality.Semantic.DeepEqual(next.Spec.Template, stored.Spec.Template) {
		next.Spec.TemplateGeneration++
	}
}

// statefulSetRules refuses an invalid service name or claim template under every version. Older servers take those,
// and then fail to create the Pods.
func (s Server) statefulSetRules() rules[*apps.StatefulSet] {
	canRecreate := func() bool { return utilfeature.DefaultFeatureGate.Enabled(features.StatefulSetRecreateStrategy) }
	w := workload[apps.StatefulSet]{
		template: func(o *apps.StatefulSet) *core.PodTemplateSpec { return &o.Spec.Template },
		create: func(next *apps.StatefulSet, options podOptions) errorList {
			own := appsvalidation.StatefulSetValidationOptions{AllowStatefulSetRecreateStrategy: canRecreate()}
			return appsvalidation.ValidateStatefulSet(next, own, options)
		},
		update: func(next, stored *apps.StatefulSet, options podOptions) errorList {
			wasRecreated := stored.Spec.UpdateStrategy.Type == apps.RecreateStatefulSetStrategyType
			own := appsvalidation.StatefulSetValidationOptions{
				AllowInvalidServiceName:          true,
				SkipValidateVolumeClaimTemplates: true,
				AllowStatefulSetRecreateStrategy: canRecreate() || wasRecreated,
			}
			return appsvalidation.ValidateStatefulSetUpdate(next, stored, own, options)
		},
	}
	prepare := func(next, stored *apps.StatefulSet) {
		w.prepare(next, stored)
		rolling := next.Spec.UpdateStrategy.RollingUpdate
		if rolling != nil && !utilfeature.DefaultFeatureGate.Enabled(features.MaxUnavailableStatefulSet) {
			rolling.MaxUnavailable = nil
		}
	}
	return rules[*apps.StatefulSet]{prepare: prepare, validate: w.validator(s)}
}
