package admit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/api/persistentvolume"
	"k8s.io/kubernetes/pkg/api/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	volumevalidation "k8s.io/kubernetes/pkg/volume/validation"
)

func coreKinds(s Server) kinds {
	return kinds{
		"ConfigMap":             namespaced(validation.ValidateConfigMap, validation.ValidateConfigMapUpdate),
		"Endpoints":             namespaced(validation.ValidateEndpointsCreate, validation.ValidateEndpointsUpdate),
		"Event":                 eventRules(),
		"LimitRange":            rules[*core.LimitRange]{validate: always(validation.ValidateLimitRange)},
		"Namespace":             namespaceRules(),
		"Node":                  nodeRules(),
		"PersistentVolume":      volumeRules(),
		"PersistentVolumeClaim": claimRules(),
		"Pod":                   s.podRules(),
		"PodTemplate":           s.podTemplateRules(),
		"ReplicationController": s.replicationControllerRules(),
		"ResourceQuota":         namespaced(validation.ValidateResourceQuota, validation.ValidateResourceQuotaUpdate),
		"Secret":                namespaced(validation.ValidateSecret, validation.ValidateSecretUpdate),
		"Service":               serviceRules(),
		"ServiceAccount":        namespaced(validation.ValidateServiceAccount, validation.ValidateServiceAccountUpdate),
	}
}

func eventRules() rules[*core.Event] {
	return namespaced(
		func(next *core.Event) errorList {
			return validation.ValidateEventCreate(next, corev1.SchemeGroupVersion)
		},
		func(next, stored *core.Event) errorList {
			return validation.ValidateEventUpdate(next, stored, corev1.SchemeGroupVersion)
		})
}

func nodeRules() rules[*core.Node] {
	return rules[*core.Node]{
		clusterScoped: true,
		validate:      always(validation.ValidateNode),
		update:        validation.ValidateNodeUpdate,
	}
}

func namespaceRules() rules[*core.Namespace] {
	return rules[*core.Namespace]{
		clusterScoped: true,
		prepare: func(next, stored *core.Namespace) {
			if stored != nil {
				next.Spec.Finalizers = stored.Spec.Finalizers
			} else if !slices.Contains(next.Spec.Finalizers, core.FinalizerKubernetes) {
				next.Spec.Finalizers = append(next.Spec.Finalizers, core.FinalizerKubernetes)
			}
		},
		validate: always(validation.ValidateNamespace),
		update:   validation.ValidateNamespaceUpdate,
	}
}

func volumeRules() rules[*core.PersistentVolume] {
	specOf := func(volume *core.PersistentVolume) *core.PersistentVolumeSpec { return &volume.Spec }
	return rules[*core.PersistentVolume]{
		clusterScoped: true,
		prepare: func(next, stored *core.PersistentVolume) {
			persistentvolume.DropDisabledSpecFields(&next.Spec, partOf(stored, specOf))
		},
		validate: func(next, stored *core.PersistentVolume) errorList {
			errs := volumevalidation.ValidatePersistentVolume(next)
			options := validation.ValidationOptionsForPersistentVolume(next, stored)
			if stored == nil {
				return append(errs, validation.ValidatePersistentVolume(next, options)...)
			}
			return append(errs, validation.ValidatePersistentVolumeUpdate(next, stored, options)...)
		},
	}
}

func claimRules() rules[*core.PersistentVolumeClaim] {
	specOf := func(claim *core.PersistentVolumeClaim) *core.PersistentVolumeClaimSpec { return &claim.Spec }
	return rules[*core.PersistentVolumeClaim]{
		prepare: func(next, stored *core.PersistentVolumeClaim) {
			persistentvolumeclaim.DropDisabledFields(&next.Spec, partOf(stored, specOf))
			persistentvolumeclaim.EnforceDataSourceBackwardsCompatibility(&next.Spec, partOf(stored, specOf))
			persistentvolumeclaim.NormalizeDataSources(&next.Spec)
		},
		allocate: bindClaim,
		validate: func(next, stored *core.PersistentVolumeClaim) errorList {
			options := validation.ValidationOptionsForPersistentVolumeClaim(next, stored)
			if stored == nil {
				return validation.ValidatePersistentVolumeClaim(next, options)
			}
			return validation.ValidatePersistentVolumeClaimUpdate(next, stored, options)
		},
	}
}

// bindClaim gives a stored claim that was only a manifest a volume of the size that it asked for.
func bindClaim(next, stored *core.PersistentVolumeClaim) {
	if stored == nil {
		return
	}
	if stored.UID == someUID && stored.Status.Capacity == nil {
		stored.Status.Phase = core.ClaimBound
		stored.Status.Capacity = stored.Spec.Resources.Requests
	}
	next.Status = stored.Status
}
