package fleet

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/recipe"
)

// cluster is a member with the defaults applied.
type cluster struct {
	settings.Cluster
	dir string
}

// settings lays a cluster over the defaults.
func (f *Fleet) settings(own *yml.Node) *yml.Node {
	rule := &yml.Rule{Keys: map[string]*yml.Rule{"dynamic": {Strategy: yml.Union}}}
	merged := rule.Merge(f.defaults, own)
	// The last assignment wins, so one that the defaults have too must not lose its place.
	for _, key := range []string{"set", "setJSON", "setFile"} {
		if list := own.Get(key); list.Is(yml.List) && f.defaults.Get(key) != nil {
			both := *list
			both.Items = slices.DeleteFunc(slices.Clone(f.defaults.Get(key).List()), func(item *yml.Node) bool {
				return slices.ContainsFunc(list.Items, func(other *yml.Node) bool { return other.Str() == item.Str() })
			})
			both.Items = append(both.Items, list.Items...)
			merged = merged.With(key, &both)
		}
	}
	merged = f.unset(merged, own, yml.Keys("labels"), yml.Keys("criteria", "labels"))
	for _, key := range []string{"systemNodeSelector", "acceleratedNodeSelector", "workloadSelector"} {
		merged = f.unset(merged, own, yml.Keys(key))
	}
	return merged
}

// unset removes the defaults' labels that a cluster sets to null, which would decode as an empty
// value. The paths are spellings of one map.
func (f *Fleet) unset(merged, own *yml.Node, paths ...yml.Path) *yml.Node {
	for _, path := range paths {
		for _, key := range f.defaults.Lookup(path).Keys() {
			if slices.ContainsFunc(paths, func(p yml.Path) bool { return own.Lookup(p).Get(key).Is(yml.Null) }) {
				for _, p := range paths {
					merged = merged.Delete(append(slices.Clip(p), yml.Key(key)))
				}
			}
		}
	}
	return merged
}

func (f *Fleet) cluster(m member) *cluster {
	c := &cluster{dir: f.dir}
	yml.Decode(f.settings(m.node), &c.Cluster, &diag.List{}) // both have been decoded before
	labels := map[string]string{}
	maps.Copy(labels, c.Criteria.Labels)
	maps.Copy(labels, c.Labels)
	// Labels and nodes have two spellings, and the cluster's beats the defaults' in either.
	for _, key := range m.node.Get("criteria", "labels").Keys() {
		if value, set := c.Criteria.Labels[key]; set {
			labels[key] = value
		}
	}
	if m.node.Get("nodes") == nil && m.node.Get("criteria", "nodes") != nil {
		c.Nodes = c.Criteria.Nodes
	}
	c.Labels, c.Deployer = labels, cmp.Or(c.Deployer, "helm")
	return c
}

// with returns the clusters that have a setting.
func (f *Fleet) with(key string) []*cluster {
	var clusters []*cluster
	for _, m := range f.members {
		if m.node.Get(key) != nil || f.defaults.Get(key) != nil {
			clusters = append(clusters, f.cluster(m))
		}
	}
	return clusters
}

func (c *cluster) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.dir, name)
}

func (c *cluster) query(toolVersion string) recipe.Query {
	criteria := recipe.Criteria(c.Criteria)
	criteria.Nodes = cmp.Or(c.Nodes, criteria.Nodes)
	criteria.Labels = c.Labels
	return recipe.Query{Criteria: criteria, Snapshot: c.path(c.Snapshot), AllowPartial: c.AllowPartial, ToolVersion: toolVersion}
}

func pairs(labels map[string]string, equals string) []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		list = append(list, key+equals+labels[key])
	}
	return list
}

func (c *cluster) options(sources bundle.Sources) bundle.Options {
	o := bundle.Options{
		Settings: bundle.Settings{
			Name: c.Name, Set: c.Set, SetJSON: c.SetJSON, Dynamic: c.Dynamic,
			SystemNodeSelector: pairs(c.SystemNodeSelector, "="), SystemNodeTolerations: c.SystemNodeTolerations,
			AcceleratedNodeSelector: pairs(c.AcceleratedNodeSelector, "="), AcceleratedNodeTolerations: c.AcceleratedNodeTolerations,
			WorkloadSelector: pairs(c.WorkloadSelector, "="), WorkloadGate: c.WorkloadGate,
			Nodes: cmp.Or(c.Nodes, c.Criteria.Nodes), StorageClass: c.StorageClass,
		},
		DeployerSettings: bundle.DeployerSettings{
			Repo: c.Repo, RepoRevision: c.RepoRevision, RepoPath: c.RepoPath, AppName: c.AppName, FluxNamespace: c.FluxNamespace,
			SveltosNamespace: c.SveltosNamespace, ClusterSelector: c.ClusterSelector,
			MaxInlineBytes: c.MaxInlineBytes, ClusterName: c.ClusterName, TalosVersion: c.TalosVersion,
		},
		Deployer: c.Deployer, Sources: sources, VendorCharts: c.VendorCharts, ImageMirrors: c.ImageMirrors, KubeVersion: c.KubeVersion,
		APIVersions: c.APIVersions,
	}
	o.ChartMirrors = slices.Concat(sources.ChartMirrors, c.ChartMirrors)
	o.Progress = nil
	for _, argument := range c.SetFile {
		if target, file, found := yml.CutAssignment(argument); found {
			argument = target + "=" + c.path(file)
		}
		o.SetFile = append(o.SetFile, argument)
	}
	switch c.Deployer {
	case "argocd", "argocd-helm", "flux":
		o.RepoPath = path.Join(c.RepoPath, c.Name)
	case "sveltos":
		o.ClusterSelector = cmp.Or(c.ClusterSelector, clusterLabel+"="+c.Name)
	}
	for _, pool := range c.MachinePools {
		class := strings.TrimSuffix(c.className(pool)+":"+pool.Size, ":")
		if isControlPlane(pool) {
			o.ControlPlaneClass = class
		} else {
			o.WorkerClasses = append(o.WorkerClasses, class)
		}
	}
	return o
}
