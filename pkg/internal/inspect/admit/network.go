package admit

import (
	"cmp"
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (j *judge) service(spec *place) {
	j.oneOf(spec.in("type"), "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	j.oneOf(spec.in("sessionAffinity"), "None", "ClientIP")
	j.labels(spec.in("selector"))
	kind := cmp.Or(spec.Get("type").Str(), "ClusterIP")
	ports := spec.in("ports").each()
	headless := spec.Get("clusterIP").Str() == "None"
	switch {
	case kind == "ExternalName":
		j.requireName(spec.in("externalName"), nameRule{func(s string) bool { return kube.IsSubdomain(strings.TrimSuffix(s, ".")) }, subdomain().want})
	case !headless:
		j.require(spec.in("ports"))
	case kind == "NodePort" || kind == "LoadBalancer":
		j.fail(spec.in("clusterIP"), "cannot be None in a %s Service", kind)
	}
	j.exposure(spec, kind)
	j.distinct(ports, "name")
	seen := map[string]bool{}
	for _, port := range ports {
		if len(ports) > 1 && port.Get("name").IsEmpty() {
			j.fail(port.in("name"), "is required when there are several ports")
		}
		j.name(port.in("name"), dnsLabel())
		j.port(port.in("port"))
		j.optionalPort(port.in("targetPort"))
		j.optionalPort(port.in("nodePort"))
		j.oneOf(port.in("protocol"), "TCP", "UDP", "SCTP")
		if kind == "ClusterIP" && port.in("nodePort").number() != 0 {
			j.fail(port.in("nodePort"), "cannot be set in a ClusterIP Service")
		}
		id := port.Get("port").Str() + "/" + cmp.Or(port.Get("protocol").Str(), "TCP")
		if seen[id] {
			j.fail(port, "repeats %q", id)
		}
		seen[id] = true
	}
}

// exposure judges the fields that only some types of Service may have.
func (j *judge) exposure(spec *place, kind string) {
	policy := spec.in("externalTrafficPolicy")
	j.oneOf(policy, "Cluster", "Local")
	j.oneOf(spec.in("internalTrafficPolicy"), "Cluster", "Local")
	j.oneOf(spec.in("ipFamilyPolicy"), "SingleStack", "PreferDualStack", "RequireDualStack")
	if !policy.IsEmpty() && kind == "ClusterIP" && spec.Get("externalIPs").IsEmpty() {
		j.fail(policy, "cannot be set in a ClusterIP Service")
	}
	for _, key := range []string{"loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"} {
		if p := spec.in(key); !p.IsEmpty() && kind != "LoadBalancer" {
			j.fail(p, "needs the type LoadBalancer")
		}
	}
	for _, source := range spec.in("loadBalancerSourceRanges").each() {
		j.requireName(source, nameRule{func(s string) bool { return cidr().valid(strings.TrimSpace(s)) }, cidr().want})
	}
	for _, ip := range spec.in("externalIPs").each() {
		j.requireName(ip, address())
	}
	if ip := spec.in("clusterIP"); ip.Str() != "None" {
		j.name(ip, nameRule{address().valid, "None or " + address().want})
	}
}

func address() nameRule {
	return nameRule{func(s string) bool { return len(validation.IsValidIPForLegacyField(nil, s, false, nil)) == 0 }, "an IP address"}
}

func cidr() nameRule {
	return nameRule{
		func(s string) bool { return len(validation.IsValidCIDRForLegacyField(nil, s, false, nil)) == 0 },
		"an address range such as 10.0.0.0/8",
	}
}

func portName() nameRule {
	return nameRule{
		func(s string) bool { return len(validation.IsValidPortName(s)) == 0 },
		"a port name: up to 15 lower-case letters, digits and single inner dashes, with at least one letter",
	}
}

// port judges a port that is given by number or by name.
func (j *judge) port(p *place) {
	switch {
	case !j.require(p):
	case p.Is(yml.String):
		j.name(p, portName())
	case p.number() < 1 || p.number() > 65535:
		j.fail(p, "is %s, and must be from 1 to 65535", p.Text)
	}
}

func (j *judge) optionalPort(p *place) {
	if p.number() != 0 || p.Is(yml.String) && p.Text != "" {
		j.port(p)
	}
}

func (j *judge) ingress(root *place) {
	spec := root.in("spec")
	host := nameRule{
		func(s string) bool { return kube.IsSubdomain(strings.TrimPrefix(s, "*.")) },
		"a host name in lower case, without scheme or port, which may start with *.",
	}
	class := spec.in("ingressClassName")
	j.name(class, subdomain())
	if class.isSet() && class.IsEmpty() {
		j.fail(class, "cannot be empty").Hint = "leave it out for the default class"
	} else if old := root.Get("metadata", "annotations", "kubernetes.io/ingress.class"); class.isSet() && old != nil && old.Str() != class.Str() {
		j.fail(class, "must equal the annotation kubernetes.io/ingress.class")
	}
	if backend := spec.in("defaultBackend"); backend.isSet() {
		j.backend(backend)
	} else {
		j.require(spec.in("rules"))
	}
	for _, tls := range spec.in("tls").each() {
		j.name(tls.in("secretName"), subdomain())
		for _, name := range tls.in("hosts").each() {
			j.requireName(name, host)
		}
	}
	for _, rule := range spec.in("rules").each() {
		j.name(rule.in("host"), host)
		if address().valid(rule.Get("host").Str()) {
			j.fail(rule.in("host"), "must be a name, not an IP address")
		}
		if rule.in("http").isSet() {
			j.require(rule.in("http", "paths"))
		}
		for _, route := range rule.in("http", "paths").each() {
			j.requireOneOf(route.in("pathType"), "Exact", "Prefix", "ImplementationSpecific")
			if path := route.in("path"); !strings.HasPrefix(path.Str(), "/") && (!path.IsEmpty() || route.Get("pathType").Str() != "ImplementationSpecific") {
				j.fail(path, "must start with /")
			}
			j.backend(route.in("backend"))
		}
	}
}

func (j *judge) backend(backend *place) {
	j.exactlyOne(backend, "service", "resource")
	service := backend.in("service")
	if !service.isSet() {
		return
	}
	j.requireName(service.in("name"), dnsLabel())
	name := service.in("port", "name")
	number := service.in("port", "number")
	if name.IsEmpty() == (number.IsEmpty() || number.Str() == "0") {
		j.fail(service.in("port"), "needs exactly one of name, number")
	}
	j.optionalPort(name)
	j.optionalPort(number)
}

func (j *judge) networkPolicy(spec *place) {
	j.selector(spec.in("podSelector"))
	for _, kind := range spec.in("policyTypes").each() {
		j.requireOneOf(kind, "Ingress", "Egress")
	}
	for _, side := range [][2]string{{"ingress", "from"}, {"egress", "to"}} {
		for _, rule := range spec.in(side[0]).each() {
			for _, port := range rule.in("ports").each() {
				j.oneOf(port.in("protocol"), "TCP", "UDP", "SCTP")
				if p := port.in("port"); p.isSet() {
					j.port(p)
				}
			}
			for _, peer := range rule.in(side[1]).each() {
				j.peer(peer)
			}
		}
	}
}

func (j *judge) peer(peer *place) {
	pods := peer.in("podSelector")
	namespaces := peer.in("namespaceSelector")
	block := peer.in("ipBlock")
	j.selector(pods)
	j.selector(namespaces)
	if block.isSet() == (pods.isSet() || namespaces.isSet()) {
		j.fail(peer, "needs either selectors or an ipBlock").Hint = "a selector of everything is written {}"
	}
	if !block.isSet() {
		return
	}
	j.requireName(block.in("cidr"), cidr())
	outer, _ := netip.ParsePrefix(block.Get("cidr").Str()) // not valid, on an error
	for _, except := range block.in("except").each() {
		j.requireName(except, cidr())
		if inner, err := netip.ParsePrefix(except.Str()); err == nil && outer.IsValid() && (!outer.Overlaps(inner) || inner.Bits() <= outer.Bits()) {
			j.fail(except, "must lie within %s", outer)
		}
	}
}
