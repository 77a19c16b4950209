package admit

import (
	"cmp"
	"slices"

	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
	serviceapi "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// These stand for what the server allocates. The addresses are reserved for documentation.
const (
	someIPv4     = "192.0.2.1"
	someIPv6     = "2001:db8::1"
	someNodePort = 65535
)

// serviceRules knows nothing of the cluster's address ranges, IP families and node ports, so it refuses none.
func serviceRules() rules[*core.Service] {
	return rules[*core.Service]{
		allocate: allocateService,
		prepare:  prepareService,
		validate: always(validateStack),
		create:   validation.ValidateServiceCreate,
		update:   validation.ValidateServiceUpdate,
	}
}

func hasClusterIP(s *core.Service) bool { return s.Spec.Type != core.ServiceTypeExternalName }

func isLoadBalancer(s *core.Service) bool { return s.Spec.Type == core.ServiceTypeLoadBalancer }

func hasNodePorts(s *core.Service) bool {
	return s.Spec.Type == core.ServiceTypeNodePort || isLoadBalancer(s)
}

func isSingleStack(s *core.Service) bool {
	return ptr.Deref(s.Spec.IPFamilyPolicy, "") == core.IPFamilyPolicySingleStack
}

func allocateService(next, stored *core.Service) {
	if stored != nil {
		allocateAddress(stored, next.Spec.IPFamilies)
		allocateHealthCheck(stored)
		keepAllocated(next, stored)
	}
	allocateHealthCheck(next)
}

// allocateAddress takes the cluster's primary family to be the one that the Service asks for, now or later.
func allocateAddress(s *core.Service, laterFamilies []core.IPFamily) {
	if !hasClusterIP(s) || s.Spec.ClusterIP != "" {
		return
	}
	family := slices.Concat(s.Spec.IPFamilies, laterFamilies, []core.IPFamily{core.IPv4Protocol})[0]
	s.Spec.ClusterIP = someIPv4
	if family == core.IPv6Protocol {
		s.Spec.ClusterIP = someIPv6
	}
	s.Spec.ClusterIPs = []string{s.Spec.ClusterIP}
	addFamiliesOfAddresses(s)
}

func allocateHealthCheck(s *core.Service) {
	if serviceapi.NeedsHealthCheck(s) {
		s.Spec.HealthCheckNodePort = cmp.Or(s.Spec.HealthCheckNodePort, someNodePort)
	}
}

// keepAllocated fills in what an update leaves out, as the server does.
func keepAllocated(next, stored *core.Service) {
	if hasClusterIP(stored) && hasClusterIP(next) {
		next.Spec.ClusterIP = cmp.Or(next.Spec.ClusterIP, stored.Spec.ClusterIP)
		if len(next.Spec.ClusterIPs) == 0 {
			next.Spec.ClusterIPs = stored.Spec.ClusterIPs
		}
	}
	if serviceapi.NeedsHealthCheck(stored) && serviceapi.NeedsHealthCheck(next) {
		next.Spec.HealthCheckNodePort = cmp.Or(next.Spec.HealthCheckNodePort, stored.Spec.HealthCheckNodePort)
	}
}

func prepareService(next, stored *core.Service) {
	followClusterIP(next, stored)
	if hasClusterIP(next) {
		chooseFamilies(next, stored)
	}
	if stored != nil {
		dropAddresses(next, stored)
		dropExternalFields(next, stored)
	}
}

// followClusterIP keeps clusterIPs in step for a client that knows only clusterIP.
func followClusterIP(next, stored *core.Service) {
	onlySingularChanged := stored != nil && next.Spec.ClusterIP != stored.Spec.ClusterIP &&
		slices.Equal(next.Spec.ClusterIPs, stored.Spec.ClusterIPs)
	if onlySingularChanged {
		next.Spec.ClusterIPs = nil
	}
	if next.Spec.ClusterIP != "" && len(next.Spec.ClusterIPs) == 0 {
		next.Spec.ClusterIPs = []string{next.Spec.ClusterIP}
	}
}

func chooseFamilies(next, stored *core.Service) {
	spec := &next.Spec
	policy := core.IPFamilyPolicySingleStack
	if spec.ClusterIP == core.ClusterIPNone && len(spec.Selector) == 0 {
		policy = core.IPFamilyPolicyRequireDualStack
	}
	if stored != nil {
		policy = ptr.Deref(stored.Spec.IPFamilyPolicy, policy)
	}
	spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, &policy)
	if stored != nil && isSingleStack(next) { // the second family is given up
		spec.ClusterIPs = firstIfUnchanged(spec.ClusterIPs, stored.Spec.ClusterIPs)
		spec.IPFamilies = firstIfUnchanged(spec.IPFamilies, stored.Spec.IPFamilies)
	}
	addFamiliesOfAddresses(next)
	if stored != nil && len(spec.IPFamilies) == 1 && !isSingleStack(next) && len(stored.Spec.IPFamilies) == 2 {
		spec.IPFamilies = append(spec.IPFamilies, stored.Spec.IPFamilies[1])
	}
}

