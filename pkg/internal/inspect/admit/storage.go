package admit

import "slices"

func (v *validator) validateClaim(spec *field) {
	v.validateVolumeAccess(spec)
	storage := spec.child("resources", "requests", "storage")
	v.require(storage)
	if size, ok := storage.quantity(); ok && size.Sign() <= 0 {
		v.fail(storage, "must be greater than zero")
	}
	v.validateLabelSelector(spec.child("selector"))
}

func (v *validator) validatePersistentVolume(spec *field) {
	v.validateVolumeAccess(spec)
	v.require(spec.child("capacity", "storage"))
	v.oneOf(spec.child("persistentVolumeReclaimPolicy"), "Retain", "Delete", "Recycle")
	if spec.child("local").isSet() || spec.child("nodeAffinity").isSet() {
		v.validateNodeSelector(spec.child("nodeAffinity", "required"))
	}
}

// validateVolumeAccess takes what a PersistentVolume and a claim have in common.
func (v *validator) validateVolumeAccess(spec *field) {
	modes := spec.child("accessModes")
	v.require(modes)
	for _, mode := range modes.children() {
		v.requireOneOf(mode, "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
		isOther := func(other string) bool { return other != mode.Str() }
		if mode.Str() == "ReadWriteOncePod" && slices.ContainsFunc(stringsOf(modes.Node), isOther) {
			v.fail(mode, "cannot be combined with another mode")
		}
	}
	v.oneOf(spec.child("volumeMode"), "Filesystem", "Block")
	v.hasFormat(spec.child("storageClassName"), dnsSubdomain())
}

func (v *validator) validateStorageClass(root *field) {
	v.require(root.child("provisioner"))
	v.oneOf(root.child("reclaimPolicy"), "Retain", "Delete")
	v.oneOf(root.child("volumeBindingMode"), "Immediate", "WaitForFirstConsumer")
}
