// Package fleet builds the bundles of many clusters from one file and one catalog.
package fleet

import (
	"cmp"
	"path/filepath"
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
	// dir is where the file's own paths start.
	dir string
	// members are sorted by name.
	members  []member
	defaults *yml.Node
}

// member is a cluster before its defaults are applied, which keeps a large fleet small.
type member struct {
	name string
	node *yml.Node
}

// Read returns the fleet in a file, or nil if there is an error.
func Read(name string) (*Fleet, diag.List) {
	var d diag.List
	var file settings.Fleet
	src := textfile.Read(name, "fleet", &d)
	spec.ReadDocument(src, "fleet", settings.KindFleet, []string{spec.OwnAPIVersion}, &file, &d)
	spec.ReportRepeats(file.Node.Get("spec", "clusters"), "cluster", &d)
	f := &Fleet{name: cmp.Or(file.Node.Get("metadata", "name").Str(), "fleet"), dir: filepath.Dir(name), defaults: file.Node.Get("spec", "defaults")}
	if !kube.IsLabel(f.name) {
		d.Errorf(file.At("metadata", "name"), "%q cannot name a fleet", f.name).WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	checkSettings(f.defaults, &d)
	for _, c := range file.Spec.Clusters {
		checkSettings(c.Node, &d)
		f.members = append(f.members, member{c.Name, c.Node})
		if c.Name != "" && !kube.IsLabel(c.Name) {
			d.Errorf(c.At("name"), "%q cannot name a cluster", c.Name).WithHint("use up to 63 lower-case letters, digits and dashes")
		}
	}
	slices.SortFunc(f.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	if !d.HasErrors() {
		checkPools(f.with("machinePools"), &d)
		deployed := f.with("deployer")
		checkClusterNames(deployed, &d)
		checkHubNames(deployed, &d)
	}
	if d.HasErrors() {
		return nil, d
	}
	return f, d
}

// checkSettings refuses what a build would pass over, or would take to mean another _fleet.
func checkSettings(n *yml.Node, d *diag.List) {
	oneOf := func(key string, choices ...string) {
		if value := n.Get(key).Str(); value != "" && !slices.Contains(choices, value) {
			d.Errorf(n.At(key), "unknown %s %q", key, value).WithChoices(value, choices)
		}
	}
	oneOf("deployer", bundle.Deployers()...)
	oneOf("podSecurity", "privileged", "baseline", "restricted")
	if label := cmp.Or(n.Get("labels", clusterLabel), n.Get("criteria", "labels", clusterLabel)); label != nil {
		d.Errorf(label.Pos, "the label %s is always the cluster's name", clusterLabel).WithHint("remove it")
	}
	nodes := n.Get("nodes")
	other := n.Get("criteria", "nodes")
	if nodes.IsScalar() && other.IsScalar() && nodes.Str() != other.Str() {
		d.Errorf(nodes.Pos, "nodes has two values").WithNote(other.Pos, "the other")
	}
	for _, key := range n.Get("labels").Keys() {
		if other := n.Get("criteria", "labels", key); other != nil && other.Str() != n.Get("labels", key).Str() {
			d.Errorf(n.At("labels", key), "the label %s has two values", key).WithNote(other.Pos, "the other")
		}
	}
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
			d.Errorf(c.At("name"), "%s and %s are both the Omni cluster %s", owner, c.Name, name).WithHint("give each its own clusterName, or none")
		}
		owners[name] = c.Name
	}
}
