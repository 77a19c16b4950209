package admit

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func (v *validator) validateUpdateStrategy(kind string, spec *field) {
	strategy := spec.child("updateStrategy")
	otherType := "OnDelete"
	if kind == "Deployment" {
		strategy = spec.child("strategy")
		otherType = "Recreate"
	}
	v.oneOf(strategy.child("type"), "RollingUpdate", otherType)
	rolling := strategy.child("rollingUpdate")
	if strategy.Get("type").Str() == otherType {
		if rolling.isSet() && kind != "DaemonSet" {
			v.fail(rolling, "cannot be set with the type %s", otherType)
		}
		return
	}
	switch kind {
	case "Deployment":
		v.validateDeploymentRollout(rolling)
	case "DaemonSet":
		v.validateDaemonSetRollout(rolling)
	}
}

func (v *validator) validateDeploymentRollout(rolling *field) {
	const defaultPercent = 25
	surge := v.validateIntOrPercent(rolling.child("maxSurge"), math.MaxInt32, defaultPercent)
	unavailable := v.validateIntOrPercent(rolling.child("maxUnavailable"), 100, defaultPercent)
	if surge == 0 && unavailable == 0 {
		v.fail(rolling.child("maxUnavailable"), "cannot be 0 when maxSurge is 0")
	}
}

func (v *validator) validateDaemonSetRollout(rolling *field) {
	hasSurge := v.validateIntOrPercent(rolling.child("maxSurge"), 100, 0) != 0
	hasUnavailable := v.validateIntOrPercent(rolling.child("maxUnavailable"), 100, 1) != 0
	if hasSurge == hasUnavailable {
		v.fail(rolling, "needs exactly one of maxSurge and maxUnavailable to be 0").
			withHint("their defaults are 0 and 1")
	}
}

// validateIntOrPercent takes a count of Pods or a percentage. It returns its number, or else the default.
func (v *validator) validateIntOrPercent(f *field, maxPercent uint64, defaultNumber float64) float64 {
	if f.Is(yml.Number) {
		v.between(f, 0, math.MaxInt32)
		return f.number()
	}
	if !f.Is(yml.String) {
		return defaultNumber
	}
	digits, isPercent := strings.CutSuffix(f.Text, "%")
	percent, err := strconv.ParseUint(digits, 10, 64)
	if !isPercent || err != nil {
		v.fail(f, "is %q, and must be a number without quotes, or a percentage such as 25%%", f.Text)
		return defaultNumber
	}
	if percent > maxPercent {
		v.fail(f, "is %s, and can be at most %d%%", f.Text, maxPercent)
	}
	return float64(percent)
}

func (v *validator) validateDisruptionBudget(spec *field) {
	v.validateLabelSelector(spec.child("selector"))
	available := spec.child("minAvailable")
	unavailable := spec.child("maxUnavailable")
	v.validateIntOrPercent(available, 100, 0)
	v.validateIntOrPercent(unavailable, 100, 0)
	if available.isSet() && unavailable.isSet() {
		v.fail(unavailable, "cannot be set together with minAvailable")
	}
}

func (v *validator) validateAutoscaler(spec *field) {
	v.require(spec.child("scaleTargetRef", "kind"))
	v.require(spec.child("scaleTargetRef", "name"))
	minReplicas := cmp.Or(spec.child("minReplicas").number(), 1)
	v.requireBetween(spec.child("maxReplicas"), minReplicas, math.MaxInt32)
	for _, metric := range spec.child("metrics").children() {
		metricType := metric.child("type")
		v.requireOneOf(metricType, "Resource", "ContainerResource", "Pods", "Object", "External")
		for _, source := range []string{"resource", "containerResource", "pods", "object", "external"} {
			if strings.EqualFold(source, metricType.Str()) {
				v.validateMetricTarget(metric.child(source, "target"))
			}
		}
	}
}

func (v *validator) validateMetricTarget(target *field) {
	if !v.require(target) {
		return
	}
	v.requireOneOf(target.child("type"), "Utilization", "Value", "AverageValue")
	if len(target.setChildren("value", "averageValue", "averageUtilization")) == 0 {
		v.fail(target, "needs value, averageValue or averageUtilization")
	}
}
