// Package argocd writes a plan as an Argo CD app of apps: plain, or as a Helm chart.
package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const (
	namespace   = "argocd"
	thisCluster = "https://kubernetes.default.svc"
	// unpackedChart is where an archive's files go, since Argo CD reads only folders from Git.
	unpackedChart = "chart"
)

// Options are the settings of both formats.
type Options struct {
	Git layout.Git
	// AppName names the parent Application.
	AppName string
	// Params are the --set deployer:KEY=VALUE flags.
	Params map[string]string
}

func (o Options) check(p *plan.Plan, d *diag.List) {
	keys := []string{"namePrefix", "destinationServer", "project", "cascadeDelete"}
	for _, key := range slices.Sorted(maps.Keys(o.Params)) {
		at := diag.At("--set deployer:" + key + "=" + o.Params[key])
		value := o.Params[key]
		switch {
		case !slices.Contains(keys, key):
			d.Errorf(at, "unknown deployer setting %q", key).WithChoices(key, keys)
		case key == "cascadeDelete" && value != "true" && value != "false":
			d.Errorf(at, "cascadeDelete must be true or false")
		case key == "project" && !kube.IsSubdomain(value), key == "namePrefix" && !kube.IsSubdomain(value+"x"):
			d.Errorf(at, "%q cannot be part of a name", value).WithHint("use lower-case letters, digits and dashes")
		case key == "destinationServer" && !strings.HasPrefix(value, "https://"):
			d.Errorf(at, "destinationServer must be the cluster's https:// address")
		}
	}
	if !kube.IsLabel(o.AppName) {
		d.Errorf(diag.At("--app-name "+o.AppName), "%q cannot name an Application", o.AppName).WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	for _, r := range p.Releases {
		if name := o.Params["namePrefix"] + r.Name; name == o.AppName {
			d.Errorf(r.At(), "release %s and the parent would be one Application", r.Name).WithHint("choose another --app-name")
		} else if len(name) > 63 {
			d.Errorf(r.At(), "the Application name %s is over 63 characters", name).WithHint("shorten deployer:namePrefix")
		}
	}
}

type application struct {
	layout.Header
	Spec struct {
		Project     string      `json:"project"`
		Source      *source     `json:"source,omitempty"`
		Sources     []source    `json:"sources,omitempty"`
		Destination destination `json:"destination"`
		SyncPolicy  syncPolicy  `json:"syncPolicy"`
	} `json:"spec"`
}

type source struct {
	RepoURL        string      `json:"repoURL"`
	Chart          string      `json:"chart,omitempty"`
	TargetRevision string      `json:"targetRevision"`
	Path           string      `json:"path,omitempty"`
	Ref            string      `json:"ref,omitempty"`
	Helm           *helmSource `json:"helm,omitempty"`
	Directory      *directory  `json:"directory,omitempty"`
}

type helmSource struct {
	ReleaseName string   `json:"releaseName"`
	ValueFiles  []string `json:"valueFiles,omitempty"`
	// Values is text, in which a null survives.
	Values string `json:"values,omitempty"`
}

type directory struct {
	Recurse bool   `json:"recurse,omitempty"`
	Include string `json:"include"`
	Exclude string `json:"exclude,omitempty"`
}

type destination struct {
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

type syncPolicy struct {
	Automated struct {
		Prune    bool `json:"prune"`
		SelfHeal bool `json:"selfHeal"`
	} `json:"automated"`
	SyncOptions []string `json:"syncOptions,omitempty"`
	Retry       *retry   `json:"retry,omitempty"`
}

type retry struct {
	Limit int `json:"limit"`
}

func (o Options) inGit(path string) source {
	return source{RepoURL: o.Git.URL, TargetRevision: o.Git.Revision, Path: path}
}

func (o Options) newApplication(p *plan.Plan, name string) *application {
	app := &application{Header: layout.NewHeader(p, "argoproj.io/v1alpha1", "Application", namespace, name)}
	app.Spec.Project = "default"
	app.Spec.Destination = destination{thisCluster, namespace}
	app.Spec.SyncPolicy.Automated.Prune = true
	app.Spec.SyncPolicy.Automated.SelfHeal = true
	if o.Params["cascadeDelete"] == "true" {
		app.Metadata.Finalizers = []string{"resources-finalizer.argocd.argoproj.io"}
	}
	return app
}

// child returns the Application of the release in the given wave, and its Helm settings.
func (o Options) child(p *plan.Plan, wave int, valuesFile string) (*application, *helmSource) {
	r := p.Releases[wave]
	app := o.newApplication(p, o.Params["namePrefix"]+r.Name)
	app.Metadata.Annotations = map[string]string{"argocd.argoproj.io/sync-wave": strconv.Itoa(wave)}
	spec := &app.Spec
	spec.Project = cmp.Or(o.Params["project"], spec.Project)
	spec.Destination = destination{cmp.Or(o.Params["destinationServer"], thisCluster), r.Namespace}
	spec.SyncPolicy.SyncOptions = []string{"ServerSideApply=true"}
	spec.SyncPolicy.Retry = &retry{r.Retries}
	if r.CreateNamespace {
		spec.SyncPolicy.SyncOptions = append(spec.SyncPolicy.SyncOptions, "CreateNamespace=true")
	}
	if r.Phase == plan.Post { // an operator may still be creating the CRD
		spec.SyncPolicy.SyncOptions = append(spec.SyncPolicy.SyncOptions, "SkipDryRunOnMissingResource=true")
	}

	if len(r.Namespaces) > 0 {
		namespaces := o.inGit(o.Git.Join(r.Folder))
		namespaces.Directory = &directory{Include: layout.NamespacesFile}
		spec.Sources = append(spec.Sources, namespaces)
	}
	main := o.chartSource(r)
	main.Helm = &helmSource{ReleaseName: r.Name}
	spec.Sources = append(spec.Sources, main)
	if r.Chart != nil {
		ref := o.inGit("")
		ref.Ref = "values"
		main.Helm.ValueFiles = []string{"$values/" + o.Git.Join(valuesFile)}
		spec.Sources = append(spec.Sources, ref)
	}
	if len(spec.Sources) == 1 {
		spec.Source = &main
		spec.Sources = nil
	}
	return app, main.Helm
}

func (o Options) chartSource(r *plan.Release) source {
	c := r.Chart
	switch {
	case c == nil:
		return o.inGit(o.Git.Join(r.Folder))
	case c.Path != "":
		return o.inGit(o.Git.Join(r.Folder, unpackedChart))
	default:
		return source{RepoURL: strings.TrimPrefix(strings.TrimRight(c.Repository, "/"), "oci://"), Chart: c.Name, TargetRevision: layout.EngineVersion(c)}
	}
}

// addFolder adds what a release's Application reads from Git, but for its values.
func addFolder(files fileset.Set, r *plan.Release, d *diag.List) {
	if len(r.Namespaces) > 0 {
		kept := layout.Annotated(r.Namespaces, "argocd.argoproj.io/sync-options", "Prune=false,Delete=false")
		files.Add(r.Folder+"/"+layout.NamespacesFile, kube.Encode(kept))
	}
	layout.AddChart(files, r)
	if r.Chart == nil {
		return
	}
	if strings.Contains(r.Chart.Name, "@") && r.Chart.Path == "" {
		d.Errorf(r.At("chart"), "Argo CD cannot pull the chart of %s by digest", r.Name).WithHint("add --vendor-charts")
	}
	if r.Chart.Path != "" && r.Chart.Archive != nil {
		unpacked, err := helm.Unpack(r.Chart.Archive)
		if err != nil {
			d.Errorf(r.At("source"), "cannot unpack the chart of %s: %v", r.Name, err)
		}
		for name, data := range unpacked {
			files.Add(r.Folder+"/"+unpackedChart+"/"+name, data)
		}
	}
}

const healthCheck = "Argo CD waits between waves only if it can tell an Application's health. Once, add this to the\n" +
	"ConfigMap `argocd-cm`; without it the steps start together:\n\n" + "```yaml" + `
data:
  resource.customizations.health.argoproj.io_Application: |
    local health = obj.status and obj.status.health or {}
    return {status = health.status or "Progressing", message = health.message or ""}
` + "```\n\nA chart in an OCI registry needs that registry declared to Argo CD as a Helm repository with `enableOCI`.\n"
