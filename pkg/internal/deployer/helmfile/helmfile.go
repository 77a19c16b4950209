// Package helmfile writes a plan as a helmfile, in levels, so that each level's CRDs exist before
// the next is compared.
package helmfile

import (
	"strconv"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/deployer/script"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const instructions = "You need helmfile 1.0 or later, Helm, kubectl, bash, and sha256sum or shasum.\n\n" +
	"```sh\nhelmfile sync\n```\n\n" +
	"Values for one cluster go in a folder's `cluster-values.yaml`, the one file that you may edit.\n" +
	"A hook applies each `namespaces.yaml` before its release, and `helmfile destroy` leaves those namespaces.\n" +
	"helmfile runs Helm through `helm.sh`, so that an upgrade keeps CRDs, namespaces and volume claims.\n" +
	"Choose the cluster with `KUBECONFIG` and `--kube-context`. A release with hooks refuses `--kubeconfig`,\n" +
	"which helmfile hides from them.\n"

const (
	rootFile = "helmfile.yaml"
	// helmWrapper does what a helmfile cannot say for Helm 3 and 4 alike, or without holding a login.
	helmWrapper = "helm.sh"
)

// Deployer returns the helmfile deployer.
func Deployer() deployer.Deployer {
	return deployer.Deployer{
		Name:      "helmfile",
		Installer: deployer.Helm,
		Rules:     deployer.HelmfileRules,
		Emit:      emit,
		Read:      layout.ReadFolder,
		NextStep:  func(path func(string) string) string { return "helmfile sync -f " + path(rootFile) },

		ValueSources:   []plan.SourceKind{plan.FromSOPS, plan.FromSecret, plan.FromEnv},
		Decrypts:       true,
		IgnoresInstall: []string{"retries"},
		ScriptKeys:     []string{"helmBinary", "hooks"},
	}
}

// state is one file of helmfile's.
type state struct {
	HelmBinary   string       `json:"helmBinary,omitempty"`
	Helmfiles    []subState   `json:"helmfiles,omitempty"`
	Repositories []repository `json:"repositories,omitempty"`
	HelmDefaults *defaults    `json:"helmDefaults,omitempty"`
	Releases     []release    `json:"releases,omitempty"`
}

type subState struct {
	Path string `json:"path"`
}

type repository struct {
	Name          string `json:"name"`
	URL           string `json:"url"`
	SkipTLSVerify bool   `json:"skipTLSVerify,omitempty"`
}

type defaults struct {
	// SyncArgs labels the releases. syncReleaseLabels would add the chart's name, which need not be a valid label.
	SyncArgs []string `json:"syncArgs"`
}

func emit(in deployer.Input, d *diag.List) fileset.Set {
	p := in.Plan
	files := fileset.Set{}
	depths := depthsOf(p)
	helmDefaults := &defaults{SyncArgs: []string{"--labels=" + kube.OwnerLabel + "=" + p.Name}}
	var levels []state
	bundle := layout.ScriptBundle(p, in.Charts)
	for i, r := range p.Releases {
		layout.AddFolder(files, r, in.Charts)
		layout.AddWrapper(files, r, d)
		keepValuesAsText(files, r, d)
		depth := depths[r.Component]
		for len(levels) <= depth {
			levels = append(levels, state{HelmBinary: "./" + helmWrapper, HelmDefaults: helmDefaults})
		}
		levels[depth].addRelease(p, r, append(secretsHooks(bundle, i), addHooks(files, p, r)...))
	}
	addLevels(files, levels)
	addSecretsCheck(files, p, bundle)
	files.AddScript(helmWrapper, script.HelmWrapper(bundle))
	script.AddHelmfileLibrary(files, bundle)
	layout.AddReadme(files, p, instructions+layout.WrapperInstructions(p))
	return files
}

func addLevels(files fileset.Set, levels []state) {
	if len(levels) == 1 {
		files.Add(rootFile, yml.Marshal(levels[0]))
		return
	}
	var root state
	for i, level := range levels {
		name := "level-" + strconv.Itoa(i) + ".yaml"
		root.Helmfiles = append(root.Helmfiles, subState{Path: name})
		files.Add(name, yml.Marshal(level))
	}
	files.Add(rootFile, yml.Marshal(root))
}

// depthsOf returns how many components deep the needs of each component go.
func depthsOf(p plan.Plan) map[string]int {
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
