package spec

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Registry says what is true of each component in every recipe.
type Registry struct {
	yml.Origin
	Header
	Metadata           *Metadata           `json:"metadata,omitempty" doc:"Names the registry, for people."`
	DefaultTolerations *DefaultTolerations `json:"defaultTolerations,omitempty" doc:"Tolerations for the paths that nothing else sets. Without this field every toleration path tolerates all taints."`
	Components         []*Component        `json:"components" doc:"The components. An entry replaces one of the same name in an earlier layer, whole."`
}

// DefaultTolerations apply when no toleration flag is given.
type DefaultTolerations struct {
	yml.Origin
	System      []Toleration `json:"system,omitempty" doc:"For controllers and other system Pods."`
	Accelerated []Toleration `json:"accelerated,omitempty" doc:"For Pods on GPU nodes."`
}

// Toleration is a Kubernetes toleration.
type Toleration struct {
	Key               string `json:"key,omitempty" doc:"The taint's key."`
	Operator          string `json:"operator,omitempty" doc:"Exists or Equal."`
	Value             string `json:"value,omitempty" doc:"The taint's value."`
	Effect            string `json:"effect,omitempty" doc:"NoSchedule, PreferNoSchedule or NoExecute."`
	TolerationSeconds *int   `json:"tolerationSeconds,omitempty" doc:"How long a NoExecute taint is tolerated."`
}

// Component is a registry entry.
type Component struct {
	yml.Origin
	Name                   string            `json:"name" required:"true" doc:"The name that recipes use."`
	DisplayName            string            `json:"displayName,omitempty" doc:"A name for people."`
	ValueOverrideKeys      []string          `json:"valueOverrideKeys,omitempty" doc:"Other names for the component in --set and related flags."`
	Helm                   HelmDefaults      `json:"helm,omitempty" doc:"Defaults for a Helm component."`
	Kustomize              KustomizeDefaults `json:"kustomize,omitempty" doc:"Defaults for a Kustomize component."`
	DependencyRefs         []string          `json:"dependencyRefs,omitempty" doc:"Components that must be in the recipe, and are installed first."`
	After                  []string          `json:"after,omitempty" doc:"Components that are installed first if they are in the recipe."`
	NodeScheduling         NodeScheduling    `json:"nodeScheduling,omitempty" doc:"Where the scheduling flags write."`
	PodScheduling          PodScheduling     `json:"podScheduling,omitempty" doc:"Where --workload-selector writes."`
	StorageClassPaths      []yml.Path        `json:"storageClassPaths,omitempty" doc:"Where --storage-class writes."`
	ImagePaths             []yml.Path        `json:"imagePaths,omitempty" doc:"Values that --image-mirror rewrites. Each holds an image, a repository or a registry, from the host on."`
	LaterImages            []ImageText       `json:"laterImages,omitempty" doc:"Images that the component pulls once it runs. {a.b} is the chart's value there, {$version} is the chart's version, and {a|b} is the first that is set."`
	MixinSafeOverridePaths []yml.Path        `json:"mixinSafeOverridePaths,omitempty" doc:"Values that a mixin may override on a component that is already in the recipe."`
	Validations            []Rule            `json:"validations,omitempty" doc:"Advice or errors about how the component is bundled."`
	HealthCheck            HealthCheck       `json:"healthCheck,omitempty" doc:"For other tools. It is not read."`
	GKECriticalPriority    bool              `json:"gkeCriticalPriority,omitempty" doc:"The component runs critical-priority Pods, which need a ResourceQuota on GKE."`
	HasSelfRefCRDs         bool              `json:"hasSelfRefCRDs,omitempty" doc:"The chart creates resources of its own CRDs."`
	ManifestsUseChartCRDs  bool              `json:"manifestsUseChartCRDs,omitempty" doc:"The component's manifests create resources of its chart's CRDs."`
	OwnsCRDs               bool              `json:"ownsCRDs,omitempty" doc:"The CRDs in the chart's crds/ folder are this component's to upgrade."`
	Delivery
	Features
	// Replaces is the entry of an earlier layer that this one hides.
	Replaces *Component `json:"-"`
}

// Features are the settings that recipes/compat.yaml supplies to a registry entry that lacks them.
type Features struct {
	PodSecurity        string              `json:"podSecurity,omitempty" doc:"The Pod Security level, privileged or baseline, of the Pods that the component's operator creates later."`
	Creates            []string            `json:"creates,omitempty" doc:"Objects that the operator creates later and other Pods need, such as RuntimeClass/nvidia."`
	Install            *Install            `json:"install,omitempty" doc:"How the component's chart is installed."`
	VersionAnnotations []VersionAnnotation `json:"versionAnnotations,omitempty" doc:"Annotations that hold another component's version, so that Pods restart when it is upgraded."`
	CIDRLists          []CIDRList          `json:"cidrLists,omitempty" doc:"Values that must be lists of address ranges."`
}

// HelmDefaults fill the fields that a recipe leaves empty.
type HelmDefaults struct {
	DefaultRepository string `json:"defaultRepository,omitempty" doc:"The default source."`
	DefaultChart      string `json:"defaultChart,omitempty" doc:"The default chart. Anything up to its last slash is dropped."`
	DefaultVersion    string `json:"defaultVersion,omitempty" doc:"The default version."`
	DefaultNamespace  string `json:"defaultNamespace,omitempty" doc:"The default namespace."`
}

// KustomizeDefaults fill the fields that a recipe leaves empty.
type KustomizeDefaults struct {
	DefaultSource string `json:"defaultSource,omitempty" doc:"The default source."`
	DefaultPath   string `json:"defaultPath,omitempty" doc:"The default path."`
	DefaultTag    string `json:"defaultTag,omitempty" doc:"The default tag."`
}

