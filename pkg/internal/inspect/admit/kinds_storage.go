package admit

import (
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/apis/storage"
	"k8s.io/kubernetes/pkg/apis/storage/validation"
	"k8s.io/kubernetes/pkg/features"
)

func storageKinds(Server) kinds {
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
			update:        validation.ValidateStorageClassUpdate,
		},
	}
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
