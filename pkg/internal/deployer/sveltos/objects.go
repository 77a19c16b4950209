package sveltos

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// objects returns a release's manifests as Helm would send them.
func (w *writer) objects(r plan.Release) []kube.Object {
	manifests, _ := r.Manifests()
	objects := manifests.Objects()
	kube.SortForInstall(objects)
	for i, o := range objects {
		w.scopes.Learn(o.Defines())
		checkHelmAnnotations(o, w.d)
		objects[i] = w.scopes.Place(o, r.Namespace)
	}
	return objects
}

func checkHelmAnnotations(o kube.Object, d *diag.List) {
	pos := o.Node.At("metadata", "annotations")
	if len(o.Hooks()) > 0 {
		d.Errorf(pos, "Sveltos would apply the Helm hook %s %s at once, as an ordinary object", o.Kind(), o.Name()).
			WithHint("put it in a chart, or remove it")
	}
	if o.Annotation(kube.PolicyAnnotation) == "keep" {
		d.Warnf(pos, "Sveltos ignores Helm's keep, and deletes %s %s when it leaves the profile", o.Kind(), o.Name()).
			WithHint("put it in a chart")
	}
}

// objectConfigMaps stores objects in as few ConfigMaps as hold them, each with one key, since
// Sveltos reads keys in no fixed order.
func (w *writer) objectConfigMaps(part string, objects []kube.Object) []layout.ConfigMap {
	var chunks []string
	for _, o := range objects {
		text := "---\n" + string(kube.Encode([]kube.Object{o}))
		last := len(chunks) - 1
		switch {
		case len(text) > layout.MaxConfigMapData:
			const message = "%s %s takes %d KiB, more than a ConfigMap holds"
			w.d.Errorf(o.Node.Pos, message, o.Kind(), o.Name(), len(text)>>10).
				WithHint("install it from a chart")
		case last >= 0 && len(chunks[last])+len(text) <= layout.MaxConfigMapData:
			chunks[last] += text
		default:
			chunks = append(chunks, text)
		}
	}
	configMaps := make([]layout.ConfigMap, len(chunks))
	for i, chunk := range chunks {
		header := w.configMapHeader(w.name(part + "-" + strconv.Itoa(i)))
		configMaps[i] = layout.ConfigMap{Header: header, Data: map[string]string{objectsKey: chunk}}
	}
	return configMaps
}

func policyRefs(configMaps []layout.ConfigMap) []reference {
	var refs []reference
	for _, configMap := range configMaps {
		refs = append(refs, reference{
			Kind:           "ConfigMap",
			Namespace:      configMap.Metadata.Namespace,
			Name:           configMap.Metadata.Name,
			DeploymentType: "Remote",
		})
	}
	return refs
}

type healthCheck struct {
	Name      string    `json:"name"`
	FeatureID string    `json:"featureID"`
	Group     string    `json:"group"`
	Version   string    `json:"version"`
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Script    string    `json:"script,omitempty"`
	CEL       []celRule `json:"evaluateCEL,omitempty"`
}

// readyScript is given every object of the kind in the namespace, and judges the named one.
const readyScript = `function evaluate()
  local status = obj.status or {}
  local ready = status.observedGeneration == obj.metadata.generation and %s
  return {healthy = obj.metadata.name ~= %q or ready, message = "not ready"}
end
`

// healthChecks make dependants wait for the workloads among objects, as Helm's --wait does.
func healthChecks(objects []kube.Object) []healthCheck {
	var checks []healthCheck
	for _, o := range objects {
		if o.APIVersion() != "apps/v1" || o.Kind() == "ControllerRevision" {
			continue
		}
		checks = append(checks, healthCheck{
			Name:      strings.ToLower(o.Kind()) + "-" + o.Name(),
			FeatureID: "Resources",
			Group:     "apps",
			Version:   "v1",
			Kind:      o.Kind(),
			Namespace: o.Namespace(),
			Script:    fmt.Sprintf(readyScript, readyCondition(o), o.Name()),
		})
	}
	return checks
}

// readyCondition returns, in Lua, when a workload is ready. Its old Pods must not pass for the new ones.
func readyCondition(o kube.Object) string {
	wanted := "(obj.spec.replicas or 1)"
	ready := "(status.readyReplicas or 0) >= " + wanted
	updated := "(status.updatedReplicas or 0) >= (status.replicas or 0)"
	if o.Kind() == "DaemonSet" {
		wanted = "(status.desiredNumberScheduled or 1)"
		ready = "(status.numberReady or 0) >= " + wanted
		updated = "(status.updatedNumberScheduled or 0) >= " + wanted
	}
	if !replacesAllPods(o) {
		return ready
	}
	return ready + "\n    and " + updated
}

func replacesAllPods(o kube.Object) bool {
	spec := o.Node.Get("spec")
	if o.Kind() == "ReplicaSet" || spec.Get("paused").IsTrue() {
		return false
	}
	strategy := spec.Get("updateStrategy")
	partition := strategy.Get("rollingUpdate", "partition")
	isPartitioned := partition.IsScalar() && partition.Text != "0"
	return strategy.Get("type").Str() != "OnDelete" && !isPartitioned
}
