package flatten

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// LaterCRDCode is the code under which a component can waive the warning of checkLaterCRDs.
const LaterCRDCode = "later-crd"

// checkLaterCRDs warns if a chart would render otherwise with the CRDs of a release that is not before
// it. Helm makes up for that at the next upgrade, and a rendered bundle never does.
func checkLaterCRDs(r *render.Release, fromItself []*render.Release, d *diag.List) {
	if r.Err != nil || !r.AsksForAPIs || differingObject(r, r.Again) != nil {
		return
	}
	var apis []kube.API
	for _, definer := range fromItself {
		apis = append(apis, definedBy(definer)...)
	}
	if differingObject(r, r.ObjectsWith(apis)) == nil {
		return
	}
	apis = nil
	for _, definer := range fromItself {
		apis = append(apis, definedBy(definer)...)
		if o := differingObject(r, r.ObjectsWith(apis)); o != nil {
			warnLaterCRD(r, *o, definer, d)
			return
		}
	}
}

func definedBy(r *render.Release) []kube.API {
	var apis []kube.API
	for _, o := range r.Objects {
		apis = append(apis, o.Defines()...)
	}
	return apis
}

// differingObject returns an object that only one of a release's output and another has, or nil.
func differingObject(r *render.Release, other []render.Object) *render.Object {
	if o := firstMissing(r, other, r.Objects); o != nil {
		return o
	}
	return firstMissing(r, r.Objects, other)
}

// firstMissing passes over CRDs, which a chart may bring only where they are missing.
func firstMissing(r *render.Release, objects, from []render.Object) *render.Object {
	for i, o := range objects {
		isSame := func(other render.Object) bool { return yml.Equal(o.Node, other.Node) }
		if o.IsCRD() || isDropped(r, o) || (i < len(from) && isSame(from[i])) {
			continue
		}
		if !slices.ContainsFunc(from, isSame) {
			return &o
		}
	}
	return nil
}

func warnLaterCRD(r *render.Release, o render.Object, definer *render.Release, d *diag.List) {
	const message = "%s is rendered before the CRDs of %s exist, and its %s %s depends on them"
	warning := d.Warnf(r.At(), message, r.Name, definer.Name, o.Kind(), o.Name())
	switch {
	case definer == r:
		warning.WithHint("name their API with --api-versions, or waive %s", LaterCRDCode)
	case definer.Component == r.Component:
		warning.WithHint("move the CRDs to preManifestFiles, or waive %s", LaterCRDCode)
	default:
		const hint = "add %s to the dependencyRefs of %s, or waive %s"
		warning.WithHint(hint, definer.Component, r.Component, LaterCRDCode)
	}
	r.Waive(warning, LaterCRDCode, o.Kind()+"/"+o.Name())
}