// NodeScheduling lists a chart's scheduling values.
type NodeScheduling struct {
	System         SchedulingPaths `json:"system,omitempty" doc:"For controllers and other system Pods."`
	Accelerated    SchedulingPaths `json:"accelerated,omitempty" doc:"For Pods on GPU nodes."`
	NodeCountPaths []yml.Path      `json:"nodeCountPaths,omitempty" doc:"Where --nodes writes."`
}

// SchedulingPaths are the scheduling values for one class of node.
type SchedulingPaths struct {
	NodeSelectorPaths []yml.Path `json:"nodeSelectorPaths,omitempty" doc:"Where the node selector flag writes."`
	TolerationPaths   []yml.Path `json:"tolerationPaths,omitempty" doc:"Where the toleration flag writes."`
	TaintStrPaths     []yml.Path `json:"taintStrPaths,omitempty" doc:"Where --workload-gate writes."`
	TaintPaths        []yml.Path `json:"taintPaths,omitempty" doc:"Accepted for compatibility. No flag writes there."`
}

// PodScheduling lists a chart's values that select Pods.
type PodScheduling struct {
	Workload struct {
		WorkloadSelectorPaths []yml.Path `json:"workloadSelectorPaths,omitempty" doc:"Where --workload-selector writes."`
	} `json:"workload,omitempty" doc:"For the users' workloads."`
}

// HealthCheck points at a file that other tools run.
type HealthCheck struct {
	AssertFile string `json:"assertFile,omitempty" doc:"A file in the catalog."`
}

// Install says how a release is installed.
type Install struct {
	Wait    *bool    `json:"wait,omitempty" doc:"Wait until the release is ready. The default is true."`
	Timeout Duration `json:"timeout,omitempty" doc:"How long one attempt may take, such as 20m. The default is 10m."`
	Retries *int     `json:"retries,omitempty" doc:"How often a failed attempt is repeated. The default is 5."`
}

// VersionAnnotation writes the version of another bundled component into annotation maps.
type VersionAnnotation struct {
	yml.Origin
	Component string     `json:"component" required:"true" doc:"The component whose version is written."`
	Key       string     `json:"key" required:"true" doc:"The annotation."`
	Paths     []yml.Path `json:"paths" required:"true" doc:"The annotation maps in this component's values."`
}

// CIDRList is a value that limits who can reach a service.
type CIDRList struct {
	yml.Origin
	Path    yml.Path `json:"path" required:"true" doc:"The value."`
	Default []string `json:"default,omitempty" doc:"The ranges to use when the value is absent or empty."`
}

// Rule is advice or an error about how a component is bundled.
type Rule struct {
	yml.Origin
	Function   string              `json:"function,omitempty" doc:"A predefined condition, in place of when."`
	When       *When               `json:"when,omitempty" doc:"The rule fires when all of this holds."`
	Conditions map[string][]string `json:"conditions,omitempty" doc:"Criteria that the recipe must have one of the listed values for."`
	Severity   string              `json:"severity,omitempty" doc:"error fails the run, info only informs, and anything else warns."`
	Message    string              `json:"message,omitempty" doc:"What to tell the user."`
}

// When is the condition of a Rule.
type When struct {
	yml.Origin
	FlagAbsent        string   `json:"flagAbsent,omitempty" doc:"A value flag, without its dashes, that was not given."`
	ComponentDisabled string   `json:"componentDisabled,omitempty" doc:"A component that --set switches off."`
	UnlessSet         *Setting `json:"unlessSet,omitempty" doc:"A --set on this component that silences the rule."`
}

// Setting is one value at one path.
type Setting struct {
	Path  yml.Path  `json:"path" required:"true" doc:"The value's path."`
	Value *yml.Node `json:"value" doc:"The value."`
}

// ImageText is an image reference with placeholders for values.
type ImageText string

var placeholderPattern = regexp.MustCompile(`\{[^{}]*\}`)

func alternatives(placeholder string) []string {
	return strings.Split(strings.Trim(placeholder, "{}"), "|")
}

// UnmarshalText checks the placeholders.
func (t *ImageText) UnmarshalText(text []byte) error {
	*t = ImageText(text)
	if len(text) == 0 || strings.ContainsAny(placeholderPattern.ReplaceAllString(string(text), ""), "{} ") {
		return fmt.Errorf("%q is not an image such as {agent.repository}:{agent.tag}", text)
	}
	for _, placeholder := range placeholderPattern.FindAllString(string(text), -1) {
		for _, path := range alternatives(placeholder) {
			if err := new(yml.Path).UnmarshalText([]byte(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Expand fills in the placeholders. One that has no value stays as it is.
func (t ImageText) Expand(chartValues *yml.Node, chartVersion string) string {
	chartValues = chartValues.With("$version", yml.From(chartVersion))
	return placeholderPattern.ReplaceAllStringFunc(string(t), func(placeholder string) string {
		for _, text := range alternatives(placeholder) {
			if path, err := yml.ParsePath(text); err == nil && chartValues.Lookup(path).Str() != "" {
				return chartValues.Lookup(path).Str()
			}
		}
		return placeholder
	})
}

// Duration is a span of whole seconds, written as in 90s or 10m.
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < time.Second || parsed%time.Second != 0 {
		return fmt.Errorf("%q is not a duration in whole seconds, such as 90s or 10m", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes a duration.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// String returns the duration without a trailing 0s.
func (d Duration) String() string {
	return strings.Replace(time.Duration(d).String(), "m0s", "m", 1)
}
