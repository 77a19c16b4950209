package admit

import (
	"cmp"
	"context"
	"fmt"

	declarative "k8s.io/apimachinery/pkg/api/validate"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// someUID stands for the one that the server gives an object.
const someUID = "00000000-0000-4000-8000-000000000000"

// servedKind takes objects of one kind and version through the steps of a request, with Kubernetes' own packages.
// Its methods must run within [versionedGates.emulate].
type servedKind struct {
	strategy
	id     schema.GroupVersionKind
	scheme *runtime.Scheme
}

// decode returns an object in its internal type, with its defaults.
func (k *servedKind) decode(n *yml.Node) (runtime.Object, error) {
	versioned, err := k.scheme.New(k.id)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(n.SentJSON(), versioned); err != nil {
		return nil, err
	}
	k.scheme.Default(versioned)
	return k.scheme.UnsafeConvertToVersion(versioned, runtime.InternalGroupVersioner)
}

// encode undoes decode. Like the server, it sets the defaults again, since conversion can empty a field.
func (k *servedKind) encode(object runtime.Object) (*yml.Node, error) {
	versioned, err := k.scheme.ConvertToVersion(object, k.id.GroupVersion())
	if err != nil {
		return nil, err
	}
	k.scheme.Default(versioned)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
	return yml.From(fields), err
}

// isStored tells an object that was read from a cluster from a manifest.
func isStored(n *yml.Node) bool { return n.Get("metadata", "uid").Str() != "" }

// load returns an object as the server would hold it.
func (k *servedKind) load(n *yml.Node) (runtime.Object, error) {
	if isStored(n) {
		object, err := k.decode(n)
		if err == nil { // what is in use stays, whatever the gates say
			k.prepareObject(object, object.DeepCopyObject())
		}
		return object, err
	}
	object, err := k.decode(n.With("status", nil))
	if err == nil {
		k.prepareObject(object, nil)
	}
	return object, err
}

// withDefaults returns n itself if it does not decode.
func (k *servedKind) withDefaults(n *yml.Node) *yml.Node {
	object, err := k.load(n)
	if err != nil {
		return n
	}
	stored, err := k.encode(object)
	if err != nil {
		return n
	}
	if !isStored(n) {
		return stored.With("status", nil)
	}
	return stored
}

// create validates a new object. If like is not nil, the object gets its uid.
func (k *servedKind) create(n *yml.Node, like runtime.Object) (errs errorList) {
	defer refuseOnPanic(&errs)
	object, err := k.decode(n.With("status", nil))
	if err != nil {
		return errorList{k8sfield.InternalError(nil, err)}
	}
	meta := k.identify(object)
	meta.SetUID(someUID)
	if like != nil {
		meta.SetUID(cmp.Or(metaOf(like).GetUID(), someUID))
	}
	k.allocateFor(object, nil)
	k.prepareObject(object, nil)
	return k.validate(object, nil)
}

// update validates n as the replacement of stored, which it leaves as it is.
func (k *servedKind) update(n *yml.Node, stored runtime.Object) (errs errorList) {
	defer refuseOnPanic(&errs)
	object, err := k.decode(n.With("status", nil))
	if err != nil {
		return errorList{k8sfield.InternalError(nil, err)}
	}
	stored = stored.DeepCopyObject()
	uid := cmp.Or(metaOf(stored).GetUID(), someUID)
	for _, meta := range []metav1.Object{k.identify(object), k.identify(stored)} {
		meta.SetUID(uid)
		meta.SetResourceVersion("1")
	}
	metaOf(object).SetNamespace(metaOf(stored).GetNamespace()) // the request's own
	k.allocateFor(object, stored)
	k.prepareObject(object, stored)
	errs = apivalidation.ValidateObjectMetaAccessorUpdate(metaOf(object), metaOf(stored), k8sfield.NewPath("metadata"))
	return append(errs, k.validate(object, stored)...)
}

func metaOf(object runtime.Object) metav1.Object {
	meta, _ := object.(metav1.Object) // every kind with a strategy has metadata
	return meta
}

// identify gives an object the name and the namespace of its request, and clears what the server keeps for itself.
func (k *servedKind) identify(object runtime.Object) metav1.Object {
	meta := metaOf(object)
	if prefix := meta.GetGenerateName(); meta.GetName() == "" && prefix != "" {
		meta.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + "xxxxx")
	}
	meta.SetNamespace(cmp.Or(meta.GetNamespace(), metav1.NamespaceDefault))
	if !k.isNamespaced() {
		meta.SetNamespace("")
	}
	meta.SetGeneration(1)
	meta.SetManagedFields(nil)
	meta.SetCreationTimestamp(metav1.Time{})
	meta.SetDeletionTimestamp(nil)
	meta.SetDeletionGracePeriodSeconds(nil)
	return meta
}

// validate applies the kind's rules, those of all metadata, and the declarative ones.
func (k *servedKind) validate(object, stored runtime.Object) errorList {
	errs := k.validateObject(object, stored)
	if len(errs) == 0 {
		isPathSegment := func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
		errs = apivalidation.ValidateObjectMetaAccessor(
			metaOf(object), k.isNamespaced(), isPathSegment, k8sfield.NewPath("metadata"))
	}
	return append(errs, k.validateDeclaratively(object, stored)...)
}

// validateDeclaratively applies the rules that are generated from the tags of the types. It leaves out those that are
// not stable yet, which repeat a written one.
func (k *servedKind) validateDeclaratively(object, stored runtime.Object) errorList {
	ctx := context.Background()
	options := gates.current.Load().enabled
	versioned, err := k.scheme.ConvertToVersion(object, k.id.GroupVersion())
	if err != nil {
		return errorList{k8sfield.InternalError(nil, err)}
	}
	if stored == nil {
		return declarative.FilterEnforcedDeclarativeErrors(ctx, k.scheme.Validate(ctx, options, versioned), false)
	}
	old, err := k.scheme.ConvertToVersion(stored, k.id.GroupVersion())
	if err != nil {
		return errorList{k8sfield.InternalError(nil, err)}
	}
	errs := k.scheme.ValidateUpdate(ctx, options, versioned, old)
	return declarative.FilterEnforcedDeclarativeErrors(ctx, errs, false)
}

// refuseOnPanic does as the server, which answers a request that crashes its validation with an error.
func refuseOnPanic(errs *errorList) {
	if cause := recover(); cause != nil {
		*errs = errorList{k8sfield.InternalError(nil, fmt.Errorf("%v", cause))}
	}
}
