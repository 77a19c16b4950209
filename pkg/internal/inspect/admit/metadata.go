package admit

import (
	"reflect"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const maxAnnotationBytes = apivalidation.TotalAnnotationSizeLimitB

// validateMetadataOnly is for an object without a Go type, whose metadata has one all the same.
func (v *validator) validateMetadataOnly(root *field, nameFormat format) {
	v.validateMetadataTypes(root)
	v.validateMetadata(root.child("metadata"), nameFormat)
	v.validateNewMetadata(root.child("metadata"))
}

func (v *validator) validateMetadataTypes(root *field) {
	v.validateTypes(root.child("metadata"), reflect.TypeFor[metav1.ObjectMeta](), nil)
}

func (v *validator) validateNewMetadata(metadata *field) {
	for _, key := range []string{"uid", "managedFields"} {
		if f := metadata.child(key); !f.IsEmpty() {
			v.fail(f, "is for the API server to set").
				onlyServerSide().
				withHint("remove it: server-side apply refuses it in a new object")
		}
	}
}

func (v *validator) validateMetadata(metadata *field, nameFormat format) {
	v.hasFormat(metadata.child("name"), nameFormat)
	v.hasFormat(metadata.child("namespace"), dnsLabel())
	v.validateLabels(metadata.child("labels"))
	v.validateAnnotations(metadata.child("annotations"))
	for _, finalizer := range metadata.child("finalizers").children() {
		v.hasFormat(finalizer, labelKey())
	}
	for _, owner := range metadata.child("ownerReferences").children() {
		for _, key := range []string{"apiVersion", "kind", "name"} {
			v.require(owner.child(key))
		}
		// A template can only get a uid from lookup, which finds nothing here and leaves the key empty.
		if uid := owner.child("uid"); uid.Node == nil {
			v.require(uid)
		}
	}
}

func (v *validator) validateLabels(labels *field) {
	for _, label := range labels.children() {
		if !labelKey().accepts(label.key()) {
			v.failKey(label, labelKey())
		}
		v.hasFormat(label, labelValue())
	}
}

func (v *validator) validateAnnotations(annotations *field) {
	size := 0
	for _, annotation := range annotations.children() {
		size += len(annotation.key()) + len(annotation.Str())
		if !labelKey().accepts(strings.ToLower(annotation.key())) {
			v.failKey(annotation, labelKey())
		}
	}
	if size > maxAnnotationBytes {
		v.fail(annotations, "hold %d bytes, over the limit of %d", size, maxAnnotationBytes)
	}
}

func (v *validator) failKey(entry *field, want format) {
	v.fail(entry, "has an invalid key: it must be %s", want.description)
}
