// Package fleet builds the bundles of many clusters from one file and one catalog, and syncs them.
package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Fleet is a fleet file, checked.
type Fleet struct {
	name string
	file *settings.Fleet
	// defaultVars are the variables of the defaults, whose files are read once for all clusters.
	defaultVars *yml.Node
	// members are sorted by name.
	members []member
}

// member is a cluster before its defaults are applied, which keeps a large fleet small.
type member struct {
	name  string
	entry *yml.Node
}

// Read returns the fleet in a file, or nil if there is an error.
func Read(name string) (*Fleet, diag.List) {
	var d diag.List
	src := textfile.Read(name, "fleet", &d)
	if src == nil {
		return nil, d
	}
	src.Role = "fleet"
	f := newFleet(settings.ParseFleet(src, &d))
	f.checkEntries(&d)
	if d.HasErrors() {
		return nil, d
	}
	f.defaultVars = readVars(f.file.Vars(f.file.Defaults), &d)
	f.checkAcrossClusters(&d)
	if d.HasErrors() {
		return nil, d
	}
	return f, d
}

func newFleet(file *settings.Fleet) *Fleet {
	f := &Fleet{name: cmp.Or(file.Node.Get("metadata", "name").Str(), "fleet"), file: file}
	for _, entry := range file.Clusters.List() {
		f.members = append(f.members, member{name: entry.Get("name").Str(), entry: entry})
	}
	slices.SortFunc(f.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return f
}

// checkEntries refuses what a build would pass over, or would take to mean another _fleet.
func (f *Fleet) checkEntries(d *diag.List) {
	checkName(f.file.Node.Get("metadata", "name"), "fleet", d)
	for _, m := range f.members {
		checkName(m.entry.Get("name"), "cluster", d)
	}
	const reserved = deployer.ClusterLabel
	deployers := bundle.Deployers()
	for _, entry := range f.file.Entries() {
		spec.CheckChoice(entry, "deployer", d, deployers...)
		label := cmp.Or(entry.Get("labels", reserved), entry.Get("criteria", "labels", reserved))
		if label != nil {
			d.Errorf(label.Pos, "the label %s is always the cluster's name", reserved).WithHint("remove it")
		}
	}
}

func checkName(name *yml.Node, what string, d *diag.List) {
	if name.Str() != "" && !kube.IsLabel(name.Str()) {
		d.Errorf(name.Pos, "%q cannot name a %s", name.Str(), what).
			WithHint("use up to 63 lower-case letters, digits and dashes")
	}
}

// checkAcrossClusters refuses clusters that would get in each other's way.
func (f *Fleet) checkAcrossClusters(d *diag.List) {
	var clusters []deployer.Cluster
	for _, c := range f.with("deployer", "machinePools") {
		clusters = append(clusters, c.forDeployer())
	}
	for _, format := range all.Deployers() {
		if format.Fleet.Check != nil {
			format.Fleet.Check(clusters, d)
		}
	}
}

// with returns the clusters that have one of the settings, of their own or from the defaults.
func (f *Fleet) with(keys ...string) []*cluster {
	var clusters []*cluster
	for _, m := range f.members {
		has := func(key string) bool { return m.entry.Get(key) != nil || f.file.Defaults.Get(key) != nil }
		if slices.ContainsFunc(keys, has) {
			clusters = append(clusters, f.cluster(m))
		}
	}
	return clusters
}

func (f *Fleet) hasMember(name string) bool {
	_, found := slices.BinarySearchFunc(f.members, name, func(m member, name string) int {
		return strings.Compare(m.name, name)
	})
	return found
}
