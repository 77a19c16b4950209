package admit

import (
	"strings"
)

func (v *validator) validateIngress(root *field) {
	spec := root.child("spec")
	v.validateIngressClassName(root)
	if backend := spec.child("defaultBackend"); backend.isSet() {
		v.validateIngressBackend(backend)
	} else {
		v.require(spec.child("rules"))
	}
	for _, tls := range spec.child("tls").children() {
		v.hasFormat(tls.child("secretName"), dnsSubdomain())
		for _, host := range tls.child("hosts").children() {
			v.requireFormat(host, ingressHost())
		}
	}
	for _, rule := range spec.child("rules").children() {
		v.validateIngressRule(rule)
	}
}

func (v *validator) validateIngressClassName(root *field) {
	class := root.child("spec", "ingressClassName")
	if !class.isSet() {
		return
	}
	if class.IsEmpty() {
		v.fail(class, "cannot be empty").withHint("leave it out for the default class")
		return
	}
	v.hasFormat(class, dnsSubdomain())
	annotation := root.Get("metadata", "annotations", "kubernetes.io/ingress.class")
	if annotation != nil && annotation.Str() != class.Str() {
		v.fail(class, "must equal the annotation kubernetes.io/ingress.class")
	}
}

func (v *validator) validateIngressRule(rule *field) {
	host := rule.child("host")
	v.hasFormat(host, ingressHost())
	if ipAddress().accepts(host.Str()) {
		v.fail(host, "must be a name, not an IP address")
	}
	http := rule.child("http")
	if !http.isSet() {
		return
	}
	v.require(http.child("paths"))
	for _, route := range http.child("paths").children() {
		path := route.child("path")
		pathType := route.child("pathType")
		v.requireOneOf(pathType, "Exact", "Prefix", "ImplementationSpecific")
		isLeftOut := path.IsEmpty() && pathType.Str() == "ImplementationSpecific"
		if !isLeftOut && !strings.HasPrefix(path.Str(), "/") {
			v.fail(path, "must start with /")
		}
		v.validateIngressBackend(route.child("backend"))
	}
}

func (v *validator) validateIngressBackend(backend *field) {
	v.requireExactlyOne(backend, "service", "resource")
	service := backend.child("service")
	if !service.isSet() {
		return
	}
	v.requireFormat(service.child("name"), dnsLabel())
	name := service.child("port", "name")
	number := service.child("port", "number")
	hasName := !name.IsEmpty()
	hasNumber := !number.IsEmpty() && number.Str() != "0"
	if hasName == hasNumber {
		v.fail(service.child("port"), "needs exactly one of name, number")
	}
	v.validatePort(name)
	v.validatePort(number)
}
