package admit

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	admissionv1 "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsv1 "k8s.io/kubernetes/pkg/apis/apps/v1"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	autoscalingv1 "k8s.io/kubernetes/pkg/apis/autoscaling/v1"
	autoscalingv2 "k8s.io/kubernetes/pkg/apis/autoscaling/v2"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchv1 "k8s.io/kubernetes/pkg/apis/batch/v1"
	"k8s.io/kubernetes/pkg/apis/certificates"
	certificatesv1 "k8s.io/kubernetes/pkg/apis/certificates/v1"
	"k8s.io/kubernetes/pkg/apis/coordination"
	coordinationv1 "k8s.io/kubernetes/pkg/apis/coordination/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1 "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryv1 "k8s.io/kubernetes/pkg/apis/discovery/v1"
	"k8s.io/kubernetes/pkg/apis/flowcontrol"
	flowcontrolv1 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingv1 "k8s.io/kubernetes/pkg/apis/networking/v1"
	"k8s.io/kubernetes/pkg/apis/node"
	nodev1 "k8s.io/kubernetes/pkg/apis/node/v1"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyv1 "k8s.io/kubernetes/pkg/apis/policy/v1"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacv1 "k8s.io/kubernetes/pkg/apis/rbac/v1"
	"k8s.io/kubernetes/pkg/apis/resource"
	resourcev1 "k8s.io/kubernetes/pkg/apis/resource/v1"
	resourcev1beta1 "k8s.io/kubernetes/pkg/apis/resource/v1beta1"
	resourcev1beta2 "k8s.io/kubernetes/pkg/apis/resource/v1beta2"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/pkg/apis/storage"
	storagev1 "k8s.io/kubernetes/pkg/apis/storage/v1"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// apiGroup is a group of built-in kinds.
type apiGroup struct {
	// scheme has the group's types, defaults and conversions. It is built when the first object needs it.
	scheme func() *runtime.Scheme
	kinds  func(Server) kinds
}

func newGroup(kinds func(Server) kinds, versions ...func(*runtime.Scheme) error) apiGroup {
	build := func() *runtime.Scheme {
		scheme := runtime.NewScheme()
		for _, addTo := range versions {
			utilruntime.Must(addTo(scheme))
		}
		return scheme
	}
	return apiGroup{scheme: sync.OnceValue(build), kinds: kinds}
}

var apiGroups = map[string]apiGroup{
	core.GroupName:            newGroup(coreKinds, core.AddToScheme, corev1.AddToScheme),
	admissionGroup:            newGroup(admissionKinds, admissionregistration.AddToScheme, admissionv1.AddToScheme),
	apiregistration.GroupName: newGroup(aggregationKinds, apiregistration.AddToScheme, apiregistrationv1.AddToScheme),
	apps.GroupName:            newGroup(appsKinds, apps.AddToScheme, appsv1.AddToScheme),
	batch.GroupName:           newGroup(batchKinds, batch.AddToScheme, batchv1.AddToScheme),
	certificates.GroupName:    newGroup(certificateKinds, certificates.AddToScheme, certificatesv1.AddToScheme),
	coordination.GroupName:    newGroup(coordinationKinds, coordination.AddToScheme, coordinationv1.AddToScheme),
	discovery.GroupName:       newGroup(discoveryKinds, discovery.AddToScheme, discoveryv1.AddToScheme),
	flowcontrol.GroupName:     newGroup(flowControlKinds, flowcontrol.AddToScheme, flowcontrolv1.AddToScheme),
	networking.GroupName:      newGroup(networkingKinds, networking.AddToScheme, networkingv1.AddToScheme),
	node.GroupName:            newGroup(nodeKinds, node.AddToScheme, nodev1.AddToScheme),
	policy.GroupName:          newGroup(policyKinds, policy.AddToScheme, policyv1.AddToScheme),
	rbac.GroupName:            newGroup(rbacKinds, rbac.AddToScheme, rbacv1.AddToScheme),
	scheduling.GroupName:      newGroup(schedulingKinds, scheduling.AddToScheme, schedulingv1.AddToScheme),
	storage.GroupName:         newGroup(storageKinds, storage.AddToScheme, storagev1.AddToScheme),
	autoscaling.GroupName: newGroup(autoscalingKinds,
		autoscaling.AddToScheme, autoscalingv1.AddToScheme, autoscalingv2.AddToScheme),
	resource.GroupName: newGroup(resourceKinds,
		resource.AddToScheme, resourcev1.AddToScheme, resourcev1beta1.AddToScheme, resourcev1beta2.AddToScheme),
}

// kindOf returns nil for a kind or a version whose package is not linked in.
func (s Server) kindOf(o kube.Object) *servedKind {
	id := schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())
	group, found := apiGroups[id.Group]
	if !found || id.Version == runtime.APIVersionInternal {
		return nil
	}
	rules, found := group.kinds(s)[id.Kind]
	if !found || !group.scheme().Recognizes(id) {
		return nil
	}
	return &servedKind{id: id, scheme: group.scheme(), strategy: rules}
}
