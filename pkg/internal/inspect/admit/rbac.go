package admit

import (
	"strings"
)

const rbacGroup = "rbac.authorization.k8s.io"

func (v *validator) validateRole(root *field, namespaced bool) {
	for _, rule := range root.child("rules").children() {
		v.require(rule.child("verbs"))
		urls := rule.child("nonResourceURLs")
		groups := rule.child("apiGroups")
		resources := rule.child("resources")
		switch {
		case urls.IsEmpty():
			v.require(groups)
			v.require(resources)
		case namespaced:
			v.fail(urls, "can only be in a ClusterRole")
		case !groups.IsEmpty() || !resources.IsEmpty():
			v.fail(urls, "cannot share a rule with resources")
		}
	}
}

func (v *validator) validateBinding(root *field, namespaced bool) {
	if ref := root.child("roleRef"); v.require(ref) {
		kinds := []string{"ClusterRole"}
		if namespaced {
			kinds = append(kinds, "Role")
		}
		v.oneOf(ref.child("apiGroup"), rbacGroup)
		v.requireOneOf(ref.child("kind"), kinds...)
		v.requireFormat(ref.child("name"), pathSegment())
	}
	for _, subject := range root.child("subjects").children() {
		v.validateSubject(subject, namespaced)
	}
}

func (v *validator) validateSubject(subject *field, namespaced bool) {
	group := subject.child("apiGroup")
	v.requireOneOf(subject.child("kind"), "ServiceAccount", "User", "Group")
	v.require(subject.child("name"))
	if !strings.EqualFold(subject.Get("kind").Str(), "ServiceAccount") {
		v.oneOf(group, rbacGroup)
		return
	}
	v.hasFormat(subject.child("name"), dnsSubdomain())
	if !group.IsEmpty() {
		v.fail(group, "must be empty for a ServiceAccount")
	}
	if !namespaced {
		v.require(subject.child("namespace"))
	}
}
