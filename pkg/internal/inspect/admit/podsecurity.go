package admit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The levels of the Pod Security Standards.
const (
	Privileged = "privileged"
	Baseline   = "baseline"
	Restricted = "restricted"
)

// Policy is the Pod Security that a namespace enforces.
type Policy struct {
	Level string
	// Version is as in "v1.30". Anything else is the latest.
	Version string
	// Minor is the cluster's Kubernetes 1.x, which knows no later rules than its own.
	Minor int
}

// Validate validates the Pods that a built-in object makes. It leaves a misspelt level, and a Pod
// that does not decode, to Builtin.
func (p Policy) Validate(o kube.Object) []Fault {
	specPath := PodSpec(o)
	level, err := api.ParseLevel(p.Level)
	if specPath == nil || err != nil || level == api.LevelPrivileged {
		return nil
	}
	pod, err := decodePodTemplate(o.Node.Lookup(specPath[:len(specPath)-1]))
	if err != nil {
		return nil
	}
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		return []Fault{{Code: PodSecurity, Path: specPath, Message: "Pod Security could not be judged: " + err.Error()}}
	}
	enforced := api.LevelVersion{Level: level, Version: p.enforcedVersion()}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(enforced, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return nil
	}
	message := fmt.Sprintf("the Pod Security level %s forbids %s", level, result.ForbiddenDetail())
	return []Fault{{Code: PodSecurity, Path: specPath, Message: message}}
}

func (p Policy) enforcedVersion() api.Version {
	latest := api.MajorMinorVersion(1, p.Minor)
	version, err := api.ParseVersion(p.Version)
	if err != nil || latest.Older(version) {
		return latest
	}
	return version
}

func decodePodTemplate(template *yml.Node) (*corev1.PodTemplateSpec, error) {
	var pod corev1.PodTemplateSpec
	if err := json.Unmarshal(template.SentJSON(), &pod); err != nil {
		return nil, err
	}
	for i, volume := range pod.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) { // the API server's default
			pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	return &pod, nil
}

// validatePodSecurityLabels takes the labels of a Namespace. The API server ignores a misspelt key.
func (v *validator) validatePodSecurityLabels(labels *field) {
	for _, label := range labels.children() {
		switch label.key() {
		case api.EnforceLevelLabel, api.AuditLevelLabel, api.WarnLevelLabel:
			v.requireOneOf(label, Privileged, Baseline, Restricted)
		case api.EnforceVersionLabel, api.AuditVersionLabel, api.WarnVersionLabel:
			if _, err := api.ParseVersion(label.Str()); err != nil {
				v.fail(label, "is %q, and must be latest or a version such as v1.30", label.Str())
			}
		}
	}
}
