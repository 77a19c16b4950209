package settings

import (
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// KindFleet is the kind of a fleet file.
const KindFleet = "Fleet"

// Fleet is many clusters, each with the settings of one bundle.
type Fleet struct {
	yml.Origin
	spec.Header
	// Names the fleet's own objects. The default is fleet.
	Metadata *spec.Metadata `json:"metadata,omitempty"`
	// The fleet.
	Spec struct {
		// What each cluster's settings are laid over.
		Defaults *ClusterSettings `json:"defaults,omitempty"`
		// The clusters.
		Clusters []Cluster `json:"clusters" required:"true"`
	} `json:"spec" required:"true"`
}

// Cluster is one member of a fleet.
type Cluster struct {
	yml.Origin
	// Names the cluster's folder and its bundle.
	Name string `json:"name" required:"true"`
	ClusterSettings
}

// ClusterSettings are the flags of aicr bundle. Maps merge with the defaults, the lists set, setJSON, setFile
// and dynamic add to them, and anything else replaces.
type ClusterSettings struct {
	// The cluster's criteria.
	Criteria spec.Criteria `json:"criteria,omitempty"`
	// As --label. --selector picks clusters by them too.
	Labels map[string]string `json:"labels,omitempty"`
	// As --snapshot, from the fleet file's folder.
	Snapshot string `json:"snapshot,omitempty"`
	// As --allow-partial.
	AllowPartial bool `json:"allowPartial,omitempty"`

	// As --set.
	Set []string `json:"set,omitempty"`
	// As --set-json.
	SetJSON []string `json:"setJSON,omitempty"`
	// As --set-file, from the fleet file's folder.
	SetFile []string `json:"setFile,omitempty"`
	// As --dynamic.
	Dynamic []string `json:"dynamic,omitempty"`
	// As --system-node-selector.
	SystemNodeSelector map[string]string `json:"systemNodeSelector,omitempty"`
	// As --system-node-toleration.
	SystemNodeTolerations []string `json:"systemNodeTolerations,omitempty"`
	// As --accelerated-node-selector.
	AcceleratedNodeSelector map[string]string `json:"acceleratedNodeSelector,omitempty"`
	// As --accelerated-node-toleration.
	AcceleratedNodeTolerations []string `json:"acceleratedNodeTolerations,omitempty"`
	// As --workload-selector.
	WorkloadSelector map[string]string `json:"workloadSelector,omitempty"`
	// As --workload-gate.
	WorkloadGate string `json:"workloadGate,omitempty"`
	// As --nodes.
	Nodes int `json:"nodes,omitempty"`
	// As --storage-class.
	StorageClass string `json:"storageClass,omitempty"`

	// As --vendor-charts.
	VendorCharts bool `json:"vendorCharts,omitempty"`
	// As --chart-mirror.
	ChartMirrors []string `json:"chartMirrors,omitempty"`
	// As --image-mirror.
	ImageMirrors []string `json:"imageMirrors,omitempty"`
	// As --kube-version.
	KubeVersion string `json:"kubeVersion,omitempty"`
	// As --pod-security, for --check.
	PodSecurity string `json:"podSecurity,omitempty"`
	// As --helm, for --check.
	Helm int `json:"helm,omitempty"`
	// As --existing, for --check, from the fleet file's folder.
	Existing []string `json:"existing,omitempty"`
	// As --api-versions.
	APIVersions []string `json:"apiVersions,omitempty"`
	// As --skip-values, for --check.
	SkipValues bool `json:"skipValues,omitempty"`

	// As --deployer.
	Deployer string `json:"deployer,omitempty"`
	// As --repo.
	Repo string `json:"repo,omitempty"`
	// As --repo-revision.
	RepoRevision string `json:"repoRevision,omitempty"`
	// The fleet's folder in the repository. The cluster's name is added to it.
	RepoPath string `json:"repoPath,omitempty"`
	// As --app-name.
	AppName string `json:"appName,omitempty"`
	// As --flux-namespace.
	FluxNamespace string `json:"fluxNamespace,omitempty"`
	// As --sveltos-namespace.
	SveltosNamespace string `json:"sveltosNamespace,omitempty"`
	// As --cluster-selector. The default is bundle.aicr/cluster=NAME.
	ClusterSelector string `json:"clusterSelector,omitempty"`
	// As --max-inline-bytes.
	MaxInlineBytes int `json:"maxInlineBytes,omitempty"`
	// As --cluster-name.
	ClusterName string `json:"clusterName,omitempty"`
	// As --talos-version.
	TalosVersion string `json:"talosVersion,omitempty"`
	// For Omni: the machines, which become machine classes and boot labels.
	MachinePools []MachinePool `json:"machinePools,omitempty"`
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
}
