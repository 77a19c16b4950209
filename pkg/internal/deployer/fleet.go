package deployer

import (
	"path"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// ClusterLabel holds a cluster's name, for selectors.
const ClusterLabel = "bundle.aicr/cluster"

// Fleet is what a deployer does for the clusters of a fleet. Each function is optional.
type Fleet struct {
	// Options returns a cluster's options with what follows from its place in the fleet.
	Options func(c Cluster) settings.Options
	// Check refuses clusters that cannot be deployed together. It is also given those of other deployers.
	Check func(clusters []Cluster, d *diag.List)
	// EntryPoints returns the files through which the engine finds the bundles of the deployer's own clusters.
	EntryPoints func(fleetName string, clusters []Cluster, d *diag.List) fileset.Set
}

// Cluster is one member of a fleet, with the fleet's defaults applied.
type Cluster struct {
	yml.Origin
	Name    string
	Labels  map[string]string
	Pools   []settings.MachinePool
	Options settings.Options
	// HasCiphertext is true if the cluster's bundle holds a SOPS file for its engine to decrypt.
	HasCiphertext bool
	// Machine resolves the cluster's recipe for what its GPU nodes need, or reports why it cannot.
	Machine func(d *diag.List) (spec.Machine, bool)
}

// RepoFolder returns the folder of the cluster's bundle in the fleet's Git repository.
func (c Cluster) RepoFolder() string { return path.Join(c.Options.RepoPath, c.Name) }

// InRepoFolder is Fleet.Options for an engine that reads bundles from Git.
func InRepoFolder(c Cluster) settings.Options {
	options := c.Options
	options.RepoPath = c.RepoFolder()
	return options
}
