// Package argocd writes a plan as an Argo CD app of apps: plain, or as a Helm chart.
package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// The keys of --set deployer:KEY=VALUE.
const (
	namePrefix        = "namePrefix"
	destinationServer = "destinationServer"
	project           = "project"
	cascadeDelete     = "cascadeDelete"
)

// unpackedChart is where an archive's files go, since Argo CD reads only folders from Git.
const unpackedChart = "chart"

func gateLimit(_ plan.Release, g plan.Gate) *layout.Limit {
	key := "resource.customizations.health." + strings.TrimPrefix(kube.Group(g.APIVersion)+"_"+g.Kind, "_")
	return &layout.Limit{
		Reason: "an Application cannot say when an object is healthy",
		Hint:   "say it in the ConfigMap argocd-cm, as " + key + ", unless Argo CD knows the kind",
	}
}

func flags() []string { return append(layout.GitFlags(), "app-name", deployer.ParamsFlag) }

// writer holds what both formats are written from.
type writer struct {
	plan   plan.Plan
	charts plan.Charts
	git    layout.Git
	// appName names the parent Application.
	appName string
	params  map[string]settings.Param
	files   fileset.Set
	d       *diag.List
}

func newWriter(in deployer.Input, d *diag.List) *writer {
	w := &writer{
		// Two Applications with one Namespace would take it from each other for ever.
		plan:    layout.NamespacesOnce(in.Plan),
		charts:  in.Charts,
		git:     layout.GitOf(in.Options),
		appName: cmp.Or(in.Options.AppName, "nvidia-stack"),
		params:  settings.Params(in.Options),
		files:   fileset.Set{},
		d:       d,
	}
	for _, key := range slices.Sorted(maps.Keys(w.params)) {
		checkParam(key, w.params[key], d)
	}
	w.checkNames(in.Options.Origins)
	return w
}

func checkParam(key string, param settings.Param, d *diag.List) {
	keys := []string{namePrefix, destinationServer, project, cascadeDelete}
	value := param.Value
	switch {
	case !slices.Contains(keys, key):
		d.Errorf(param.Pos, "unknown deployer setting %q", key).WithChoices(key, keys)
	case key == cascadeDelete && value != "true" && value != "false":
		d.Errorf(param.Pos, "cascadeDelete must be true or false")
	case key == project && !kube.IsSubdomain(value), key == namePrefix && !kube.IsSubdomain(value+"x"):
		d.Errorf(param.Pos, "%q cannot be part of a name", value).WithHint("use lower-case letters, digits and dashes")
	case key == destinationServer && !strings.HasPrefix(value, "https://"):
		d.Errorf(param.Pos, "destinationServer must be the cluster's https:// address")
	}
}

func (w *writer) checkNames(origins settings.Origins) {
	if !kube.IsLabel(w.appName) {
		w.d.Errorf(origins.At("app-name", w.appName), "%q cannot name an Application", w.appName).
			WithHint("use up to 63 lower-case letters, digits and dashes")
	}
	for _, r := range w.plan.Releases {
		name := w.childName(r)
		if name == w.appName {
			w.d.Errorf(r.At(), "release %s and the parent would be one Application", r.Name).
				WithHint("choose another --app-name")
		} else if len(name) > 63 {
			w.d.Errorf(r.At(), "the Application name %s is over 63 characters", name).
				WithHint("shorten deployer:namePrefix")
		}
	}
}

// addFolder adds what a release's Application reads from Git, but for its values.
func (w *writer) addFolder(r plan.Release) {
	if len(r.Namespaces) > 0 {
		var namespaces []kube.Object
		for _, o := range r.Namespaces {
			namespaces = append(namespaces, kept(o))
		}
		w.files.Add(r.Folder+"/"+layout.NamespacesFile, kube.Encode(namespaces))
	}
	layout.AddChart(w.files, withDataKept(r), w.charts)
	chart, ok := r.Chart()
	if !ok {
		return
	}
	if chart.ByDigest() && !chart.InBundle() {
		w.d.Errorf(r.At("chart"), "Argo CD cannot pull the chart of %s by digest", r.Name).
			WithHint("add --vendor-charts")
	}
	if archive := w.charts[r.Name].Archive; archive != nil && chart.InBundle() {
		w.addUnpacked(r, archive)
	}
}

// prerenderedNote returns what the README says of the releases that have patches, if there are any.
func (w *writer) prerenderedNote() string {
	var names []string
	for _, r := range w.plan.Releases {
		if chart, _ := r.Chart(); chart.Prerendered {
			names = append(names, layout.Code(r.Name))
		}
	}
	if names == nil {
		return ""
	}
	return "\nArgo CD cannot patch a chart, so these releases are already rendered and patched, and take no values: " +
		strings.Join(names, ", ") + ".\n"
}

func (w *writer) addUnpacked(r plan.Release, archive []byte) {
	unpacked, err := helm.Unpack(archive)
	if err != nil {
		w.d.Errorf(r.At("source"), "cannot unpack the chart of %s: %v", r.Name, err)
	}
	for name, data := range unpacked.WithoutControlFiles(r.At("source"), w.d) {
		w.files.Add(r.Folder+"/"+unpackedChart+"/"+name, data)
	}
}