func firstIfUnchanged[T comparable](next, stored []T) []T {
	if len(next) > 1 && slices.Equal(next, stored) {
		return next[:1]
	}
	return next
}

func addFamiliesOfAddresses(s *core.Service) {
	for _, address := range s.Spec.ClusterIPs[min(len(s.Spec.IPFamilies), len(s.Spec.ClusterIPs)):] {
		if netutils.IsIPv4String(address) {
			s.Spec.IPFamilies = append(s.Spec.IPFamilies, core.IPv4Protocol)
		} else if netutils.IsIPv6String(address) {
			s.Spec.IPFamilies = append(s.Spec.IPFamilies, core.IPv6Protocol)
		}
	}
}

// dropAddresses clears what an ExternalName Service cannot have, unless the update has changed it.
func dropAddresses(next, stored *core.Service) {
	if !hasClusterIP(stored) || hasClusterIP(next) {
		return
	}
	spec := &next.Spec
	if spec.ClusterIP == stored.Spec.ClusterIP && slices.Equal(spec.ClusterIPs, stored.Spec.ClusterIPs) {
		spec.ClusterIP = ""
		spec.ClusterIPs = nil
	}
	if slices.Equal(spec.IPFamilies, stored.Spec.IPFamilies) {
		spec.IPFamilies = nil
	}
	dropIfUnchanged(&spec.IPFamilyPolicy, stored.Spec.IPFamilyPolicy)
}

// dropExternalFields clears what only the old type could have, unless the update has changed it.
func dropExternalFields(next, stored *core.Service) {
	spec := &next.Spec
	if hasNodePorts(stored) && !hasNodePorts(next) && !hasNewNodePort(next, stored) {
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0
		}
	}
	if !serviceapi.NeedsHealthCheck(next) && spec.HealthCheckNodePort == stored.Spec.HealthCheckNodePort {
		spec.HealthCheckNodePort = 0
	}
	if isLoadBalancer(stored) && !isLoadBalancer(next) {
		dropIfUnchanged(&spec.AllocateLoadBalancerNodePorts, stored.Spec.AllocateLoadBalancerNodePorts)
		dropIfUnchanged(&spec.LoadBalancerClass, stored.Spec.LoadBalancerClass)
	}
	if !serviceapi.ExternallyAccessible(next) && spec.ExternalTrafficPolicy == stored.Spec.ExternalTrafficPolicy {
		spec.ExternalTrafficPolicy = ""
	}
}

func dropIfUnchanged[T comparable](next **T, stored *T) {
	if ptr.Equal(*next, stored) {
		*next = nil
	}
}

func hasNewNodePort(next, stored *core.Service) bool {
	return slices.ContainsFunc(next.Spec.Ports, func(port core.ServicePort) bool {
		isSame := func(old core.ServicePort) bool { return old.NodePort == port.NodePort }
		return port.NodePort != 0 && !slices.ContainsFunc(stored.Spec.Ports, isSame)
	})
}

// validateStack has the rule that the server applies while it allocates.
func validateStack(s *core.Service) errorList {
	if !hasClusterIP(s) || !isSingleStack(s) || max(len(s.Spec.ClusterIPs), len(s.Spec.IPFamilies)) < 2 {
		return nil
	}
	return errorList{k8sfield.Invalid(k8sfield.NewPath("spec", "ipFamilyPolicy"), s.Spec.IPFamilyPolicy,
		"must be PreferDualStack or RequireDualStack for two families")}
}
