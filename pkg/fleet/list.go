package fleet

import (
	"cmp"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// Cluster is a member of a fleet, with the defaults applied.
type Cluster struct {
	Name string `json:"name"`
	// Context is the kubeconfig context that reaches it, or "" if the file gives none.
	Context  string `json:"context"`
	Wave     int    `json:"wave"`
	Deployer string `json:"deployer"`
	// Criteria holds those of service, accelerator, os, intent and platform that are given.
	Criteria map[string]string `json:"criteria"`
	Labels   map[string]string `json:"labels"`
}

// Clusters returns the selected clusters in the order of a sync: by wave, and then by name.
func (f *Fleet) Clusters(options Options) ([]Cluster, diag.List) {
	var d diag.List
	members := f.inWaveOrder(f.selectMembers(options, &d))
	if d.HasErrors() {
		return nil, d
	}
	clusters := make([]Cluster, len(members))
	for i, m := range members {
		clusters[i] = f.cluster(m).describe()
	}
	return clusters, d
}

func (f *Fleet) inWaveOrder(members []member) []member {
	waves := make(map[string]int, len(members))
	for _, m := range members {
		waves[m.name] = f.cluster(m).Wave
	}
	return slices.SortedStableFunc(slices.Values(members), func(a, b member) int {
		return cmp.Compare(waves[a.name], waves[b.name])
	})
}

func (c *cluster) describe() Cluster {
	criteria := map[string]string{}
	for _, entry := range c.Node.Get("criteria").Entries() {
		if entry.Key != "nodes" && entry.Value.Str() != "" {
			criteria[entry.Key] = entry.Value.Str()
		}
	}
	return Cluster{
		Name:     c.Name,
		Context:  c.Context,
		Wave:     c.Wave,
		Deployer: cmp.Or(c.Deployer, bundle.Deployers()[0]),
		Criteria: criteria,
		Labels:   c.Labels,
	}
}
