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
	Metadata *spec.Metadata `json:"metadata,omitempty" doc:"Names the fleet's own objects. The default is fleet."`
	Spec     struct {
		Defaults *ClusterSettings `json:"defaults,omitempty" doc:"What each cluster's settings are laid over."`
		Clusters []Cluster        `json:"clusters" required:"true" doc:"The clusters."`
	} `json:"spec" required:"true" doc:"The fleet."`
}

// Cluster is one member of a fleet.
type Cluster struct {
	yml.Origin
	Name string `json:"name" required:"true" doc:"Names the cluster's folder and its bundle."`
	ClusterSettings
}

// ClusterSettings are the flags of aicr bundle. Maps merge with the defaults, the lists set, setJSON, setFile
// and dynamic add to them, and anything else replaces.
type ClusterSettings struct {
	Criteria     spec.Criteria     `json:"criteria,omitempty" doc:"The cluster's criteria."`
	Labels       map[string]string `json:"labels,omitempty" doc:"As --label. --selector picks clusters by them too."`
	Snapshot     string            `json:"snapshot,omitempty" doc:"As --snapshot, from the fleet file's folder."`
	AllowPartial bool              `json:"allowPartial,omitempty" doc:"As --allow-partial."`

	Set                        []string          `json:"set,omitempty" doc:"As --set."`
	SetJSON                    []string          `json:"setJSON,omitempty" doc:"As --set-json."`
	SetFile                    []string          `json:"setFile,omitempty" doc:"As --set-file, from the fleet file's folder."`
	Dynamic                    []string          `json:"dynamic,omitempty" doc:"As --dynamic."`
	SystemNodeSelector         map[string]string `json:"systemNodeSelector,omitempty" doc:"As --system-node-selector."`
	SystemNodeTolerations      []string          `json:"systemNodeTolerations,omitempty" doc:"As --system-node-toleration."`
	AcceleratedNodeSelector    map[string]string `json:"acceleratedNodeSelector,omitempty" doc:"As --accelerated-node-selector."`
	AcceleratedNodeTolerations []string          `json:"acceleratedNodeTolerations,omitempty" doc:"As --accelerated-node-toleration."`
	WorkloadSelector           map[string]string `json:"workloadSelector,omitempty" doc:"As --workload-selector."`
	WorkloadGate               string            `json:"workloadGate,omitempty" doc:"As --workload-gate."`
	Nodes                      int               `json:"nodes,omitempty" doc:"As --nodes."`
	StorageClass               string            `json:"storageClass,omitempty" doc:"As --storage-class."`

	VendorCharts bool     `json:"vendorCharts,omitempty" doc:"As --vendor-charts."`
	ChartMirrors []string `json:"chartMirrors,omitempty" doc:"As --chart-mirror."`
	ImageMirrors []string `json:"imageMirrors,omitempty" doc:"As --image-mirror."`
	KubeVersion  string   `json:"kubeVersion,omitempty" doc:"As --kube-version."`
	PodSecurity  string   `json:"podSecurity,omitempty" doc:"As --pod-security, for --check."`
	Helm         int      `json:"helm,omitempty" doc:"As --helm, for --check."`
	Existing     []string `json:"existing,omitempty" doc:"As --existing, for --check, from the fleet file's folder."`
	APIVersions  []string `json:"apiVersions,omitempty" doc:"As --api-versions."`
	SkipValues   bool     `json:"skipValues,omitempty" doc:"As --skip-values, for --check."`

	Deployer         string        `json:"deployer,omitempty" doc:"As --deployer."`
	Repo             string        `json:"repo,omitempty" doc:"As --repo."`
	RepoRevision     string        `json:"repoRevision,omitempty" doc:"As --repo-revision."`
	RepoPath         string        `json:"repoPath,omitempty" doc:"The fleet's folder in the repository. The cluster's name is added to it."`
	AppName          string        `json:"appName,omitempty" doc:"As --app-name."`
	FluxNamespace    string        `json:"fluxNamespace,omitempty" doc:"As --flux-namespace."`
	SveltosNamespace string        `json:"sveltosNamespace,omitempty" doc:"As --sveltos-namespace."`
	ClusterSelector  string        `json:"clusterSelector,omitempty" doc:"As --cluster-selector. The default is bundle.aicr/cluster=NAME."`
	MaxInlineBytes   int           `json:"maxInlineBytes,omitempty" doc:"As --max-inline-bytes."`
	ClusterName      string        `json:"clusterName,omitempty" doc:"As --cluster-name."`
	TalosVersion     string        `json:"talosVersion,omitempty" doc:"As --talos-version."`
	MachinePools     []MachinePool `json:"machinePools,omitempty" doc:"For Omni: the machines, which become machine classes and boot labels."`
}

// MachinePool is machines that are alike.
type MachinePool struct {
	yml.Origin
	Name   string            `json:"name" required:"true" doc:"The pool's name. Its machine class is CLUSTER-NAME."`
	Role   string            `json:"role" required:"true" doc:"controlplane or worker."`
	Size   string            `json:"size,omitempty" doc:"A number, or for workers unlimited, which is their default. A control plane's is 3."`
	Labels map[string]string `json:"labels,omitempty" doc:"What its machines are labelled with at boot, besides the cluster's labels."`
}
