package admit

import (
	"math"
	"strings"
)

const (
	requiredAffinity  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredAffinity = "preferredDuringSchedulingIgnoredDuringExecution"
)

// validateScheduling takes the fields of a Pod's spec that choose its node.
func (v *validator) validateScheduling(spec *field) {
	v.validateLabels(spec.child("nodeSelector"))
	for _, toleration := range spec.child("tolerations").children() {
		v.validateToleration(toleration)
	}
	v.validateNodeAffinity(spec.child("affinity", "nodeAffinity"))
	v.validatePodAffinity(spec.child("affinity", "podAffinity"))
	v.validatePodAffinity(spec.child("affinity", "podAntiAffinity"))
	v.validateTopologySpread(spec.child("topologySpreadConstraints").children())
}

func (v *validator) validateToleration(toleration *field) {
	key := toleration.child("key")
	operator := toleration.child("operator")
	value := toleration.child("value")
	effect := toleration.child("effect")
	v.hasFormat(key, labelKey())
	v.oneOf(operator, "Equal", "Exists")
	v.oneOf(effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
	isExists := operator.Str() == "Exists"
	switch {
	case isExists && !value.IsEmpty():
		v.fail(value, "must be empty with the operator Exists")
	case !isExists && key.IsEmpty():
		v.fail(operator, "must be Exists when there is no key")
	default:
		v.hasFormat(value, labelValue())
	}
	if seconds := toleration.child("tolerationSeconds"); seconds.isSet() && effect.Str() != "NoExecute" {
		v.fail(seconds, "needs the effect NoExecute")
	}
}

func (v *validator) validateNodeAffinity(affinity *field) {
	if selector := affinity.child(requiredAffinity); selector.isSet() {
		v.validateNodeSelector(selector)
	}
	for _, preferred := range affinity.child(preferredAffinity).children() {
		v.requireBetween(preferred.child("weight"), 1, 100)
		v.validateNodeSelectorTerm(preferred.child("preference"))
	}
}

func (v *validator) validatePodAffinity(affinity *field) {
	terms := affinity.child(requiredAffinity).children()
	for _, preferred := range affinity.child(preferredAffinity).children() {
		v.requireBetween(preferred.child("weight"), 1, 100)
		terms = append(terms, preferred.child("podAffinityTerm"))
	}
	for _, term := range terms {
		v.requireFormat(term.child("topologyKey"), labelKey())
		v.validateLabelSelector(term.child("labelSelector"))
		v.validateLabelSelector(term.child("namespaceSelector"))
	}
}

func (v *validator) validateTopologySpread(constraints []*field) {
	type listKey struct{ topologyKey, whenUnsatisfiable string }
	seen := map[listKey]bool{}
	for _, constraint := range constraints {
		topology := constraint.child("topologyKey")
		action := constraint.child("whenUnsatisfiable")
		v.requireBetween(constraint.child("maxSkew"), 1, math.MaxInt32)
		v.require(topology)
		v.requireOneOf(action, "DoNotSchedule", "ScheduleAnyway")
		v.validateLabelSelector(constraint.child("labelSelector"))
		key := listKey{topologyKey: topology.Str(), whenUnsatisfiable: action.Str()}
		if seen[key] {
			v.fail(topology, "repeats %q with the same whenUnsatisfiable", topology.Str())
		}
		seen[key] = true
	}
}

func (v *validator) validatePriorityClass(root *field) {
	const highestUserPriority = 1e9
	if name := root.child("metadata", "name"); strings.HasPrefix(name.Str(), "system-") {
		v.fail(name, "cannot start with system-, which Kubernetes keeps for its own classes")
	}
	v.between(root.child("value"), math.MinInt32, highestUserPriority)
	v.oneOf(root.child("preemptionPolicy"), "PreemptLowerPriority", "Never")
}
