// Package helmfile writes a plan as a helmfile, staged so that each level's CRDs exist before the next is compared.
package helmfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const instructions = "## Use\n\nYou need helmfile 1.0 or later, Helm, kubectl and bash.\n\n```sh\nhelmfile sync\n```\n\n" +
	"Values for one cluster go in a folder's `cluster-values.yaml`, the one file that you may edit.\n" +
	"A hook applies each `namespaces.yaml` before its release, and `helmfile destroy` leaves those namespaces.\n" +
	"Choose the cluster with `KUBECONFIG` and `--kube-context`. A release with hooks refuses `--kubeconfig`,\n" +
	"which helmfile hides from them.\n"

const (
	guardFile        = "one-cluster.sh"
	namespacesScript = "apply-namespaces.sh"
)

// context is the kubeconfig context that Helm will use, which hooks do not get by themselves.
// helmfile puts its --kube-context on the release, not on the environment.
const context = `{{ .Release.KubeContext | default (env "HELM_KUBECONTEXT") }}`

// Target is the helmfile deployer.
type Target struct{}

type state struct {
	Helmfiles    []subState   `json:"helmfiles,omitempty"`
	Repositories []repository `json:"repositories,omitempty"`
	HelmDefaults *defaults    `json:"helmDefaults,omitempty"`
	Releases     []release    `json:"releases,omitempty"`
}

type subState struct {
	Path string `json:"path"`
}

type repository struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

type defaults struct {
	// SyncArgs labels the releases. syncReleaseLabels would add the chart's name, which need not be a valid label.
	SyncArgs []string `json:"syncArgs"`
}

type release struct {
	Name                       string            `json:"name"`
	Namespace                  string            `json:"namespace"`
	Chart                      string            `json:"chart"`
	Version                    string            `json:"version,omitempty"`
	Labels                     map[string]string `json:"labels"`
	Needs                      []string          `json:"needs,omitempty"`
	CreateNamespace            bool              `json:"createNamespace"`
	Wait                       bool              `json:"wait"`
	Timeout                    int               `json:"timeout"`
	SkipDeps                   bool              `json:"skipDeps,omitempty"`
	DisableValidation          bool              `json:"disableValidation,omitempty"`
	DisableValidationOnInstall bool              `json:"disableValidationOnInstall,omitempty"`
	Values                     []string          `json:"values,omitempty"`
	Hooks                      []hook            `json:"hooks,omitempty"`
}

type hook struct {
	Events  []string `json:"events"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// Emit implements layout.Target.
func (Target) Emit(p *plan.Plan, _ *diag.List) fileset.Set {
	files := fileset.Set{}
	depths := depthsOf(p)
	var levels []*state
	for _, r := range p.Releases {
		layout.AddFolder(files, r)
		for len(levels) <= depths[r.Component] {
			levels = append(levels, &state{HelmDefaults: &defaults{[]string{"--labels=" + kube.OwnerLabel + "=" + p.Name}}})
		}
		levels[depths[r.Component]].add(files, p, r)
	}
	root := levels[0]
	if len(levels) > 1 {
		root = &state{}
		for i, level := range levels {
			name := "level-" + strconv.Itoa(i) + ".yaml"
			root.Helmfiles = append(root.Helmfiles, subState{name})
			files.Add(name, yml.Marshal(level))
		}
	}
	files.Add("helmfile.yaml", yml.Marshal(root))
	files.Add("README.md", layout.Readme(p, instructions))
	return files
}

// depthsOf returns how many components deep the needs of each component go.
func depthsOf(p *plan.Plan) map[string]int {
	depths := map[string]int{}
	componentOf := map[string]string{}
	for _, r := range p.Releases {
		componentOf[r.Name] = r.Component
		for _, name := range r.Needs {
			if other := componentOf[name]; other != r.Component {
				depths[r.Component] = max(depths[r.Component], depths[other]+1)
			}
		}
	}
	return depths
}

func (s *state) add(files fileset.Set, p *plan.Plan, r *plan.Release) {
	out := release{
		Name: r.Name, Namespace: r.Namespace, Chart: "./" + r.Folder, SkipDeps: true, Labels: map[string]string{kube.OwnerLabel: p.Name},
		CreateNamespace: r.CreateNamespace, Wait: r.Wait, Timeout: int(time.Duration(r.Timeout).Seconds()),
		DisableValidation: r.Phase == plan.Main && r.Entry.HasSelfRefCRDs || r.Phase == plan.Post && r.Entry.ManifestsUseChartCRDs,
	}
	// A need can be named only within one file. The order of the files covers the others.
	for _, other := range s.Releases {
		if slices.Contains(r.Needs, other.Name) {
			out.Needs = append(out.Needs, other.Namespace+"/"+other.Name)
			out.DisableValidationOnInstall = !out.DisableValidation
		}
	}
	if c := r.Chart; c != nil {
		out.Values = []string{r.Folder + "/" + layout.ValuesFile, r.Folder + "/" + layout.ClusterValuesFile}
		out.Chart += "/" + c.Path
		if c.Path == "" {
			out.Chart = s.remote(c)
			out.Version = c.Version
			out.SkipDeps = false
		}
	}
	if len(r.Namespaces) > 0 {
		files.AddScript(r.Folder+"/"+namespacesScript, script.ApplyNamespaces(p.Name, r.Name))
		// helmfile apply skips the presync of a release with no diff, as is one that only declares a Namespace.
		out.Hooks = append(out.Hooks, scriptHook(r.Folder+"/"+namespacesScript, "preapply", "presync"))
	}
	if r.OwnsCRDs {
		layout.AddScriptInputs(files, r)
		out.Hooks = append(out.Hooks, scriptHook(r.Folder+"/apply-crds.sh", "presync"))
	}
	if len(out.Hooks) > 0 {
		script.AddHookLibrary(files)
		files.AddScript(guardFile, script.OneCluster())
		out.Hooks = slices.Insert(out.Hooks, 0, hook{[]string{"preapply", "presync"}, "bash", []string{guardFile}})
	}
	s.Releases = append(s.Releases, out)
}

// scriptHook clears the variables that the scripts obey and helmfile does not.
func scriptHook(path string, events ...string) hook {
	return hook{events, "env", []string{"HELM_KUBECONTEXT=" + context, "KUBECONFIG_FLAG=", "DRY_RUN_FLAG=", "bash", path}}
}

// remote returns how a release names a chart in a repository, and declares that repository.
func (s *state) remote(c *plan.Chart) string {
	if c.IsOCI() {
		return c.Reference()
	}
	// helmfile adds it to the user's own list, where it must not replace another.
	address := strings.TrimRight(c.Repository, "/")
	declared := repository{"aicr-" + layout.Fingerprint(address)[:10], address}
	if !slices.Contains(s.Repositories, declared) {
		s.Repositories = append(s.Repositories, declared)
	}
	return declared.Name + "/" + c.Name
}
