package admit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// Policy is the Pod Security that a namespace enforces.
type Policy struct {
	// Level is privileged, baseline or restricted. Version is as in "v1.30", or else the latest.
	Level, Version string
	// Minor is the cluster's Kubernetes 1.x, which knows no later rules than its own.
	Minor int
}

// Judge judges the Pods that a built-in object makes.
func (p Policy) Judge(o kube.Object) []Fault {
	at := PodSpec(o)
	level, err := api.ParseLevel(p.Level)
	// A misspelt level and a Pod that does not decode are faults of Builtin.
	if at == nil || err != nil || level == api.LevelPrivileged {
		return nil
	}
	var pod corev1.PodTemplateSpec
	if json.Unmarshal(o.Node.Lookup(at[:len(at)-1]).AppendJSON(nil), &pod) != nil {
		return nil
	}
	for i, volume := range pod.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) { // the API server's default
			pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	version, err := api.ParseVersion(p.Version)
	if latest := api.MajorMinorVersion(1, p.Minor); err != nil || latest.Older(version) {
		version = latest
	}
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		return []Fault{{Code: PodSecurity, Path: at, Message: "Pod Security could not be judged: " + err.Error()}}
	}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(api.LevelVersion{Level: level, Version: version}, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return nil
	}
	return []Fault{{Code: PodSecurity, Path: at, Message: fmt.Sprintf("the Pod Security level %s forbids %s", level, result.ForbiddenDetail())}}
}

func (j *judge) podSecurityLabels(labels *place) {
	modes := []string{"enforce", "audit", "warn", "enforce-version", "audit-version", "warn-version"}
	for _, label := range labels.each() {
		mode, found := strings.CutPrefix(label.step.Key, "pod-security.kubernetes.io/")
		switch {
		case !found || !slices.Contains(modes, mode): // the API server ignores a misspelt key
		case strings.HasSuffix(mode, "-version"):
			if _, err := api.ParseVersion(label.Str()); err != nil {
				j.fail(label, "is %q, and must be latest or a version such as v1.30", label.Str())
			}
		default:
			j.requireOneOf(label, "privileged", "baseline", "restricted")
		}
	}
}

// The levels of the Pod Security Standards.
const (
	Privileged = "privileged"
	Baseline   = "baseline"
	Restricted = "restricted"
)
