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
	Suspend          bool              `json:"suspend,omitempty"`
	Interval         string            `json:"interval"`
	Timeout          string            `json:"timeout"`
	ReleaseName      string            `json:"releaseName"`
	TargetNamespace  string            `json:"targetNamespace"`
	StorageNamespace string            `json:"storageNamespace"`
	DependsOn        []reference       `json:"dependsOn,omitempty"`
	Chart            *helmChart        `json:"chart,omitempty"`
	ChartRef         *reference        `json:"chartRef,omitempty"`
	Install          action            `json:"install"`
	Upgrade          action            `json:"upgrade"`
	HealthCheckExprs []healthCheck     `json:"healthCheckExprs,omitempty"`
	ValuesFrom       []valuesReference `json:"valuesFrom,omitempty"`
	Values           *yml.Node         `json:"values,omitempty"`

	PostRenderers      []postRenderer `json:"postRenderers,omitempty"`
	PostRenderStrategy string         `json:"postRenderStrategy,omitempty"`
}

type reference struct {
	Kind      string `json:"kind,omitempty"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	ReadyExpr string `json:"readyExpr,omitempty"`
}

type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey,omitempty"`
	TargetPath string `json:"targetPath,omitempty"`
	Literal    bool   `json:"literal,omitempty"`
}

type postRenderer struct {
	Kustomize struct {
		Patches []plan.Patch `json:"patches"`
	} `json:"kustomize"`
}

type action struct {
	CreateNamespace bool     `json:"createNamespace,omitempty"`
	CRDs            string   `json:"crds"`
	DisableWait     bool     `json:"disableWait,omitempty"`
	Strategy        strategy `json:"strategy"`
}

type strategy struct {
	Name          string `json:"name"`
	RetryInterval string `json:"retryInterval,omitempty"`
}

func (w *writer) addRelease(r plan.Release) {
	// Remediation would uninstall between attempts, and take templated CRDs and volume claims along.
	retry := strategy{Name: "RetryOnFailure"}
	spec := releaseSpec{
		Interval:         interval,
		Timeout:          timeoutOf(r),
		ReleaseName:      r.Name,
		TargetNamespace:  r.Namespace,
		StorageNamespace: r.Namespace,
		DependsOn:        w.dependenciesOf(r),
		Install:          action{CRDs: "Create", DisableWait: !r.Wait, Strategy: retry},
		Upgrade:          action{CRDs: "Skip", DisableWait: !r.Wait, Strategy: retry},
		HealthCheckExprs: healthChecks(r),
	}
	spec.Install.CreateNamespace = r.CreateNamespace
	spec.Chart, spec.ChartRef = w.chartOf(r)
	if spec.ChartRef != nil {
		*spec.ChartRef = w.seenFrom(r, w.namespace, *spec.ChartRef)
	} else {
		spec.Chart.Spec.SourceRef = w.seenFrom(r, w.namespace, spec.Chart.Spec.SourceRef)
	}
	layout.AddEncrypted(w.files, r)
	w.addEncryptedSecrets(r)
	if chart, ok := r.Chart(); ok {
		// Nothing else would ever upgrade the CRDs: there is no script here to run by hand.
		spec.Install.CRDs = "CreateReplace"
		spec.Upgrade.CRDs = "CreateReplace"
		spec.ValuesFrom, spec.Values = w.addValues(r, chart)
		if !r.Wait { // Flux then does not wait for crds/ either, and the first attempt may not find their kinds
			spec.Install.Strategy.RetryInterval = "30s"
		}
	}
	spec.PostRenderers = postRenderersOf(r)
	if len(r.Patches()) > 0 {
		// No patch may reach a hook, and Kustomize would fail on a hook that repeats another object's name.
		spec.PostRenderStrategy = "nohooks"
	}
	release := helmRelease{Header: w.header("helm.toolkit.fluxcd.io/v2", "HelmRelease", r.Name), Spec: spec}
	release.Metadata.Namespace = w.namespaceOf(r)
	w.revisions[r.Name] = w.revisionOf(r, spec)
	release.Metadata.Annotations[revisionAnnotation] = w.revisions[r.Name]
	w.addResource(r.Folder+"/"+releaseFile, yml.Marshal(release))
	if w.isMoved(r) {
		w.addSuspended(r, release)
	}
}

func postRenderersOf(r plan.Release) []postRenderer {
	var renderers []postRenderer
	for _, patches := range [][]plan.Patch{r.Patches(), keepPatches(r)} {
		if len(patches) > 0 {
			var renderer postRenderer
			renderer.Kustomize.Patches = patches
			renderers = append(renderers, renderer)
		}
	}
	return renderers
}

// addValues returns a release's values: as references, lowest first, or inline.
func (w *writer) addValues(r plan.Release, chart plan.Chart) (refs []valuesReference, inline *yml.Node) {
	hasDynamic := !chart.ClusterValues.IsEmpty()
	switch {
	case chart.Values.IsEmpty():
	case hasNull(chart.Values), hasDynamic, len(chart.ValuesFrom) > 0: // inline values would win over the references
		refs = append(refs, w.addStaticValues(r, chart.Values))
	default:
		inline = chart.Values
	}
	if hasDynamic {
		dynamic := w.addEditableValues(r, chart.ClusterValues)
		refs = append(refs, dynamic)
		if w.isMoved(r) {
			w.pinNamespace(r, dynamic.Name)
		}
	}
	return append(refs, w.valueSources(r)...), inline
}

func (w *writer) addStaticValues(r plan.Release, values *yml.Node) valuesReference {
	configMap := layout.ValuesConfigMap(w.valuesHeader(r, "ConfigMap", r.Name+".static-values"), r, values, w.d)
	text := configMap.Data[layout.ValuesFile]
	key := valuesKey([]byte(text), ".yaml")
	configMap.Data = map[string]string{key: text}
	w.addResource(r.Folder+"/"+staticFile, yml.Marshal(configMap))
	return valuesReference{Kind: "ConfigMap", Name: configMap.Metadata.Name, ValuesKey: key}
}

func (w *writer) addEditableValues(r plan.Release, values *yml.Node) valuesReference {
	header := w.valuesHeader(r, "ConfigMap", r.Name+"-values")
	header.Metadata.Labels["reconcile.fluxcd.io/watch"] = "Enabled" // an edit leaves the HelmRelease as it is
	configMap := layout.ValuesConfigMap(header, r, values, w.d)
	w.addResource(r.Folder+"/"+layout.EditableConfigMapFile, yml.Marshal(configMap))
	return valuesReference{Kind: "ConfigMap", Name: header.Metadata.Name}
}

// valuesHeader starts an object that a HelmRelease reads.
func (w *writer) valuesHeader(r plan.Release, kind, name string) layout.Header {
	header := w.header("v1", kind, name)
	header.Metadata.Namespace = w.namespaceOf(r)
	return header
}

func hasNull(values *yml.Node) bool {
	found := false
	values.Walk(func(_ yml.Path, n *yml.Node) bool {
		found = found || n.Kind == yml.Null
		return !found
	})
	return found
}
