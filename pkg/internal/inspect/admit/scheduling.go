package admit

import "strings"

func (j *judge) scheduling(spec *place) {
	j.labels(spec.in("nodeSelector"))
	for _, t := range spec.in("tolerations").each() {
		operator := t.in("operator")
		j.name(t.in("key"), labelKey())
		j.oneOf(operator, "Equal", "Exists")
		j.oneOf(t.in("effect"), "NoSchedule", "PreferNoSchedule", "NoExecute")
		exists := operator.Str() == "Exists"
		switch {
		case exists && !t.Get("value").IsEmpty():
			j.fail(t.in("value"), "must be empty with the operator Exists")
		case !exists && t.Get("key").IsEmpty():
			j.fail(operator, "must be Exists when there is no key")
		default:
			j.name(t.in("value"), labelValue())
		}
		if seconds := t.in("tolerationSeconds"); seconds.isSet() && t.Get("effect").Str() != "NoExecute" {
			j.fail(seconds, "needs the effect NoExecute")
		}
	}
	j.affinity(spec.in("affinity"))
	j.spread(spec.in("topologySpreadConstraints").each())
}

func (j *judge) affinity(affinity *place) {
	const required, preferred = "requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"
	if selector := affinity.in("nodeAffinity", required); selector.isSet() {
		j.nodeSelector(selector)
	}
	for _, wish := range affinity.in("nodeAffinity", preferred).each() {
		j.requireBetween(wish.in("weight"), 1, 100)
		j.nodeTerm(wish.in("preference"))
	}
	for _, kind := range []string{"podAffinity", "podAntiAffinity"} {
		terms := affinity.in(kind, required).each()
		for _, wish := range affinity.in(kind, preferred).each() {
			j.requireBetween(wish.in("weight"), 1, 100)
			terms = append(terms, wish.in("podAffinityTerm"))
		}
		for _, term := range terms {
			j.requireName(term.in("topologyKey"), labelKey())
			j.selector(term.in("labelSelector"))
			j.selector(term.in("namespaceSelector"))
		}
	}
}

func (j *judge) nodeSelector(selector *place) {
	j.require(selector.in("nodeSelectorTerms"))
	for _, term := range selector.in("nodeSelectorTerms").each() {
		j.nodeTerm(term)
	}
}

func (j *judge) nodeTerm(term *place) {
	for _, e := range term.in("matchExpressions").each() {
		j.requirement(e, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
	}
}

func (j *judge) spread(constraints []*place) {
	seen := map[[2]string]bool{}
	for _, c := range constraints {
		key := c.in("topologyKey")
		action := c.in("whenUnsatisfiable")
		j.requireBetween(c.in("maxSkew"), 1, maxInt32)
		j.require(key)
		j.requireOneOf(action, "DoNotSchedule", "ScheduleAnyway")
		j.selector(c.in("labelSelector"))
		id := [2]string{key.Str(), action.Str()}
		if seen[id] {
			j.fail(key, "repeats %q with the same whenUnsatisfiable", key.Str())
		}
		seen[id] = true
	}
}

func (j *judge) priorityClass(root *place) {
	if name := root.in("metadata", "name"); strings.HasPrefix(name.Str(), "system-") {
		j.fail(name, "cannot start with system-, which Kubernetes keeps for its own classes")
	}
	j.between(root.in("value"), -maxInt32-1, 1e9)
	j.oneOf(root.in("preemptionPolicy"), "PreemptLowerPriority", "Never")
}
