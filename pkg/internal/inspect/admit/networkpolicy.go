package admit

import (
	"net/netip"
)

func (v *validator) validateNetworkPolicy(spec *field) {
	v.validateLabelSelector(spec.child("podSelector"))
	for _, policyType := range spec.child("policyTypes").children() {
		v.requireOneOf(policyType, "Ingress", "Egress")
	}
	for _, rule := range spec.child("ingress").children() {
		v.validatePolicyRule(rule.child("ports"), rule.child("from"))
	}
	for _, rule := range spec.child("egress").children() {
		v.validatePolicyRule(rule.child("ports"), rule.child("to"))
	}
}

func (v *validator) validatePolicyRule(ports, peers *field) {
	for _, entry := range ports.children() {
		v.validateProtocol(entry.child("protocol"))
		if port := entry.child("port"); port.isSet() {
			v.requirePort(port)
		}
	}
	for _, peer := range peers.children() {
		v.validatePolicyPeer(peer)
	}
}

func (v *validator) validatePolicyPeer(peer *field) {
	selectors := peer.setChildren("podSelector", "namespaceSelector")
	for _, selector := range selectors {
		v.validateLabelSelector(selector)
	}
	block := peer.child("ipBlock")
	hasSelector := len(selectors) > 0
	if hasSelector == block.isSet() {
		v.fail(peer, "needs either selectors or an ipBlock").withHint("a selector of everything is written {}")
	}
	if block.isSet() {
		v.validateIPBlock(block)
	}
}

func (v *validator) validateIPBlock(block *field) {
	v.requireFormat(block.child("cidr"), cidr())
	outer, outerErr := netip.ParsePrefix(block.Get("cidr").Str())
	for _, except := range block.child("except").children() {
		v.requireFormat(except, cidr())
		inner, innerErr := netip.ParsePrefix(except.Str())
		if outerErr != nil || innerErr != nil {
			continue
		}
		isWithin := outer.Overlaps(inner) && inner.Bits() > outer.Bits()
		if !isWithin {
			v.fail(except, "must lie within %s", outer)
		}
	}
}
