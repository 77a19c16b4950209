// Package settings reads an AICRConfig: the flags of recipe and bundle, as a file.
package settings

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Kind is the kind of a config file.
const Kind = "AICRConfig"

// File is a config file. It is decoded only to be checked; Flags reads its nodes.
type File struct {
	yml.Origin
	spec.Header
	// Names the config, for people.
	Metadata *spec.Metadata `json:"metadata,omitempty"`
	// One section for each command.
	Spec struct {
		// Flags of aicr recipe. aicr bundle takes its data, and without a recipe file its criteria.
		Recipe *Recipe `json:"recipe,omitempty"`
		// Flags of aicr bundle.
		Bundle *Bundle `json:"bundle,omitempty"`
		// For NVIDIA AICR's command of that name.
		Validate *yml.Node `json:"validate,omitempty"`
		// For NVIDIA AICR's command of that name.
		Snapshot *yml.Node `json:"snapshot,omitempty"`
	} `json:"spec" required:"true"`
}

// Recipe holds the flags of aicr recipe.
type Recipe struct {
	// The cluster. It excludes input.snapshot.
	Criteria *spec.Criteria `json:"criteria,omitempty"`
	// What to read.
	Input struct {
		// As --snapshot.
		Snapshot string `json:"snapshot,omitempty"`
	} `json:"input,omitempty"`
	// What to write.
	Output struct {
		// As --output.
		Path string `json:"path,omitempty"`
		// As --format.
		Format string `json:"format,omitempty"`
	} `json:"output,omitempty"`
	// As --data.
	Data string `json:"data,omitempty"`
	// As --criteria-strict.
	CriteriaStrict bool `json:"criteriaStrict,omitempty"`
}

// Bundle holds the flags of aicr bundle.
type Bundle struct {
	// What to read.
	Input struct {
		// As --recipe.
		Recipe string `json:"recipe,omitempty"`
	} `json:"input,omitempty"`
	// What to write.
	Output struct {
		// As --output.
		Target string `json:"target,omitempty"`
		// As --image-refs.
		ImageRefs string `json:"imageRefs,omitempty"`
	} `json:"output,omitempty"`
	// The format and the values.
	Deployment struct {
		// As --deployer.
		Deployer string `json:"deployer,omitempty"`
		// As --repo.
		Repo string `json:"repo,omitempty"`
		// As --set.
		Set []string `json:"set,omitempty"`
		// As --dynamic.
		Dynamic []string `json:"dynamic,omitempty"`
		// As --vendor-charts.
		VendorCharts bool `json:"vendorCharts,omitempty"`
		// As --app-name.
		AppName string `json:"appName,omitempty"`
	} `json:"deployment,omitempty"`
	// Where Pods and volumes go.
	Scheduling struct {
		// As --system-node-selector.
		SystemNodeSelector map[string]string `json:"systemNodeSelector,omitempty"`
		// As --system-node-toleration.
		SystemNodeTolerations []string `json:"systemNodeTolerations,omitempty"`
		// As --accelerated-node-selector.
		AcceleratedNodeSelector map[string]string `json:"acceleratedNodeSelector,omitempty"`
		// As --accelerated-node-toleration.
		AcceleratedNodeTolerations []string `json:"acceleratedNodeTolerations,omitempty"`
		// As --workload-gate.
		WorkloadGate string `json:"workloadGate,omitempty"`
		// As --workload-selector.
		WorkloadSelector map[string]string `json:"workloadSelector,omitempty"`
		// As --nodes.
		Nodes int `json:"nodes,omitempty"`
		// As --storage-class.
		StorageClass string `json:"storageClass,omitempty"`
	} `json:"scheduling,omitempty"`
	// aicr does not sign, so nothing here may be switched on.
	Attestation *yml.Node `json:"attestation,omitempty"`
	// How OCI registries are reached.
	Registry struct {
		// As --insecure-tls.
		InsecureTLS bool `json:"insecureTLS,omitempty"`
		// As --plain-http.
		PlainHTTP bool `json:"plainHTTP,omitempty"`
	} `json:"registry,omitempty"`
}

// Read returns the config in a file, or nil.
func Read(name string) (*File, diag.List) {
	var d diag.List
	f := &File{}
	spec.ReadDocument(textfile.Read(name, "config", &d), "config", Kind, spec.APIVersions(), f, &d)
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
