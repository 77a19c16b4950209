package admit

import (
	"context"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	aggregationvalidation "k8s.io/kube-aggregator/pkg/apis/apiregistration/validation"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	autoscalingvalidation "k8s.io/kubernetes/pkg/apis/autoscaling/validation"
	"k8s.io/kubernetes/pkg/apis/certificates"
	certificatesvalidation "k8s.io/kubernetes/pkg/apis/certificates/validation"
	"k8s.io/kubernetes/pkg/apis/coordination"
	coordinationvalidation "k8s.io/kubernetes/pkg/apis/coordination/validation"
	discoveryvalidation "k8s.io/kubernetes/pkg/apis/discovery/validation"
	"k8s.io/kubernetes/pkg/apis/flowcontrol"
	flowcontrolvalidation "k8s.io/kubernetes/pkg/apis/flowcontrol/validation"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingvalidation "k8s.io/kubernetes/pkg/apis/networking/validation"
	"k8s.io/kubernetes/pkg/apis/node"
	nodevalidation "k8s.io/kubernetes/pkg/apis/node/validation"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyvalidation "k8s.io/kubernetes/pkg/apis/policy/validation"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacvalidation "k8s.io/kubernetes/pkg/apis/rbac/validation"
	"k8s.io/kubernetes/pkg/apis/resource"
	resourcevalidation "k8s.io/kubernetes/pkg/apis/resource/validation"
	schedulingvalidation "k8s.io/kubernetes/pkg/apis/scheduling/validation"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/utils/ptr"
)

// admissionKinds only get their defaults here. Their rules are in webhook.go and admissionpolicy.go.
func admissionKinds(Server) kinds {
	return kinds{
		"MutatingAdmissionPolicy":          rules[runtime.Object]{clusterScoped: true},
		"MutatingAdmissionPolicyBinding":   rules[runtime.Object]{clusterScoped: true},
		"MutatingWebhookConfiguration":     rules[runtime.Object]{clusterScoped: true},
		"ValidatingAdmissionPolicy":        rules[runtime.Object]{clusterScoped: true},
		"ValidatingAdmissionPolicyBinding": rules[runtime.Object]{clusterScoped: true},
		"ValidatingWebhookConfiguration":   rules[runtime.Object]{clusterScoped: true},
	}
}

func aggregationKinds(Server) kinds {
	validate := func(next *apiregistration.APIService) errorList {
		return aggregationvalidation.ValidateAPIService(context.Background(), next)
	}
	return kinds{"APIService": clusterScoped(validate, always(validate))}
}

func autoscalingKinds(s Server) kinds {
	return kinds{"HorizontalPodAutoscaler": rules[*autoscaling.HorizontalPodAutoscaler]{
		prepare:  dropTolerances,
		validate: s.validateAutoscaler,
	}}
}

func dropTolerances(next, _ *autoscaling.HorizontalPodAutoscaler) {
	behavior := next.Spec.Behavior
	if behavior == nil || utilfeature.DefaultFeatureGate.Enabled(features.HPAConfigurableTolerance) {
		return
	}
	for _, direction := range []*autoscaling.HPAScalingRules{behavior.ScaleUp, behavior.ScaleDown} {
		if direction != nil {
			direction.Tolerance = nil
		}
	}
}

func (s Server) validateAutoscaler(next, stored *autoscaling.HorizontalPodAutoscaler) errorList {
	target := next.Spec.ScaleTargetRef
	takesAnyVersion := s.Minor < 34
	options := autoscalingvalidation.HorizontalPodAutoscalerSpecValidationOptions{MinReplicasLowerBound: 1}
	options.ScaleTargetRefValidationOptions.AllowInvalidAPIVersion = takesAnyVersion
	options.ScaleTargetRefValidationOptions.AllowEmptyAPIGroup = target.Kind == "ReplicationController"
	options.ObjectMetricsValidationOptions.AllowInvalidAPIVersion = takesAnyVersion
	options.ObjectMetricsValidationOptions.AllowEmptyAPIGroup = true
	wasZero := stored != nil && ptr.Deref(stored.Spec.MinReplicas, 1) == 0
	if wasZero || utilfeature.DefaultFeatureGate.Enabled(features.HPAScaleToZero) {
		options.MinReplicasLowerBound = 0
	}
	if stored == nil {
		return autoscalingvalidation.ValidateHorizontalPodAutoscaler(next, options)
	}
	if old := stored.Spec.ScaleTargetRef; old.APIVersion == target.APIVersion && old.Kind == target.Kind {
		options.ScaleTargetRefValidationOptions.AllowInvalidAPIVersion = true
	}
	return autoscalingvalidation.ValidateHorizontalPodAutoscalerUpdate(next, stored, options)
}

func certificateKinds(Server) kinds {
	validateBundle := func(next *certificates.ClusterTrustBundle) errorList {
		return certificatesvalidation.ValidateClusterTrustBundle(
			next, certificatesvalidation.ValidateClusterTrustBundleOptions{})
	}
	return kinds{
		// The server ignores a change to a request's spec.
		"CertificateSigningRequest": clusterScoped(certificatesvalidation.ValidateCertificateSigningRequestCreate, nil),
		"ClusterTrustBundle": clusterScoped(
			validateBundle, certificatesvalidation.ValidateClusterTrustBundleUpdate),
	}
}

