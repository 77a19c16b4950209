// Package settings reads an AICRConfig: the flags of recipe and bundle, as a file.
package settings

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Kind is the kind of a config file.
const Kind = "AICRConfig"

// File is a config file. It is decoded only to be checked; Flags reads its nodes.
type File struct {
	yml.Origin
	spec.Header
	Metadata *spec.Metadata `json:"metadata,omitempty" doc:"Names the config, for people."`
	Spec     struct {
		Recipe   *Recipe   `json:"recipe,omitempty" doc:"Flags of aicr recipe. aicr bundle takes its data, and without a recipe file its criteria."`
		Bundle   *Bundle   `json:"bundle,omitempty" doc:"Flags of aicr bundle."`
		Validate *yml.Node `json:"validate,omitempty" doc:"For NVIDIA AICR's command of that name."`
		Snapshot *yml.Node `json:"snapshot,omitempty" doc:"For NVIDIA AICR's command of that name."`
	} `json:"spec" required:"true" doc:"One section for each command."`
}

// Recipe holds the flags of aicr recipe.
type Recipe struct {
	Criteria *spec.Criteria `json:"criteria,omitempty" doc:"The cluster. It excludes input.snapshot."`
	Input    struct {
		Snapshot string `json:"snapshot,omitempty" doc:"As --snapshot."`
	} `json:"input,omitempty" doc:"What to read."`
	Output struct {
		Path   string `json:"path,omitempty" doc:"As --output."`
		Format string `json:"format,omitempty" doc:"As --format."`
	} `json:"output,omitempty" doc:"What to write."`
	Data           string `json:"data,omitempty" doc:"As --data."`
	CriteriaStrict bool   `json:"criteriaStrict,omitempty" doc:"As --criteria-strict."`
}

// Bundle holds the flags of aicr bundle.
type Bundle struct {
	Input struct {
		Recipe string `json:"recipe,omitempty" doc:"As --recipe."`
	} `json:"input,omitempty" doc:"What to read."`
	Output struct {
		Target    string `json:"target,omitempty" doc:"As --output."`
		ImageRefs string `json:"imageRefs,omitempty" doc:"As --image-refs."`
	} `json:"output,omitempty" doc:"What to write."`
	Deployment struct {
		Deployer     string   `json:"deployer,omitempty" doc:"As --deployer."`
		Repo         string   `json:"repo,omitempty" doc:"As --repo."`
		Set          []string `json:"set,omitempty" doc:"As --set."`
		Dynamic      []string `json:"dynamic,omitempty" doc:"As --dynamic."`
		VendorCharts bool     `json:"vendorCharts,omitempty" doc:"As --vendor-charts."`
		AppName      string   `json:"appName,omitempty" doc:"As --app-name."`
	} `json:"deployment,omitempty" doc:"The format and the values."`
	Scheduling struct {
		SystemNodeSelector         map[string]string `json:"systemNodeSelector,omitempty" doc:"As --system-node-selector."`
		SystemNodeTolerations      []string          `json:"systemNodeTolerations,omitempty" doc:"As --system-node-toleration."`
		AcceleratedNodeSelector    map[string]string `json:"acceleratedNodeSelector,omitempty" doc:"As --accelerated-node-selector."`
		AcceleratedNodeTolerations []string          `json:"acceleratedNodeTolerations,omitempty" doc:"As --accelerated-node-toleration."`
		WorkloadGate               string            `json:"workloadGate,omitempty" doc:"As --workload-gate."`
		WorkloadSelector           map[string]string `json:"workloadSelector,omitempty" doc:"As --workload-selector."`
		Nodes                      int               `json:"nodes,omitempty" doc:"As --nodes."`
		StorageClass               string            `json:"storageClass,omitempty" doc:"As --storage-class."`
	} `json:"scheduling,omitempty" doc:"Where Pods and volumes go."`
	Attestation *yml.Node `json:"attestation,omitempty" doc:"aicr does not sign, so nothing here may be switched on."`
	Registry    struct {
		InsecureTLS bool `json:"insecureTLS,omitempty" doc:"As --insecure-tls."`
		PlainHTTP   bool `json:"plainHTTP,omitempty" doc:"As --plain-http."`
	} `json:"registry,omitempty" doc:"How OCI registries are reached."`
}

