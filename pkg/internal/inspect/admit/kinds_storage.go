package admit

import (
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/apis/storage"
	"k8s.io/kubernetes/pkg/apis/storage/validation"
	"k8s.io/kubernetes/pkg/features"
)

func storageKinds(s Server) kinds {
	validateCapacity := func(next *storage.CSIStorageCapacity) errorList {
		return validation.ValidateCSIStorageCapacity(next, validation.CSIStorageCapacityValidateOptions{})
	}
	return kinds{
		"CSINode": clusterScoped(validation.ValidateCSINode, validation.ValidateCSINodeUpdate),
		"VolumeAttachment": clusterScoped(
			validation.ValidateVolumeAttachment, validation.ValidateVolumeAttachmentUpdate),
		"VolumeAttributesClass": clusterScoped(
			validation.ValidateVolumeAttributesClass, validation.ValidateVolumeAttributesClassUpdate),
		"CSIDriver": rules[*storage.CSIDriver]{
			clusterScoped: true,
			prepare:       dropDisabledDriverFields,
			create:        validation.ValidateCSIDriver,
			update:        validation.ValidateCSIDriverUpdate,
		},
		"CSIStorageCapacity": rules[*storage.CSIStorageCapacity]{
			validate: always(validateCapacity),
			update:   validation.ValidateCSIStorageCapacityUpdate,
		},
		"StorageClass": rules[*storage.StorageClass]{
			clusterScoped: true,
			validate:      always(validation.ValidateStorageClass),
			update:        s.validateStorageClassUpdate,
		},
	}
}

// validateStorageClassUpdate adds that before 1.36 empty parameters differ from none, which is how they are stored.
func (s Server) validateStorageClassUpdate(next, stored *storage.StorageClass) errorList {
	errs := validation.ValidateStorageClassUpdate(next, stored)
	if s.Minor < 36 && next.Parameters != nil && len(next.Parameters)+len(stored.Parameters) == 0 {
		const reason = "before Kubernetes 1.36 an update must leave out an empty map"
		errs = append(errs, k8sfield.Forbidden(k8sfield.NewPath("parameters"), reason))
	}
	return errs
}

func dropDisabledDriverFields(next, _ *storage.CSIDriver) {
	gate := utilfeature.DefaultFeatureGate
	if !gate.Enabled(features.SELinuxMountReadWriteOncePod) {
		next.Spec.SELinuxMount = nil
	}
	if !gate.Enabled(features.MutableCSINodeAllocatableCount) {
		next.Spec.NodeAllocatableUpdatePeriodSeconds = nil
	}
	if !gate.Enabled(features.CSIServiceAccountTokenSecrets) {
		next.Spec.ServiceAccountTokenInSecrets = nil
	}
	if !gate.Enabled(features.VolumeLimitScaling) {
		next.Spec.PreventPodSchedulingIfMissing = nil
	}
}
