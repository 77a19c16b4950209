package conn

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// IsUnknownAPI reports whether a read failed to find an object's API, which leaves open whether the
// object exists. An API that lacks the object names it in its answer.
func IsUnknownAPI(err error) bool {
	answer, isAnswer := errors.AsType[*apierrors.StatusError](err)
	if !isAnswer || !apierrors.IsNotFound(err) {
		return meta.IsNoMatchError(err)
	}
	details := answer.Status().Details
	return details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err)
}

// servedVersion returns a version in which a kind can be read, given the results of a discovery. It
// returns neither a version nor an error only if the server certainly lacks the kind.
func servedVersion(kind schema.GroupKind, served []*metav1.APIResourceList, discoveryErr error) (string, error) {
	isKind := func(resource metav1.APIResource) bool { return resource.Kind == kind.Kind }
	for _, list := range served {
		if kube.Group(list.GroupVersion) == kind.Group && slices.ContainsFunc(list.APIResources, isKind) {
			return schema.FromAPIVersionAndKind(list.GroupVersion, kind.Kind).Version, nil
		}
	}
	down, isPartial := discovery.GroupDiscoveryFailedErrorGroups(discoveryErr)
	if !isPartial {
		return "", discoveryErr
	}
	for api := range down {
		if api.Group == kind.Group {
			return "", apierrors.NewServiceUnavailable("the API " + kind.Group + " is unavailable")
		}
	}
	return "", nil
}