// Read returns the config in a file, or nil.
func Read(name string) (*File, diag.List) {
	var d diag.List
	f := &File{}
	spec.ReadDocument(name, "config", Kind, spec.APIVersions(), f, &d)
	if recipe := f.Node.Get("spec", "recipe"); !recipe.Get("criteria").IsEmpty() && !recipe.Get("input", "snapshot").IsEmpty() {
		d.Errorf(recipe.KeyAt("criteria"), "a config gives either criteria or input.snapshot").WithHint("criteria flags can still go with the snapshot")
	}
	checkAttestation(f.Node.Get("spec", "bundle", "attestation"), &d)
	if d.HasErrors() {
		return nil, d
	}
	return f, d
}

// checkAttestation refuses a section that does not say whether to sign: a misspelt request must not pass as none.
func checkAttestation(section *yml.Node, d *diag.List) {
	if !section.IsEmpty() && !section.Get("enabled").Is(yml.Bool) {
		d.Errorf(section.At("enabled"), "attestation needs enabled: false, since aicr does not sign").
			WithHint("remove the section, and use cosign on checksums.txt")
	}
}

// Flag is a flag that a config stands for, with each of its arguments.
type Flag struct {
	Name      string
	Arguments []*yml.Node
}

// The flags of each section, and the paths to them.
const (
	CatalogFlags = "data=recipe.data"
	QueryFlags   = `service=recipe.criteria.service accelerator=recipe.criteria.accelerator os=recipe.criteria.os
		intent=recipe.criteria.intent platform=recipe.criteria.platform nodes=recipe.criteria.nodes label=recipe.criteria.labels
		snapshot=recipe.input.snapshot criteria-strict=recipe.criteriaStrict`
	RecipeFlags     = "output=recipe.output.path format=recipe.output.format"
	RecipeFileFlags = "recipe=bundle.input.recipe"
	ValueFlags      = `set=bundle.deployment.set dynamic=bundle.deployment.dynamic nodes=bundle.scheduling.nodes
		system-node-selector=bundle.scheduling.systemNodeSelector system-node-toleration=bundle.scheduling.systemNodeTolerations
		accelerated-node-selector=bundle.scheduling.acceleratedNodeSelector accelerated-node-toleration=bundle.scheduling.acceleratedNodeTolerations
		workload-gate=bundle.scheduling.workloadGate workload-selector=bundle.scheduling.workloadSelector storage-class=bundle.scheduling.storageClass`
	BundleFlags = `output=bundle.output.target image-refs=bundle.output.imageRefs deployer=bundle.deployment.deployer
		repo=bundle.deployment.repo vendor-charts=bundle.deployment.vendorCharts app-name=bundle.deployment.appName
		insecure-tls=bundle.registry.insecureTLS plain-http=bundle.registry.plainHTTP attest=bundle.attestation.enabled`
)

// switches are the flags among them that take no argument.
const switches = "criteria-strict vendor-charts insecure-tls plain-http attest"

// Flags returns those of the given groups that the config sets.
func (f *File) Flags(groups ...string) []Flag {
	var flags []Flag
	for pair := range strings.FieldsSeq(strings.Join(groups, " ")) {
		name, path, _ := strings.Cut(pair, "=")
		n := f.Node.Get("spec").Get(strings.Split(path, ".")...)
		// A false leaves a switch off, and 0 nodes are none; but elsewhere `no` is text.
		if n.IsEmpty() || n.IsFalse() && slices.Contains(strings.Fields(switches), name) || name == "nodes" && n.Text == "0" {
			continue
		}
		flag := Flag{name, n.Items}
		for _, label := range n.Fields {
			flag.Arguments = append(flag.Arguments, yml.Text(label.Key+"="+label.Value.Str(), label.Pos))
		}
		if n.IsScalar() {
			flag.Arguments = []*yml.Node{n}
		}
		flags = append(flags, flag)
	}
	return flags
}
