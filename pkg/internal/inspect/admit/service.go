package admit

import (
	"cmp"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (v *validator) validateService(spec *field) {
	v.oneOf(spec.child("type"), "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	v.oneOf(spec.child("sessionAffinity"), "None", "ClientIP")
	v.validateLabels(spec.child("selector"))
	serviceType := cmp.Or(spec.Get("type").Str(), "ClusterIP")
	isHeadless := spec.Get("clusterIP").Str() == "None"
	switch {
	case serviceType == "ExternalName":
		v.requireFormat(spec.child("externalName"), externalName())
	case !isHeadless:
		v.require(spec.child("ports"))
	case serviceType == "NodePort" || serviceType == "LoadBalancer":
		v.fail(spec.child("clusterIP"), "cannot be None in a %s Service", serviceType)
	}
	v.validateServiceTraffic(spec, serviceType)
	v.validateServicePorts(spec.child("ports").children(), serviceType)
}

// validateServiceTraffic takes the policies and addresses, some of which only some types of Service may have.
func (v *validator) validateServiceTraffic(spec *field, serviceType string) {
	externalPolicy := spec.child("externalTrafficPolicy")
	v.oneOf(externalPolicy, "Cluster", "Local")
	v.oneOf(spec.child("internalTrafficPolicy"), "Cluster", "Local")
	v.oneOf(spec.child("ipFamilyPolicy"), "SingleStack", "PreferDualStack", "RequireDualStack")
	isInternal := serviceType == "ClusterIP" && spec.Get("externalIPs").IsEmpty()
	if isInternal && !externalPolicy.IsEmpty() {
		v.fail(externalPolicy, "cannot be set in a ClusterIP Service")
	}
	for _, key := range []string{"loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"} {
		if f := spec.child(key); !f.IsEmpty() && serviceType != "LoadBalancer" {
			v.fail(f, "needs the type LoadBalancer")
		}
	}
	for _, source := range spec.child("loadBalancerSourceRanges").children() {
		v.requireFormat(source, sourceRange())
	}
	for _, ip := range spec.child("externalIPs").children() {
		v.requireFormat(ip, ipAddress())
	}
	v.hasFormat(spec.child("clusterIP"), clusterIP())
}

func (v *validator) validateServicePorts(ports []*field, serviceType string) {
	v.unique(ports, "name")
	seen := map[string]bool{}
	for _, port := range ports {
		name := port.child("name")
		nodePort := port.child("nodePort")
		if len(ports) > 1 && name.IsEmpty() {
			v.fail(name, "is required when there are several ports")
		}
		v.hasFormat(name, dnsLabel())
		v.requirePort(port.child("port"))
		v.validatePort(port.child("targetPort"))
		v.validatePort(nodePort)
		v.validateProtocol(port.child("protocol"))
		if serviceType == "ClusterIP" && nodePort.number() != 0 {
			v.fail(nodePort, "cannot be set in a ClusterIP Service")
		}
		id := port.Get("port").Str() + "/" + protocolOf(port.Node)
		if seen[id] {
			v.fail(port, "repeats %q", id)
		}
		seen[id] = true
	}
}

// requirePort takes a port's number or name.
func (v *validator) requirePort(port *field) {
	if !v.require(port) {
		return
	}
	if port.Is(yml.String) {
		v.hasFormat(port, portName())
		return
	}
	if port.number() < 1 || port.number() > 65535 {
		v.fail(port, "is %s, and must be from 1 to 65535", port.Text)
	}
}

// validatePort is requirePort for a field that may be left out, or be 0.
func (v *validator) validatePort(port *field) {
	isName := port.Is(yml.String) && port.Text != ""
	if isName || port.number() != 0 {
		v.requirePort(port)
	}
}

func (v *validator) validateProtocol(protocol *field) { v.oneOf(protocol, "TCP", "UDP", "SCTP") }

func protocolOf(port *yml.Node) string { return cmp.Or(port.Get("protocol").Str(), "TCP") }
