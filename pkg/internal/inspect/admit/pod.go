package admit

import (
	"math"
	"slices"
)

// validatePodSpec takes the names of the volumes that a StatefulSet adds, in claimNames.
func (v *validator) validatePodSpec(spec *field, claimNames []string) {
	v.require(spec.child("containers"))
	volumes := spec.child("volumes").children()
	pod := podContext{
		volumes:     append(v.unique(volumes, "name"), claimNames...),
		hostNetwork: spec.Get("hostNetwork").IsTrue(),
	}
	for _, volume := range volumes {
		v.validateVolume(volume)
	}
	pod.resourceClaims = v.unique(spec.child("resourceClaims").children(), "name")

	containers := slices.Concat(spec.child("containers").children(), spec.child("initContainers").children())
	v.unique(containers, "name")
	for _, container := range containers {
		v.validateContainer(container, pod)
	}

	v.validateSecurityContext(spec.child("securityContext"))
	v.validatePodDNS(spec)
	v.hasFormat(spec.child("serviceAccountName"), dnsSubdomain())
	v.hasFormat(spec.child("priorityClassName"), dnsSubdomain())
	v.validateScheduling(spec)
}

// podContext is what the rules for a container need to know of its Pod.
type podContext struct {
	volumes        []string
	resourceClaims []string
	hostNetwork    bool
}

func (v *validator) validatePodDNS(spec *field) {
	if spec.Get("dnsPolicy").Str() == "None" {
		v.require(spec.child("dnsConfig", "nameservers"))
	}
	for _, alias := range spec.child("hostAliases").children() {
		v.requireFormat(alias.child("ip"), ipAddress())
	}
	v.hasFormat(spec.child("hostname"), dnsLabel())
	v.hasFormat(spec.child("subdomain"), dnsLabel())
	v.oneOf(spec.child("dnsPolicy"), "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
}

// validateSecurityContext takes what those of a Pod and of a container have in common.
func (v *validator) validateSecurityContext(security *field) {
	for _, key := range []string{"runAsUser", "runAsGroup", "fsGroup"} {
		v.between(security.child(key), 0, math.MaxInt32)
	}
	v.oneOf(security.child("fsGroupChangePolicy"), "Always", "OnRootMismatch")
	for _, profile := range security.setChildren("seccompProfile", "appArmorProfile") {
		v.requireOneOf(profile.child("type"), "RuntimeDefault", "Localhost", "Unconfined")
	}
}
