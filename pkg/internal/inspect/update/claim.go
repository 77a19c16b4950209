package update

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

const someVolume = "pvc-" + someUID

func sizePath() yml.Path { return yml.Keys("spec", "resources", "requests", "storage") }

// boundClaim gives a claim the default class, if that is known, and a volume of its size.
func boundClaim(n *yml.Node, class kube.Object) *yml.Node {
	_, hasClass := classOf(n)
	if !hasClass && class.Annotation("storageclass.kubernetes.io/is-default-class") == "true" {
		n = fill(n, class.Name(), "spec", "storageClassName")
	}
	n = fill(n, someUID, "metadata", "uid") // without which the status would be dropped
	n = fill(n, someVolume, "spec", "volumeName")
	n = fill(n, corev1.ClaimBound, "status", "phase")
	if attributes := n.Get("spec", "volumeAttributesClassName").Str(); attributes != "" {
		n = fill(n, attributes, "status", "currentVolumeAttributesClassName")
	}
	return fill(n, n.Lookup(sizePath()).Str(), "status", "capacity", "storage")
}

// classOf tells the name "", which asks for no class, from no name, which asks for the default.
func classOf(n *yml.Node) (name string, found bool) {
	class := cmp.Or(
		n.Get("metadata", "annotations", corev1.BetaStorageClassAnnotation),
		n.Get("spec", "storageClassName"),
	)
	return class.Str(), class.Is(yml.String)
}

// judgeClaim adds to validation's verdict what depends on the claim's volume and class.
func (c Change) judgeClaim(r Result) Result {
	if len(r.Faults) == 0 {
		r.Faults, r.Caveats = c.judgeClass(r.Before, r.After)
		return r
	}
	path := yml.Keys("spec", "volumeName")
	name := r.After.Node.Lookup(path).Str()
	if name == "" || name == someVolume || r.Before.Node.Lookup(path).Str() != someVolume {
		return r
	}
	// The manifest may name the very volume that the claim is bound to.
	r = c.playOn(kube.Object{Node: r.Before.Node.Put(path, yml.From(name))})
	message := fmt.Sprintf("cannot become %q if the claim is bound to another volume", name)
	r.Caveats = append(r.Caveats, newFault(admit.ImmutableField, path, message, "see: "+kubectl("get", r.After)))
	return r
}

func (c Change) judgeClass(stored, next kube.Object) (faults, caveats []admit.Fault) {
	class, hasClass := classOf(stored.Node)
	mayHaveDefault := !hasClass && c.Live.Node == nil
	if name, found := classOf(next.Node); found && mayHaveDefault {
		path := yml.Keys("spec", "storageClassName")
		message := fmt.Sprintf("cannot become %q if the claim was given another class by default", name)
		caveats = append(caveats, newFault(admit.ImmutableField, path, message, "see: "+kubectl("get", next)))
	}
	if !grows(stored, next) {
		return nil, caveats
	}
	ofSize := func(message, hint string) admit.Fault {
		return newFault(admit.ImmutableField, sizePath(), message, hint)
	}
	switch {
	case class == "" && !mayHaveDefault:
		faults = append(faults, ofSize("cannot grow, since the claim has no StorageClass", newClaimHint))
	case c.StorageClass.Node == nil || c.StorageClass.Name() != class:
		const message = "can grow only if the claim is bound, and its StorageClass has allowVolumeExpansion"
		caveats = append(caveats, ofSize(message, "see: kubectl get storageclass"))
	case !c.StorageClass.Node.Get("allowVolumeExpansion").IsTrue():
		const hint = "set allowVolumeExpansion: true in that class, if its driver can expand volumes; or " +
			newClaimHint
		message := fmt.Sprintf("cannot grow, since the StorageClass %q does not allow it", class)
		faults = append(faults, ofSize(message, hint))
	}
	return faults, caveats
}

func grows(stored, next kube.Object) bool {
	before, err := resource.ParseQuantity(stored.Node.Lookup(sizePath()).Str())
	if err != nil {
		return false
	}
	after, err := resource.ParseQuantity(next.Node.Lookup(sizePath()).Str())
	return err == nil && after.Cmp(before) > 0
}
