package fleet

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/recipe"
)

// rootFolder holds what is about the whole fleet. No cluster can have this name.
const rootFolder = "_fleet"

// writeRoot covers every cluster of the file, chosen or not, so that all shards write the same.
// It reports whether dir is up to date: a cluster that it cannot describe leaves dir as it was.
func (f *Fleet) writeRoot(c *recipe.Catalog, dir string, strict bool, d *diag.List) bool {
	files := fileset.Set{}
	byDeployer := map[string][]*cluster{}
	for _, member := range f.with("deployer") {
		if member.Deployer != "helm" {
			byDeployer[member.Deployer] = append(byDeployer[member.Deployer], member)
		}
	}
	for _, member := range slices.Concat(byDeployer["argocd"], byDeployer["argocd-helm"]) {
		if member.Repo == "" {
			d.Errorf(member.At("name"), "%s needs a repo for the ApplicationSet", member.Name)
		}
	}
	f.addApplicationSet(files, "applicationset", byDeployer["argocd"], d)
	f.addApplicationSet(files, "applicationset-helm", byDeployer["argocd-helm"], d)
	for _, member := range byDeployer["flux"] {
		addFluxEntry(files, member)
	}
	var profiles []string
	for _, member := range byDeployer["sveltos"] {
		profiles = append(profiles, "../../"+member.Name)
	}
	if profiles != nil {
		files.Add("sveltos/kustomization.yaml", layout.Kustomization(profiles))
	}
	addBootFiles(files, c, byDeployer["omni"], d)
	if strict {
		*d = d.Strict()
	}
	if d.HasErrors() {
		return false
	}

	if len(files) == 0 {
		if _, err := os.Stat(path.Join(dir, fileset.ChecksumsFile)); err == nil {
			d.Add(bundledir.RemoveDir(dir))
		}
		return !d.HasErrors()
	}
	files.Add(fileset.RecordFile, yml.Marshal(spec.Header{APIVersion: spec.OwnAPIVersion, Kind: "FleetRoot"}))
	files.Seal()
	_, more := bundledir.WriteDir(dir, files)
	d.Add(more)
	return !d.HasErrors()
}

// maxApplicationSet leaves room for a status, within the 1.5 MiB that etcd takes for one object.
const maxApplicationSet = 1 << 20

type applicationSet struct {
	layout.Header
	Spec struct {
		GoTemplate bool `json:"goTemplate"`
		Generators [1]struct {
			List struct {
				Elements []element `json:"elements"`
			} `json:"list"`
		} `json:"generators"`
		SyncPolicy struct {
			PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
		} `json:"syncPolicy"`
		Template *yml.Node `json:"template"`
	} `json:"spec"`
}

type element struct {
	Cluster     string `json:"cluster"`
	Destination string `json:"destination"`
	Repo        string `json:"repo"`
	Revision    string `json:"revision"`
	Path        string `json:"path"`
}

// parentTemplate is the parent Application of each cluster. The braces are Argo CD's.
const parentTemplate = `
metadata: {name: "{{ .cluster }}"}
spec:
  project: default
  source: {repoURL: "{{ .repo }}", targetRevision: "{{ .revision }}", path: "{{ .path }}"}
  destination: {name: "{{ .destination }}", namespace: argocd}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`

// param returns the value that --set deployer:KEY ends up with.
func (c *cluster) param(key string) (value string) {
	for _, argument := range c.Set {
		if rest, found := strings.CutPrefix(argument, "deployer:"+key+"="); found {
			value = rest
		}
	}
	return value
}

// runsOnHub is true of Applications that name their cluster. The others run on its own Argo CD.
func (c *cluster) runsOnHub() bool { return c.param("destinationServer") != "" }

// checkHubNames refuses two clusters whose Applications would overwrite each other.
func checkHubNames(clusters []*cluster, d *diag.List) {
	owners := map[string]string{}
	for _, c := range clusters {
		if !c.runsOnHub() {
			continue
		}
		prefix := c.param("namePrefix")
		if owner, taken := owners[prefix]; taken {
			d.Errorf(c.At("name"), "the Applications of %s and %s would have the same names on the hub", owner, c.Name).
				WithHint("give each its own prefix, as in `set: [deployer:namePrefix=%s-]`", c.Name)
		}
		owners[prefix] = c.Name
	}
}

func (f *Fleet) addApplicationSet(files fileset.Set, name string, clusters []*cluster, d *diag.List) {
	if len(clusters) == 0 {
		return
	}
	set := applicationSet{Header: layout.Header{
		APIVersion: "argoproj.io/v1alpha1", Kind: "ApplicationSet", Metadata: layout.Metadata{Name: f.name + "-" + clusters[0].Deployer, Namespace: "argocd"},
	}}
	set.Spec.GoTemplate = true
	set.Spec.SyncPolicy.PreserveResourcesOnDeletion = true
	for _, c := range clusters {
		e := element{c.Name, c.Name, c.Repo, cmp.Or(c.RepoRevision, "main"), path.Join(c.RepoPath, c.Name)}
		if c.runsOnHub() {
			e.Destination = "in-cluster"
		}
		set.Spec.Generators[0].List.Elements = append(set.Spec.Generators[0].List.Elements, e)
	}
	source := `spec: {source: {directory: {recurse: true, include: "*/application.yaml", exclude: "{*/templates/*,*/chart/*}"}}}`
	if clusters[0].Deployer == "argocd-helm" {
		source = `spec: {source: {helm: {releaseName: aicr}}}`
	}
	set.Spec.Template = yml.ParseValues(&diag.Source{Text: parentTemplate + "---\n" + source}, &diag.List{})
	text := yml.Marshal(set)
	if len(text) > maxApplicationSet {
		d.Warnf(clusters[len(clusters)-1].At("name"), "the ApplicationSet of %d clusters takes %d KiB, which the API server may not store", len(clusters), len(text)>>10).
			WithHint("split the fleet into files, each with its own metadata.name and folder")
	}
	files.Add("argocd/"+name+".yaml", text)
}

type fluxKustomization struct {
	layout.Header
	Spec struct {
		Interval       string `json:"interval"`
		Path           string `json:"path"`
		Prune          bool   `json:"prune"`
		DeletionPolicy string `json:"deletionPolicy"`
		SourceRef      struct {
			Kind string `json:"kind"`
			Name string `json:"name"`
		} `json:"sourceRef"`
	} `json:"spec"`
}

// addFluxEntry adds what a cluster that `flux bootstrap` has set up needs to find its bundle.
func addFluxEntry(files fileset.Set, c *cluster) {
	entry := fluxKustomization{Header: layout.Header{
		APIVersion: "kustomize.toolkit.fluxcd.io/v1", Kind: "Kustomization", Metadata: layout.Metadata{Name: layout.Shorten("aicr-" + c.Name), Namespace: "flux-system"},
	}}
	spec := &entry.Spec
	spec.Interval = "10m"
	spec.Path = "./" + path.Join(c.RepoPath, c.Name)
	spec.Prune = true
	spec.DeletionPolicy = "Orphan" // a cluster that leaves the file loses this entry, but not its releases
	spec.SourceRef.Kind = "GitRepository"
	spec.SourceRef.Name = "flux-system"
	files.Add("flux/"+c.Name+"/aicr.yaml", yml.Marshal(entry))
}
