package admit

import (
	"slices"
	"strings"
)

func (v *validator) validateQuota(spec *field) {
	for _, entry := range spec.child("hard").children() {
		if !isQuotaResource(entry.key()) {
			v.fail(entry, "is not a resource that a quota can limit").
				withHint("an extended resource has a domain, as in requests.nvidia.com/gpu")
		}
	}
	for _, term := range spec.child("scopeSelector", "matchExpressions").children() {
		operator := term.child("operator")
		v.requireOneOf(operator, "In", "NotIn", "Exists", "DoesNotExist")
		if operator.Str() == "In" || operator.Str() == "NotIn" {
			v.require(term.child("values"))
		}
	}
}

func isQuotaResource(name string) bool {
	standard := []string{
		"cpu", "memory", "ephemeral-storage", "requests.cpu", "requests.memory", "requests.ephemeral-storage",
		"requests.storage", "limits.cpu", "limits.memory", "limits.ephemeral-storage", "pods", "resourcequotas",
		"services", "services.nodeports", "services.loadbalancers", "replicationcontrollers", "secrets",
		"configmaps", "persistentvolumeclaims",
	}
	return strings.Contains(name, "/") || slices.Contains(standard, name) ||
		isHugePages(strings.TrimPrefix(name, "requests."))
}

func (v *validator) validateLimitRange(spec *field) {
	ascending := []string{"min", "defaultRequest", "default", "max"}
	for _, limit := range spec.child("limits").children() {
		for i, lower := range ascending {
			for _, upper := range ascending[i+1:] {
				v.validateAtMost(limit.child(lower), limit.child(upper))
			}
		}
	}
}

// validateAtMost compares two maps of quantities, by resource.
func (v *validator) validateAtMost(lower, upper *field) {
	for _, entry := range lower.children() {
		low, hasLow := entry.quantity()
		high, hasHigh := upper.child(entry.key()).quantity()
		if hasLow && hasHigh && low.Cmp(high) > 0 {
			v.fail(entry, "is %s, which is more than the %s of %s", low.String(), upper.key(), high.String())
		}
	}
}
