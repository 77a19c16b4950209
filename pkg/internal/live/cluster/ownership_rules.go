package cluster

import (
	"strings"

	"github.com/fluxcd/pkg/ssa"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// owner is the bundle that a run acts for.
type owner struct {
	bundle string
	// adopt lets it take over objects that have no bundle label.
	adopt bool
}

// fieldManager is the bundle's name in server-side apply.
func (w owner) fieldManager() string { return "aicr/" + w.bundle }

func (w owner) owns(live *unstructured.Unstructured) bool { return bundleLabel(live) == w.bundle }

// mayClaim reports whether a live object is ours, or nobody's and to be adopted.
func (w owner) mayClaim(live *unstructured.Unstructured) bool {
	return w.owns(live) || (w.adopt && bundleLabel(live) == "")
}

// shares reports whether the object is a Namespace that we may add labels to but not claim.
func (w owner) shares(o desired, live *unstructured.Unstructured) bool {
	return o.IsNamespace() && live != nil && !w.mayClaim(live)
}

func bundleLabel(live *unstructured.Unstructured) string { return live.GetLabels()[kube.OwnerLabel] }

// whyForeign says whose a live object is that is not ours.
func whyForeign(live *unstructured.Unstructured) string {
	if other := bundleLabel(live); other != "" {
		return "it belongs to bundle " + other
	}
	return "it has no bundle label"
}

// managersToReplace returns the tools whose fields an object in full mode takes over, and so loses.
// The server's dry run does not show those, since they are not ours until then.
func managersToReplace(id kube.ID, live *unstructured.Unstructured) []ssa.FieldManager {
	// What was added to a Secret, or to a kind that holds data, may exist nowhere else.
	if live == nil || holdsData(id) || isCore(id, "Secret") {
		return nil
	}
	var managers []ssa.FieldManager
	for _, entry := range live.GetManagedFields() {
		if isManual(entry) {
			manager := ssa.FieldManager{Name: entry.Manager, ExactMatch: true, OperationType: entry.Operation}
			managers = append(managers, manager)
		}
	}
	return managers
}

func isManual(entry metav1.ManagedFieldsEntry) bool {
	return isManualTool(entry.Manager) && entry.Subresource == ""
}

func isManualTool(manager string) bool {
	if manager == "kubectl-rollout" {
		return false // undoing a restart would cause another
	}
	return manager == "helm" || strings.HasPrefix(manager, "kubectl")
}
