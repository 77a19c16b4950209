// Package steps is a release as rendered objects, in the groups in which they are applied.
package steps

import (
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Kind says what a Step holds.
type Kind string

// The kinds of step.
const (
	Namespaces Kind = "namespaces"
	CRDs       Kind = "crds"
	Hooks      Kind = "hooks"
	Objects    Kind = "objects"
)

// Step is objects that are applied together, before those of the next step.
type Step struct {
	// File is within the release's folder.
	File    string
	Kind    Kind
	Objects []kube.Object
}

// Annotations of rendered objects.
const (
	// HookAnnotation replaces Helm's, which other tools would act on once more.
	HookAnnotation = "bundle.aicr/hook"
	// ImpliedAnnotation marks a Namespace that nobody declared. It is created if absent, and never changed.
	ImpliedAnnotation = "bundle.aicr/implied"
)

// CriticalPodsQuota names the ResourceQuota that is generated for GKE.
const CriticalPodsQuota = "aicr-gke-critical-pods"

// IsHook reports whether a rendered object was one of its chart's hooks.
func IsHook(o kube.Object) bool { return o.Annotation(HookAnnotation) != "" }

// IsUpgradeOnly reports whether a rendered object was a hook of upgrades, and of no install.
func IsUpgradeOnly(o kube.Object) bool {
	events := o.Annotation(HookAnnotation)
	return strings.Contains(events, "-upgrade") && !strings.Contains(events, "-install")
}

// IsImplied reports whether a rendered object is a Namespace that nobody declared.
func IsImplied(o kube.Object) bool { return o.Annotation(ImpliedAnnotation) != "" }

// Alike reports whether one object can stand for the other, as an account does that a chart
// repeats for its pre and post hooks.
func Alike(a, b kube.Object) bool {
	return yml.Equal(a.WithAnnotation(HookAnnotation, "").Node, b.WithAnnotation(HookAnnotation, "").Node)
}
