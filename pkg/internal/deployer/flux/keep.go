package flux

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Flux deletes what leaves a release, and uninstalls a release that leaves the bundle or its namespace. Nothing of
// ours runs at that time, and an uninstall looks only at the release's last manifest. So the objects that hold data
// are marked from the start. Kustomize ignores the kind and name in a patch that has a target.

const keepPatch = `kind: any
metadata: {name: any, annotations: {` + kube.PolicyAnnotation + `: keep}}
`

const retainClaimsPatch = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: any}
spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}}
`

// keepPatches returns the patches that make a release's CRDs, namespaces, volumes and claims outlive it.
func keepPatches(r plan.Release) []plan.Patch {
	const noHook = "!" + kube.HookAnnotation
	var patches []plan.Patch
	if mayHold(r, "CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim") {
		patches = append(patches, plan.Patch{Text: keepPatch, Target: &plan.PatchTarget{
			Group:              `|apiextensions\.k8s\.io`,
			Kind:               "CustomResourceDefinition|Namespace|PersistentVolume(Claim)?",
			AnnotationSelector: noHook,
		}})
	}
	if mayHold(r, "StatefulSet") {
		target := &plan.PatchTarget{Group: "apps", Kind: "StatefulSet", AnnotationSelector: noHook}
		patches = append(patches, plan.Patch{Text: retainClaimsPatch, Target: target})
	}
	return patches
}

// mayHold reports whether a release has an object of one of the kinds, or a chart, which may render any.
func mayHold(r plan.Release, kinds ...string) bool {
	manifests, hasManifests := r.Manifests()
	isOfKind := func(o kube.Object) bool { return slices.Contains(kinds, o.Kind()) }
	return !hasManifests || slices.ContainsFunc(manifests.Objects(), isOfKind)
}

// marksData is false for a bundle from before the patches, whose HelmReleases have no revision either.
func marksData(s layout.Stored, p plan.Plan) bool {
	hasRevision := func(o kube.Object) bool { return o.Annotation(revisionAnnotation) != "" }
	return slices.ContainsFunc(p.Releases, func(r plan.Release) bool {
		return slices.ContainsFunc(s.Objects(r.Folder+"/"+releaseFile, &diag.List{}), hasRevision)
	})
}
