package flux

import (
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

type helmRelease struct {
	layout.Header
	Spec releaseSpec `json:"spec"`
}

type releaseSpec struct {
	Interval         string      `json:"interval"`
	Timeout          string      `json:"timeout"`
	ReleaseName      string      `json:"releaseName"`
	TargetNamespace  string      `json:"targetNamespace"`
	StorageNamespace string      `json:"storageNamespace"`
	DependsOn        []reference `json:"dependsOn,omitempty"`
	Chart            *helmChart  `json:"chart,omitempty"`
	ChartRef         *reference  `json:"chartRef,omitempty"`
	Install          action      `json:"install"`
	Upgrade          action      `json:"upgrade"`
	ValuesFrom       []reference `json:"valuesFrom,omitempty"`
	Values           *yml.Node   `json:"values,omitempty"`
}

type reference struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name"`
}

type action struct {
	CreateNamespace bool     `json:"createNamespace,omitempty"`
	CRDs            string   `json:"crds"`
	DisableWait     bool     `json:"disableWait,omitempty"`
	Strategy        strategy `json:"strategy"`
}

type strategy struct {
	Name string `json:"name"`
}

func (w *writer) addRelease(r plan.Release) {
	// Remediation would uninstall between attempts, and take templated CRDs and volume claims along.
	retry := strategy{Name: "RetryOnFailure"}
	spec := releaseSpec{
		Interval:         interval,
		Timeout:          r.Timeout.String(),
		ReleaseName:      r.Name,
		TargetNamespace:  r.Namespace,
		StorageNamespace: r.Namespace,
		Install:          action{CRDs: "Create", DisableWait: !r.Wait, Strategy: retry},
		Upgrade:          action{CRDs: "Skip", DisableWait: !r.Wait, Strategy: retry},
	}
	spec.Install.CreateNamespace = r.CreateNamespace
	for _, name := range r.Needs {
		spec.DependsOn = append(spec.DependsOn, reference{Name: name})
	}
	spec.Chart, spec.ChartRef = w.chartOf(r)
	layout.AddChart(w.files, r, w.Charts)
	if chart, ok := r.Chart(); ok {
		// Nothing else would ever upgrade the CRDs: there is no script here to run by hand.
		spec.Install.CRDs = "CreateReplace"
		spec.Upgrade.CRDs = "CreateReplace"
		spec.ValuesFrom, spec.Values = w.addValues(r, chart)
	}
	header := w.header("helm.toolkit.fluxcd.io/v2", "HelmRelease", r.Name)
	w.addResource(r.Folder+"/"+releaseFile, yml.Marshal(helmRelease{Header: header, Spec: spec}))
}

// addValues returns a release's values, as ConfigMaps that it adds, or inline.
func (w *writer) addValues(r plan.Release, chart plan.Chart) (configMaps []reference, inline *yml.Node) {
	hasDynamic := !chart.ClusterValues.IsEmpty()
	switch {
	case chart.Values.IsEmpty():
	case hasNull(chart.Values), hasDynamic: // inline values would win over an edit to the dynamic ones
		configMaps = append(configMaps, w.addConfigMap(r, staticFile, r.Name+".static-values", chart.Values))
	default:
		inline = chart.Values
	}
	if hasDynamic {
		dynamic := w.addConfigMap(r, layout.EditableConfigMapFile, r.Name+"-values", chart.ClusterValues)
		configMaps = append(configMaps, dynamic)
	}
	return configMaps, inline
}

func (w *writer) addConfigMap(r plan.Release, file, name string, values *yml.Node) reference {
	header := w.header("v1", "ConfigMap", name)
	header.Metadata.Labels["reconcile.fluxcd.io/watch"] = "Enabled"
	w.addResource(r.Folder+"/"+file, yml.Marshal(layout.ValuesConfigMap(header, r, values, w.d)))
	return reference{Kind: "ConfigMap", Name: name}
}

func hasNull(values *yml.Node) bool {
	found := false
	values.Walk(func(_ yml.Path, n *yml.Node) bool {
		found = found || n.Kind == yml.Null
		return !found
	})
	return found
}
