package layout

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// EditableConfigMapFile holds a release's --dynamic values for an engine that reads them from the cluster.
const EditableConfigMapFile = "configmap-values.yaml"

// MaxConfigMapData leaves room in a ConfigMap's 1 MiB for its key.
const MaxConfigMapData = 1<<20 - 1024

// Header starts an object that is written for an engine.
type Header struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   Metadata `json:"metadata"`
}

// Metadata is that of such an object.
type Metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Finalizers  []string          `json:"finalizers,omitempty"`
}

// NewHeader returns the header of an object that is marked as the plan's.
func NewHeader(p plan.Plan, apiVersion, kind, namespace, name string) Header {
	metadata := Metadata{Name: name, Namespace: namespace, Labels: OwnerLabels(p)}
	return Header{APIVersion: apiVersion, Kind: kind, Metadata: metadata}
}

// OwnerLabels returns the labels that mark something as the plan's.
func OwnerLabels(p plan.Plan) map[string]string { return map[string]string{kube.OwnerLabel: p.Name} }

// ConfigMap holds one text for an engine.
type ConfigMap struct {
	Header
	Data map[string]string `json:"data"`
}

// ValuesConfigMap returns a ConfigMap with values as text, in which a null survives any engine.
func ValuesConfigMap(header Header, r plan.Release, values *yml.Node, d *diag.List) ConfigMap {
	text := yml.Encode(values)
	if len(text) > MaxConfigMapData {
		d.Errorf(r.At(), "the values of %s take %d KiB, more than a ConfigMap holds", r.Name, len(text)>>10)
	}
	return ConfigMap{Header: header, Data: map[string]string{ValuesFile: string(text)}}
}

type kustomization struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Resources  []string `json:"resources"`
}

// Kustomization returns a kustomization.yaml that lists files.
func Kustomization(resources []string) []byte {
	const apiVersion = "kustomize.config.k8s.io/v1beta1"
	return yml.Marshal(kustomization{APIVersion: apiVersion, Kind: "Kustomization", Resources: resources})
}

// EngineVersion returns a chart's version as Argo CD and Flux want it: a tag of a registry as it
// is, and a version of an index without its v.
func EngineVersion(chart plan.ChartRef) string {
	if chart.IsOCI() {
		return chart.Version
	}
	return strings.TrimPrefix(chart.Version, "v")
}
