package admit

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (v *validator) validateResources(resources *field) {
	requests := resources.child("requests").children()
	limits := resources.child("limits")
	for _, entry := range slices.Concat(requests, limits.children()) {
		v.validateResourceQuantity(entry)
		v.validateResourceName(entry)
	}
	for _, request := range requests {
		v.validateRequest(request, limits.child(request.key()))
	}
}

func (v *validator) validateResourceQuantity(entry *field) {
	quantity, _ := entry.quantity() // 0 if it does not parse, which validateTypes reports
	if quantity.Sign() < 0 {
		v.fail(entry, "is %s, and must not be negative", entry.Text)
		return
	}
	if isExtendedResource(entry.key()) && quantity.MilliValue()%1000 != 0 {
		v.fail(entry, "is %s, and must be a whole number", entry.Text)
	}
}

func (v *validator) validateResourceName(entry *field) {
	name := entry.key()
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	hasDomain := strings.Contains(name, "/") && labelKey().accepts(name)
	if slices.Contains(standard, name) || isHugePages(name) || hasDomain {
		return
	}
	v.fail(entry, "is neither a standard resource nor one with a domain, as in nvidia.com/gpu").suggest(name, standard)
}

// validateRequest compares the request for one resource with its limit.
func (v *validator) validateRequest(request, limit *field) {
	requested, hasRequest := request.quantity()
	if !hasRequest {
		return
	}
	if requested.Sign() > 0 && limit.Is(yml.Null) {
		v.fail(request, "is %s, over its limit, as a null counts as 0", request.Text).withHint("leave the limit out")
		return
	}
	limited, hasLimit := limit.quantity()
	if hasLimit && requested.Cmp(limited) > 0 {
		v.fail(request, "is %s, over its limit of %s", request.Text, limit.Text)
		return
	}
	mustEqual := isHugePages(request.key()) || isExtendedResource(request.key())
	differs := limit.Node == nil || hasLimit && requested.Cmp(limited) != 0
	if mustEqual && differs {
		v.fail(request, "needs an equal limit, as this resource cannot be overcommitted")
	}
}

func (v *validator) validateResourceClaims(claims *field, declared []string) {
	for _, claim := range claims.children() {
		name := claim.child("name")
		if v.require(name) && !slices.Contains(declared, name.Str()) {
			v.fail(name, "is %q, and the Pod has no such entry in resourceClaims", name.Str()).
				suggest(name.Str(), declared)
		}
	}
}

func isHugePages(name string) bool { return strings.HasPrefix(name, "hugepages-") }

func isExtendedResource(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}
