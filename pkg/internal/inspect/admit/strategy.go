package admit

import (
	"k8s.io/apimachinery/pkg/runtime"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
)

type errorList = k8sfield.ErrorList

// kinds has the kinds of one group, by name.
type kinds map[string]strategy

// strategy is [rules] for any type. It stands in for the kind's strategy in Kubernetes' registry, which would link in
// etcd and gRPC. stored is nil for a new object.
type strategy interface {
	isNamespaced() bool
	prepareObject(next, stored runtime.Object)
	allocateFor(next, stored runtime.Object)
	validateObject(next, stored runtime.Object) errorList
}

// rules is what the server does with one kind, whose internal type is T. Each function may be nil.
type rules[T runtime.Object] struct {
	clusterScoped bool
	// prepare changes an object as the server does before it stores it. stored is nil for a new object.
	prepare func(next, stored T)
	// allocate adds what the cluster gives an object and a manifest cannot show, to stored too if that lacks it.
	allocate func(next, stored T)
	// validate is for a kind with the same rules on create and on update. stored is nil for a new object.
	validate func(next, stored T) errorList
	create   func(next T) errorList
	update   func(next, stored T) errorList
}

func (r rules[T]) isNamespaced() bool { return !r.clusterScoped }

func (r rules[T]) prepareObject(next, stored runtime.Object) {
	if r.prepare != nil {
		r.prepare(as[T](next), as[T](stored))
	}
}

func (r rules[T]) allocateFor(next, stored runtime.Object) {
	if r.allocate != nil {
		r.allocate(as[T](next), as[T](stored))
	}
}

func (r rules[T]) validateObject(next, stored runtime.Object) errorList {
	var errs errorList
	if r.validate != nil {
		errs = r.validate(as[T](next), as[T](stored))
	}
	if stored == nil && r.create != nil {
		errs = append(errs, r.create(as[T](next))...)
	}
	if stored != nil && r.update != nil {
		errs = append(errs, r.update(as[T](next), as[T](stored))...)
	}
	return errs
}

// as turns no object into a nil pointer.
func as[T runtime.Object](object runtime.Object) T {
	typed, _ := object.(T)
	return typed
}

// namespaced and clusterScoped are for a kind that needs nothing but its two functions.
func namespaced[T runtime.Object](create func(T) errorList, update func(next, stored T) errorList) rules[T] {
	return rules[T]{create: create, update: update}
}

func clusterScoped[T runtime.Object](create func(T) errorList, update func(next, stored T) errorList) rules[T] {
	return rules[T]{clusterScoped: true, create: create, update: update}
}

// always applies the rules for a new object to an update too.
func always[T runtime.Object](create func(T) errorList) func(next, stored T) errorList {
	return func(next, _ T) errorList { return create(next) }
}

// partOf returns a part of an object, or nil if there is no object.
func partOf[T, P any](object *T, part func(*T) *P) *P {
	if object == nil {
		return nil
	}
	return part(object)
}
