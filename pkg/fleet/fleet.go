// Package fleet builds the bundles of many clusters from one file and one catalog.
package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// clusterLabel holds a cluster's name, for selectors.
const clusterLabel = "bundle.aicr/cluster"

// Fleet is a fleet file, checked.
type Fleet struct {
	name string
	file *settings.Fleet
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
	deployers := bundle.Deployers()
	for _, entry := range f.file.Entries() {
		spec.CheckChoice(entry, "deployer", d, deployers...)
		label := cmp.Or(entry.Get("labels", clusterLabel), entry.Get("criteria", "labels", clusterLabel))
		if label != nil {
			d.Errorf(label.Pos, "the label %s is always the cluster's name", clusterLabel).WithHint("remove it")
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
	checkPools(f.with("machinePools"), d)
	deployed := f.with("deployer")
	checkClusterNames(deployed, d)
	checkHubNames(deployed, d)
}

// checkClusterNames refuses two templates that would overwrite one Omni cluster.
func checkClusterNames(clusters []*cluster, d *diag.List) {
	owners := map[string]string{}
	for _, c := range clusters {
		if c.Deployer != "omni" {
			continue
		}
		name := cmp.Or(c.ClusterName, c.Name)
		if owner, taken := owners[name]; taken {
			d.Errorf(c.At("name"), "%s and %s are both the Omni cluster %s", owner, c.Name, name).
				WithHint("give each its own clusterName, or none")
		}
		owners[name] = c.Name
	}
}

// with returns the clusters that have a setting, of their own or from the defaults.
func (f *Fleet) with(key string) []*cluster {
	inherited := f.file.Defaults.Get(key) != nil
	var clusters []*cluster
	for _, m := range f.members {
		if inherited || m.entry.Get(key) != nil {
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
