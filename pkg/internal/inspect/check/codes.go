package check

import (
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// The codes of findings, besides those of package admit. Users' waivers and pipelines hold them.
const (
	MissingNamespace  = "missing-namespace"
	ChartNamespace    = "chart-namespace"
	HookNamespace     = "hook-namespace"
	NamespaceConflict = "namespace-conflict"
	DuplicateObject   = "duplicate-object"
	MissingCRD        = "missing-crd"
	UnservedAPI       = "unserved-api"
	MissingReference  = "missing-reference"
	ReleaseSize       = "release-size"
	KubeVersion       = "kube-version"
	ValuesSchema      = "values-schema"
	TemplateFails     = "template"
	Unchecked         = "unchecked"
	InvalidWaiver     = "invalid-waiver"

	DeadValue        = "dead-value"
	DeadPath         = "dead-scheduling-path"
	LuckyOrder       = "lucky-order"
	StaleAddress     = "stale-address"
	UnstableOutput   = "unstable-output"
	DependsOnCluster = render.LookupCode
)

// warningCodes are those that can be warnings, some of them only in a milder case.
func warningCodes() []string {
	return []string{
		DeadValue, DeadPath, LuckyOrder, StaleAddress, UnstableOutput, DependsOnCluster, render.PlainSecretCode,
		MissingReference, MissingNamespace, MissingCRD, UnservedAPI, DuplicateObject, ValuesSchema,
		admit.UnknownField, admit.WrongType, admit.InvalidObject, admit.InvalidPod, admit.InvalidCustom, admit.PodSecurity,
	}
}
