package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// removalDangers says what is lost with an object that leaves its release.
func (c comparison) removalDangers(id kube.ID, o render.Object) []string {
	loss := lossOf(o)
	movesToAnotherRelease := o.IsCRD() && c.inNewBundle[id]
	if loss == "" || movesToAnotherRelease {
		return nil
	}
	return []string{fmt.Sprintf("%s %s is removed; %s", id.Kind, id.Name, loss)}
}

// lossOf says what goes with an object.
func lossOf(o render.Object) string {
	switch {
	case o.IsCRD():
		return "deleting a CRD deletes all its resources"
	case o.Kind() == "PersistentVolumeClaim", o.Kind() == "PersistentVolume":
		return "deleting it can delete its data"
	case o.IsNamespace() && o.Annotation(kube.PolicyAnnotation) != "keep":
		return "deleting it deletes everything in it"
	}
	return ""
}

// storageDangers says what a changed object does to the data that is stored by its old form.
func storageDangers(before, after render.Object) []string {
	danger := ""
	switch {
	case before.IsCRD():
		if version := storageVersion(before); version != "" && !hasVersion(after, version) {
			danger = "drops version " + version + ", in which its resources are stored, so the upgrade will fail"
		}
	case lossOf(before) != "" && len(before.Hooks()) == 0 && len(after.Hooks()) > 0:
		danger = "becomes a hook, which Helm can delete and make anew; " + lossOf(before)
	case before.Kind() == "StatefulSet" && replicasOf(after) < replicasOf(before):
		if after.Node.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenScaled").Str() == "Delete" {
			danger = "is scaled down with whenScaled: Delete, which deletes volume claims"
		}
	}
	if danger == "" {
		return nil
	}
	return []string{fmt.Sprintf("%s %s %s", before.Kind(), before.Name(), danger)}
}

func storageVersion(crd render.Object) string {
	for _, version := range crd.Node.Get("spec", "versions").List() {
		if version.Get("storage").IsTrue() {
			return version.Get("name").Str()
		}
	}
	return ""
}

func hasVersion(crd render.Object, name string) bool {
	isNamed := func(version *yml.Node) bool { return version.Get("name").Str() == name }
	return slices.ContainsFunc(crd.Node.Get("spec", "versions").List(), isNamed)
}

func replicasOf(o render.Object) int {
	if replicas := o.Node.Get("spec", "replicas"); replicas.Is(yml.Number) {
		if count, err := strconv.Atoi(replicas.Text); err == nil {
			return count
		}
	}
	return 1
}

// skippedCRDDanger is for a change in the chart's crds/, which Helm applies only at the first install.
func skippedCRDDanger(o Object) string {
	const danger = "%s %s is %s in the chart's crds/, which Helm will not upgrade; set ownsCRDs in the registry"
	return fmt.Sprintf(danger, o.Kind, o.Name, o.Change)
}

// immutableDangers names the changed fields of an object that the API server will refuse.
func immutableDangers(o render.Object, fields []Change) []string {
	if len(o.Hooks()) > 0 || kube.IsCustomGroup(o.ID().Group) {
		return nil // a hook is made anew each time, and a custom kind may only share the name
	}
	var dangers []string
	for _, field := range immutableFields(o) {
		path := yml.Keys(strings.Split(field, ".")...)
		if slices.ContainsFunc(fields, func(c Change) bool { return c.path.HasPrefix(path) }) {
			danger := fmt.Sprintf("%s of %s %s is immutable, so the upgrade will fail", field, o.Kind(), o.Name())
			dangers = append(dangers, danger)
		}
	}
	return dangers
}

// immutableFields returns the fields of an object that the API server will not let change.
func immutableFields(o render.Object) []string {
	switch o.Kind() {
	case "Deployment", "DaemonSet", "ReplicaSet":
		return []string{"spec.selector"}
	case "StatefulSet":
		return []string{"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"}
	case "Job":
		return []string{"spec.selector", "spec.template", "spec.completions", "spec.completionMode"}
	case "Pod":
		return []string{"spec.volumes", "spec.nodeSelector", "spec.serviceAccountName", "spec.securityContext"}
	case "Service":
		return []string{"spec.clusterIP", "spec.clusterIPs"}
	case "PersistentVolumeClaim":
		return []string{
			"spec.accessModes", "spec.storageClassName", "spec.volumeMode",
			"spec.volumeName", "spec.selector", "spec.dataSource",
		}
	case "RoleBinding", "ClusterRoleBinding":
		return []string{"roleRef"}
	case "StorageClass":
		return []string{"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"}
	case "PriorityClass":
		return []string{"value", "preemptionPolicy"}
	case "RuntimeClass":
		return []string{"handler"}
	case "CSIDriver":
		return []string{"spec.attachRequired", "spec.volumeLifecycleModes"}
	case "CustomResourceDefinition":
		return []string{"spec.scope", "spec.names.kind"}
	case "ResourceQuota":
		return []string{"spec.scopes", "spec.scopeSelector"}
	case "Secret", "ConfigMap":
		if o.Node.Get("immutable").IsTrue() {
			return []string{"type", "data", "stringData", "binaryData", "immutable"}
		}
		return []string{"type"}
	}
	return nil
}
