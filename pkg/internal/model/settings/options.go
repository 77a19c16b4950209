package settings

// Options say how a recipe is compiled. The zero value gives a Helm bundle.
type Options struct {
	Settings
	// Deployer is one of Deployers. The default is "helm".
	Deployer string
	DeployerSettings
	Sources
	// VendorCharts puts each chart's archive into the bundle.
	VendorCharts bool
	// ImageMirrors hold FROM=TO, and rewrite each image that starts with FROM. The charts are fetched for it.
	ImageMirrors []string
	// KubeVersion is what charts are rendered for. The default is the oldest that the recipe allows.
	KubeVersion string
	// APIVersions hold GROUP/VERSION, for built-in APIs that charts are to see and that are off by default.
	APIVersions []string
}

// Settings are a bundle's name and value flags. Each field takes what its flag takes.
type Settings struct {
	// Name labels the releases as this bundle's. The default is "default".
	Name string
	// Set, SetJSON and SetFile hold COMPONENT:PATH=VALUE.
	Set     []string
	SetJSON []string
	SetFile []string
	// Dynamic holds COMPONENT:PATH, for values that move to cluster-values.yaml.
	Dynamic []string
	// The selectors hold KEY=VALUE, and the tolerations KEY[=VALUE]:EFFECT or *.
	SystemNodeSelector         []string
	SystemNodeTolerations      []string
	AcceleratedNodeSelector    []string
	AcceleratedNodeTolerations []string
	WorkloadSelector           []string
	// WorkloadGate is a taint, KEY[=VALUE]:EFFECT.
	WorkloadGate string
	Nodes        int
	StorageClass string
}

// DeployerSettings belong to single deployers. One that the chosen deployer does not read is an error.
type DeployerSettings struct {
	// Repo is the Git repository that the bundle will be committed to, at RepoRevision ("main") and
	// in the folder RepoPath (its top).
	Repo, RepoRevision, RepoPath string
	// AppName names Argo CD's parent Application. The default is "nvidia-stack".
	AppName string
	// FluxNamespace ("flux-system") and SveltosNamespace ("projectsveltos") hold the engine's objects.
	FluxNamespace, SveltosNamespace string
	// ClusterSelector picks the clusters that Sveltos installs to.
	ClusterSelector string
	// MaxInlineBytes is the most that goes into a Talos machine config. The default is 1 MiB.
	MaxInlineBytes int
	// ClusterName (the bundle's name), TalosVersion and the machine classes, as NAME[:SIZE], describe Omni's cluster.
	ClusterName, TalosVersion, ControlPlaneClass string
	WorkerClasses                                []string
	// Previous is the folder or archive of the bundle before, if any, against which Omni's groups are compared.
	Previous string
}

// Access says where charts are looked for, and how registries and repositories are reached.
// The zero value has no cache and reads no credentials.
type Access struct {
	// ChartDirs hold chart archives, which are matched by the name and version inside them.
	ChartDirs []string
	// CacheDir is where downloads are kept.
	CacheDir string
	// Offline forbids the network.
	Offline bool
	// PlainHTTP reaches OCI registries without TLS, and InsecureTLS without checking certificates.
	PlainHTTP   bool
	InsecureTLS bool
	// Getenv leads to Helm's and Docker's credentials, and to proxies.
	Getenv func(string) string
	// Progress is told of each finished download.
	Progress func(done, total int, name string)
}

// Sources are an Access, and the lock and mirrors that apply to the charts.
type Sources struct {
	Access
	// LockFile, if set, must pin every chart and remote Kustomize base that is used.
	LockFile string
	// ChartMirrors hold FROM=TO, and rewrite each chart repository that starts with FROM.
	ChartMirrors []string
	// Origins holds the lines of the settings that a file gave, for diagnostics.
	Origins Origins
}

// CheckOptions describe the cluster that a bundle is checked against.
type CheckOptions struct {
	Sources
	// KubeVersion defaults to the oldest that the recipe allows.
	KubeVersion string
	// APIVersions hold GROUP/VERSION, for built-in APIs that are off by default.
	APIVersions []string
	// PodSecurity is the level of namespaces without their own. The default follows the recipe's OS.
	PodSecurity string
	// Helm is 3 or 4. With 0 the bundle must install under both.
	Helm int
	// Existing are files or folders of objects that the cluster already has.
	Existing []string
	// SkipValues leaves out the search for values that have no effect.
	SkipValues bool
}
