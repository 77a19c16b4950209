package admit

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// amount judges a count of Pods or a percentage, and returns its number, or fallback if there is none.
func (j *judge) amount(p *place, maxPercent uint64, fallback float64) float64 {
	if p.Is(yml.Number) {
		j.between(p, 0, maxInt32)
		return p.number()
	}
	if !p.Is(yml.String) {
		return fallback
	}
	digits, marked := strings.CutSuffix(p.Text, "%")
	percent, err := strconv.ParseUint(digits, 10, 64)
	if !marked || err != nil {
		j.fail(p, "is %q, and must be a number without quotes, or a percentage such as 25%%", p.Text)
		return fallback
	}
	if percent > maxPercent {
		j.fail(p, "is %s, and can be at most %d%%", p.Text, maxPercent)
	}
	return float64(percent)
}

func (j *judge) strategy(kind string, spec *place) {
	strategy := spec.in("updateStrategy")
	other := "OnDelete"
	if kind == "Deployment" {
		strategy = spec.in("strategy")
		other = "Recreate"
	}
	j.oneOf(strategy.in("type"), "RollingUpdate", other)
	rolling := strategy.in("rollingUpdate")
	surge := rolling.in("maxSurge")
	unavailable := rolling.in("maxUnavailable")
	switch {
	case strategy.Get("type").Str() == other:
		if rolling.isSet() && kind != "DaemonSet" {
			j.fail(rolling, "cannot be set with the type %s", other)
		}
	case kind == "Deployment":
		more := j.amount(surge, maxInt32, 25)
		fewer := j.amount(unavailable, 100, 25)
		if more == 0 && fewer == 0 {
			j.fail(unavailable, "cannot be 0 when maxSurge is 0")
		}
	case kind == "DaemonSet":
		if (j.amount(surge, 100, 0) == 0) == (j.amount(unavailable, 100, 1) == 0) {
			j.fail(rolling, "needs exactly one of maxSurge and maxUnavailable to be 0").Hint = "their defaults are 0 and 1"
		}
	}
}

func (j *judge) disruptionBudget(spec *place) {
	j.selector(spec.in("selector"))
	available := spec.in("minAvailable")
	unavailable := spec.in("maxUnavailable")
	j.amount(available, 100, 0)
	j.amount(unavailable, 100, 0)
	if available.isSet() && unavailable.isSet() {
		j.fail(unavailable, "cannot be set together with minAvailable")
	}
}

func (j *judge) autoscaler(spec *place) {
	j.require(spec.in("scaleTargetRef", "kind"))
	j.require(spec.in("scaleTargetRef", "name"))
	j.requireBetween(spec.in("maxReplicas"), cmp.Or(spec.in("minReplicas").number(), 1), maxInt32)
	for _, metric := range spec.in("metrics").each() {
		kind := metric.in("type")
		j.requireOneOf(kind, "Resource", "ContainerResource", "Pods", "Object", "External")
		for _, key := range []string{"resource", "containerResource", "pods", "object", "external"} {
			if target := metric.in(key, "target"); strings.EqualFold(key, kind.Str()) && j.require(target) {
				j.requireOneOf(target.in("type"), "Utilization", "Value", "AverageValue")
				if !target.in("value").isSet() && !target.in("averageValue").isSet() && !target.in("averageUtilization").isSet() {
					j.fail(target, "needs value, averageValue or averageUtilization")
				}
			}
		}
	}
}
