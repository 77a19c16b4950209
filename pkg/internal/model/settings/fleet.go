package settings

import (
	"path/filepath"
	"reflect"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// KindFleet is the kind of a fleet file.
const KindFleet = "Fleet"

// Fleet is a fleet file: many clusters, each with the settings of one bundle. The clusters stay
// nodes until Cluster is asked for one, which keeps a large fleet small.
type Fleet struct {
	yml.Origin
	// Defaults is what each entry of the list Clusters is laid over.
	Defaults *yml.Node
	Clusters *yml.Node

	// dir is where the file's own paths start.
	dir      string
	settings []fleetSetting
}

// MachinePool is machines that are alike.
type MachinePool struct {
	yml.Origin
	// The pool's name. Its machine class is CLUSTER-NAME.
	Name string `json:"name" required:"true"`
	// controlplane or worker.
	Role string `json:"role" required:"true"`
	// A number, or for workers unlimited, which is their default. A control plane's is 3.
	Size string `json:"size,omitempty"`
	// What its machines are labelled with at boot, besides the cluster's labels.
	Labels map[string]string `json:"labels,omitempty"`
	// For workers: the name of their machine set, by default that of the class. Omni wipes the nodes of a set
	// whose name changes. ${aicr:cluster.name} stands for the cluster's name.
	MachineSet string `json:"machineSet,omitempty"`
	// For workers: false leaves out the recipe's extensions, kernel modules and sysctls.
	GPU *bool `json:"gpu,omitempty"`
	// Files with Talos config patches for its machines, from the fleet file's folder.
	Patches []string `json:"patches,omitempty"`
}

// fleetSetting is a setting with its tags read, which is done once for all the clusters.
type fleetSetting struct {
	Setting
	key      string
	strategy string
}

// fleetSettings returns the settings that a fleet can give, as fields of Cluster.
func fleetSettings() []fleetSetting {
	var found []fleetSetting
	for _, s := range Of(Cluster{}) {
		if strategy := s.field.Tag.Get("fleet"); strategy != "" {
			found = append(found, fleetSetting{Setting: s, key: s.key(), strategy: strategy})
		}
	}
	return found
}

// ParseFleet returns the fleet in a file. After an error it returns what could be read, so that the
// caller's own checks are reported in the same run.
func ParseFleet(src *diag.Source, d *diag.List) *Fleet {
	doc := parseDocument(src, KindFleet, []string{spec.OwnAPIVersion}, fleetShape(Texts{}), d)
	f := &Fleet{
		Origin:   yml.Origin{Node: doc},
		Defaults: doc.Get("spec", "defaults"),
		Clusters: doc.Get("spec", "clusters"),
		dir:      filepath.Dir(src.Name),
		settings: fleetSettings(),
	}
	spec.ReportRepeats(f.Clusters, "cluster", d)
	for _, entry := range f.Entries() {
		f.checkChoices(entry, d)
		f.checkPositive(entry, d)
		checkSpellingsAgree(entry, d)
		f.warnMisspeltNulls(entry, d)
	}
	return f
}

// Entries returns the defaults, which may be nil, and then each cluster as it is written.
func (f *Fleet) Entries() []*yml.Node {
	return slices.Concat([]*yml.Node{f.Defaults}, f.Clusters.List())
}

// checkChoices refuses an unknown word even if this run would not read it. A number is checked where it is used.
func (f *Fleet) checkChoices(entry *yml.Node, d *diag.List) {
	for _, s := range f.settings {
		if entry.Get(s.key) != nil && s.field.Type.Kind() == reflect.String && s.Choices() != nil {
			spec.CheckChoice(entry, s.key, d, s.Choices()...)
		}
	}
}

func (f *Fleet) checkPositive(entry *yml.Node, d *diag.List) {
	for _, s := range f.settings {
		value := entry.Get(s.key)
		if !s.Has(Positive) || !value.IsScalar() {
			continue
		}
		var number int
		var undecodable diag.List // which has been reported
		yml.Decode(value, &number, &undecodable)
		if number < 1 && !undecodable.HasErrors() {
			d.Errorf(value.Pos, "%s must be 1 or more", s.key).WithHint("leave it out, or write null, for the default")
		}
	}
}

// checkSpellingsAgree compares the nodes and labels of an entry with those under its criteria.
func checkSpellingsAgree(entry *yml.Node, d *diag.List) {
	nodes := entry.Get("nodes")
	otherNodes := entry.Get("criteria", "nodes")
	if nodes.IsScalar() && otherNodes.IsScalar() && nodes.Str() != otherNodes.Str() {
		d.Errorf(nodes.Pos, "nodes has two values").WithNote(otherNodes.Pos, "the other")
	}
	for _, label := range entry.Get("labels").Entries() {
		other := entry.Get("criteria", "labels", label.Key)
		if other != nil && other.Str() != label.Value.Str() {
			d.Errorf(label.Value.Pos, "the label %s has two values", label.Key).WithNote(other.Pos, "the other")
		}
	}
}
