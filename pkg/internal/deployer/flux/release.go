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
	Chart            *chartSpec  `json:"chart,omitempty"`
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
	CreateNamespace bool   `json:"createNamespace,omitempty"`
	CRDs            string `json:"crds"`
	DisableWait     bool   `json:"disableWait,omitempty"`
	Strategy        struct {
		Name string `json:"name"`
	} `json:"strategy"`
}

func (t *tree) addRelease(r *plan.Release) {
	spec := releaseSpec{
		Interval: interval, Timeout: r.Timeout.String(), ReleaseName: r.Name, TargetNamespace: r.Namespace, StorageNamespace: r.Namespace,
		Install: action{CreateNamespace: r.CreateNamespace, CRDs: "Create", DisableWait: !r.Wait},
		Upgrade: action{CRDs: "Skip", DisableWait: !r.Wait},
	}
	// Remediation would uninstall between attempts, and take templated CRDs and volume claims along.
	spec.Install.Strategy.Name = "RetryOnFailure"
	spec.Upgrade.Strategy.Name = "RetryOnFailure"
	// Nothing else would ever upgrade them: there is no script here to run by hand.
	if r.Chart != nil {
		spec.Install.CRDs = "CreateReplace"
		spec.Upgrade.CRDs = "CreateReplace"
	}
	for _, name := range r.Needs {
		spec.DependsOn = append(spec.DependsOn, reference{Name: name})
	}
	spec.Chart, spec.ChartRef = t.chartOf(r)
	layout.AddChart(t.files, r)

	valuesFrom := func(file, name string, tree *yml.Node) {
		header := t.header("v1", "ConfigMap", name)
		header.Metadata.Labels["reconcile.fluxcd.io/watch"] = "Enabled"
		t.add(r.Folder+"/"+file, layout.ValuesConfigMap(header, r, tree, t.d))
		spec.ValuesFrom = append(spec.ValuesFrom, reference{"ConfigMap", name})
	}
	// Inline values would win over an edit to the dynamic ones, and should lose.
	if hasNull(r.Values) || !r.Values.IsEmpty() && !r.ClusterValues.IsEmpty() {
		valuesFrom(staticFile, r.Name+".static-values", r.Values)
	} else if !r.Values.IsEmpty() {
		spec.Values = r.Values
	}
	if !r.ClusterValues.IsEmpty() {
		valuesFrom(layout.EditableConfigMapFile, r.Name+"-values", r.ClusterValues)
	}
	t.add(r.Folder+"/"+releaseFile, helmRelease{t.header("helm.toolkit.fluxcd.io/v2", "HelmRelease", r.Name), spec})
}

func hasNull(tree *yml.Node) bool {
	found := false
	tree.Walk(func(_ yml.Path, n *yml.Node) bool {
		found = found || n.Kind == yml.Null
		return !found
	})
	return found
}