func coordinationKinds(Server) kinds {
	lease := namespaced(coordinationvalidation.ValidateLease, coordinationvalidation.ValidateLeaseUpdate)
	lease.prepare = func(next, _ *coordination.Lease) {
		if !utilfeature.DefaultFeatureGate.Enabled(features.CoordinatedLeaderElection) {
			next.Spec.Strategy = nil
			next.Spec.PreferredHolder = nil
		}
	}
	return kinds{"Lease": lease}
}

func discoveryKinds(Server) kinds {
	return kinds{"EndpointSlice": namespaced(
		discoveryvalidation.ValidateEndpointSliceCreate, discoveryvalidation.ValidateEndpointSliceUpdate)}
}

func flowControlKinds(Server) kinds {
	validateLevel := func(next *flowcontrol.PriorityLevelConfiguration) errorList {
		return flowcontrolvalidation.ValidatePriorityLevelConfiguration(
			next, flowcontrolv1.SchemeGroupVersion, flowcontrolvalidation.PriorityLevelValidationOptions{})
	}
	validateSchema := flowcontrolvalidation.ValidateFlowSchema
	return kinds{
		"FlowSchema":                 clusterScoped(validateSchema, always(validateSchema)),
		"PriorityLevelConfiguration": clusterScoped(validateLevel, always(validateLevel)),
	}
}

func networkingKinds(Server) kinds {
	validatePolicy := func(next, stored *networking.NetworkPolicy) errorList {
		options := networkingvalidation.ValidationOptionsForNetworking(next, stored)
		if stored == nil {
			return networkingvalidation.ValidateNetworkPolicy(next, options)
		}
		return networkingvalidation.ValidateNetworkPolicyUpdate(next, stored, options)
	}
	return kinds{
		"NetworkPolicy": rules[*networking.NetworkPolicy]{validate: validatePolicy},
		"Ingress": namespaced(
			networkingvalidation.ValidateIngressCreate, networkingvalidation.ValidateIngressUpdate),
		"IngressClass": clusterScoped(
			networkingvalidation.ValidateIngressClass, networkingvalidation.ValidateIngressClassUpdate),
		"IPAddress": clusterScoped(
			networkingvalidation.ValidateIPAddress, networkingvalidation.ValidateIPAddressUpdate),
		"ServiceCIDR": clusterScoped(
			networkingvalidation.ValidateServiceCIDR, networkingvalidation.ValidateServiceCIDRUpdate),
	}
}

func nodeKinds(Server) kinds {
	return kinds{"RuntimeClass": rules[*node.RuntimeClass]{
		clusterScoped: true,
		validate:      always(nodevalidation.ValidateRuntimeClass),
		update:        nodevalidation.ValidateRuntimeClassUpdate,
	}}
}

func policyKinds(Server) kinds {
	validate := func(next *policy.PodDisruptionBudget) errorList {
		var strict policyvalidation.PodDisruptionBudgetValidationOptions
		return policyvalidation.ValidatePodDisruptionBudget(next, strict)
	}
	return kinds{"PodDisruptionBudget": namespaced(validate, always(validate))}
}

func rbacKinds(Server) kinds {
	validateClusterRole := func(next *rbac.ClusterRole) errorList {
		return rbacvalidation.ValidateClusterRole(next, rbacvalidation.ClusterRoleValidationOptions{})
	}
	return kinds{
		"Role":        namespaced(rbacvalidation.ValidateRole, rbacvalidation.ValidateRoleUpdate),
		"RoleBinding": namespaced(rbacvalidation.ValidateRoleBinding, rbacvalidation.ValidateRoleBindingUpdate),
		"ClusterRole": clusterScoped(validateClusterRole, always(validateClusterRole)),
		"ClusterRoleBinding": clusterScoped(
			rbacvalidation.ValidateClusterRoleBinding, rbacvalidation.ValidateClusterRoleBindingUpdate),
	}
}

func resourceKinds(Server) kinds {
	return kinds{
		"DeviceClass": clusterScoped(
			resourcevalidation.ValidateDeviceClass, resourcevalidation.ValidateDeviceClassUpdate),
		"DeviceTaintRule": clusterScoped(
			resourcevalidation.ValidateDeviceTaintRule, resourcevalidation.ValidateDeviceTaintRuleUpdate),
		"ResourceClaim": namespaced(
			resourcevalidation.ValidateResourceClaim, resourcevalidation.ValidateResourceClaimUpdate),
		"ResourceSlice": clusterScoped(
			resourcevalidation.ValidateResourceSlice, resourcevalidation.ValidateResourceSliceUpdate),
		"ResourceClaimTemplate": rules[*resource.ResourceClaimTemplate]{
			validate: always(resourcevalidation.ValidateResourceClaimTemplate),
			update:   resourcevalidation.ValidateResourceClaimTemplateUpdate,
		},
	}
}

func schedulingKinds(Server) kinds {
	return kinds{"PriorityClass": clusterScoped(
		schedulingvalidation.ValidatePriorityClass, schedulingvalidation.ValidatePriorityClassUpdate)}
}
