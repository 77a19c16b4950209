package admit

import (
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// Builtin validates an object of a kind that Kubernetes itself serves, a CustomResourceDefinition included.
func Builtin(o kube.Object) []Fault {
	v := &validator{code: InvalidObject}
	root := &field{Node: o.Node}
	goType := goTypeOf(o)
	if goType == nil {
		v.validateMetadataOnly(root, nameFormatOf(o))
		if groupKind(o) == "apiregistration.k8s.io/APIService" {
			v.validateAPIService(root)
		}
		return v.result()
	}
	v.validateTypes(root, goType, PodSpec(o))
	v.validateMetadata(root.child("metadata"), nameFormatOf(o))
	v.validateKind(o, root)
	if PodSpec(o) != nil {
		v.validateWorkload(o, root)
	}
	return v.result()
}

// goTypeOf returns the type that the API server decodes an object into, or nil if it is not linked in.
func goTypeOf(o kube.Object) reflect.Type {
	kind := schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())
	if kind == apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
		return reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	}
	return scheme.Scheme.AllKnownTypes()[kind]
}

// groupKind returns the kind with its group, as in "apps/Deployment" and "/Pod".
func groupKind(o kube.Object) string { return groupOf(o) + "/" + o.Kind() }

func groupOf(o kube.Object) string { return kube.Group(o.APIVersion()) }

// validateKind applies the rules of every kind but the workloads.
func (v *validator) validateKind(o kube.Object, root *field) {
	switch groupOf(o) {
	case "":
		v.validateCoreKind(o.Kind(), root)
	case "networking.k8s.io":
		v.validateNetworkingKind(o, root)
	default:
		v.validateOtherKind(o, root)
	}
}

// isBeta marks the versions in which some kinds had other fields.
func isBeta(o kube.Object) bool { return strings.Contains(o.APIVersion(), "beta") }

func (v *validator) validateNetworkingKind(o kube.Object, root *field) {
	spec := root.child("spec")
	switch o.Kind() {
	case "IngressClass":
		v.hasFormat(spec.child("controller"), domainPath())
	case "NetworkPolicy":
		v.validateNetworkPolicy(spec)
	case "Ingress":
		if !isBeta(o) {
			v.validateIngress(root)
		}
	}
}

func (v *validator) validateOtherKind(o kube.Object, root *field) {
	spec := root.child("spec")
	switch groupKind(o) {
	case rbacGroup + "/Role", rbacGroup + "/ClusterRole":
		v.validateRole(root, o.Kind() == "Role")
	case rbacGroup + "/RoleBinding", rbacGroup + "/ClusterRoleBinding":
		v.validateBinding(root, o.Kind() == "RoleBinding")
	case "storage.k8s.io/StorageClass":
		v.validateStorageClass(root)
	case "storage.k8s.io/CSIDriver":
		v.oneOf(spec.child("fsGroupPolicy"), "File", "None", "ReadWriteOnceWithFSType")
	case "discovery.k8s.io/EndpointSlice":
		v.validateEndpointSlice(root)
	case "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding":
		v.validatePolicyBinding(spec)
	case "scheduling.k8s.io/PriorityClass":
		v.validatePriorityClass(root)
	case "node.k8s.io/RuntimeClass":
		v.requireFormat(root.child("handler"), dnsLabel())
	case "policy/PodDisruptionBudget":
		v.validateDisruptionBudget(spec)
	case "autoscaling/HorizontalPodAutoscaler":
		if !isBeta(o) {
			v.validateAutoscaler(spec)
		}
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
		"admissionregistration.k8s.io/MutatingWebhookConfiguration":
		v.validateWebhooks(root.child("webhooks").children())
	case "apiextensions.k8s.io/CustomResourceDefinition":
		v.validateCRD(root)
	}
}

func (v *validator) validateCoreKind(kind string, root *field) {
	spec := root.child("spec")
	for _, finalizer := range root.child("metadata", "finalizers").children() {
		v.validateCoreFinalizer(finalizer)
	}
	switch kind {
	case "Namespace":
		v.validatePodSecurityLabels(root.child("metadata", "labels"))
	case "ConfigMap":
		v.validateConfigMap(root)
	case "Secret":
		v.validateSecret(root)
	case "Service":
		v.validateService(spec)
	case "Endpoints":
		v.validateEndpoints(root)
	case "ResourceQuota":
		v.validateQuota(spec)
	case "LimitRange":
		v.validateLimitRange(spec)
	case "PersistentVolumeClaim":
		v.validateClaim(spec)
	case "PersistentVolume":
		v.validatePersistentVolume(spec)
	}
}
