package rollout

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/releases"
)

// dataKinds are those that hold data, or make claims.
func dataKinds() []kube.ID {
	return []kube.ID{
		{Kind: "Namespace"},
		{Kind: "PersistentVolume"},
		{Kind: "PersistentVolumeClaim"},
		{Group: "apps", Kind: "StatefulSet"},
	}
}

// mayHoldData is false only if it is certain that the scripts would find nothing to keep in a release
// whose latest revision this is. Their search takes several times as long as Helm's upgrade.
func (s *session) mayHoldData(ctx context.Context, latest *releases.Revision) bool {
	if latest == nil || latest.Status == releases.StatusUninstalled {
		return false
	}
	objects, err := latest.AllObjects()
	if err != nil || latest.Status != releases.StatusDeployed || slices.ContainsFunc(objects, isData) {
		return true
	}
	isInRelease := func(owner metav1.OwnerReference) bool {
		return slices.ContainsFunc(objects, func(o kube.Object) bool {
			return o.Kind() == owner.Kind && o.Name() == owner.Name
		})
	}
	for _, kind := range dataKinds() {
		all, err := s.listMetadata(ctx, kind.Group, kind.Kind)
		isOwned := func(o metav1.PartialObjectMetadata) bool {
			return slices.ContainsFunc(o.OwnerReferences, isInRelease)
		}
		if err != nil || slices.ContainsFunc(all, isOwned) {
			return true
		}
	}
	return false
}

func isData(o kube.Object) bool {
	isOfKind := func(kind kube.ID) bool { return kind.Kind == o.Kind() }
	isKept := o.Annotation(kube.PolicyAnnotation) != ""
	return isKept || o.Kind() == crdKind || slices.ContainsFunc(dataKinds(), isOfKind)
}

// presenceVariable tells a script whether to look for data to keep, which an absent release has none of.
func presenceVariable(mayHoldData bool) string {
	if mayHoldData {
		return "AICR_SYNC=present"
	}
	return "AICR_SYNC=absent"
}
