package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
	"github.com/aicr/aicr/pkg/internal/inspect/update"
)

const claimKind = "PersistentVolumeClaim"

// holdsData reports whether an object is of a kind that the bundle's scripts never delete.
func holdsData(o kube.Object) bool { return lossOf(o) != "" && o.Kind() != "StatefulSet" }

// lossOf says what is deleted with an object, or returns "".
func lossOf(o kube.Object) string {
	switch {
	case o.IsCRD():
		return "with it every resource of its kind"
	case kube.IsCustomGroup(o.ID().Group):
		return ""
	case o.IsNamespace():
		return "with it everything in the namespace"
	case o.Kind() == claimKind, o.Kind() == "PersistentVolume":
		return "its data can go with it"
	case len(claimPrefixes(o)) > 0 && claimRetention(o, "whenDeleted") == "Delete":
		return "with it its volume claims (whenDeleted: Delete)"
	}
	return ""
}

func runsPods(o render.Object) bool { return admit.PodSpec(o.Object) != nil }

func claimRetention(set kube.Object, event string) string {
	return set.Node.Get("spec", "persistentVolumeClaimRetentionPolicy", event).Str()
}

// claimPrefixes returns how the names of a StatefulSet's claims start, before the number of their Pod.
func claimPrefixes(o kube.Object) []string {
	if o.Kind() != "StatefulSet" {
		return nil
	}
	var prefixes []string
	for _, template := range o.Node.Get("spec", "volumeClaimTemplates").List() {
		prefixes = append(prefixes, template.Get("metadata", "name").Str()+"-"+o.Name()+"-")
	}
	return prefixes
}

// checkScaledClaims warns of the claims that Kubernetes deletes with the Pods that a StatefulSet loses.
func (c *cluster) checkScaledClaims(r *render.Release, o render.Object, result update.Result) {
	if !deletesScaledClaims(result.After) {
		return
	}
	oldFirst, oldEnd := ordinalsOf(result.Before)
	newFirst, newEnd := ordinalsOf(result.After)
	lost := oldEnd - oldFirst - max(0, min(oldEnd, newEnd)-max(oldFirst, newFirst))
	if lost == 0 {
		return
	}
	path := yml.Keys("spec", "replicas")
	if oldFirst != newFirst {
		path = yml.Keys("spec", "ordinals", "start")
	}
	c.upgradeWarning(DataLoss, r, o, path,
		"the upgrade deletes the volume claims of %d of its Pods (whenScaled: Delete)", lost).
		WithHint("to keep them, set whenScaled to Retain")
}

func deletesScaledClaims(o kube.Object) bool {
	return len(claimPrefixes(o)) > 0 && claimRetention(o, "whenScaled") == "Delete"
}

// surplusPod returns the Pod after a StatefulSet's last.
func surplusPod(set kube.Object, namespace string) kube.ID {
	_, end := ordinalsOf(set)
	return kube.ID{Kind: "Pod", Namespace: namespace, Name: fmt.Sprintf("%s-%d", set.Name(), end)}
}

// checkOrphanedPods warns of a StatefulSet that is made anew, and finds more Pods of an earlier one than it wants.
func (c *cluster) checkOrphanedPods(r *render.Release) {
	for _, o := range r.Objects {
		if !deletesScaledClaims(o.Object) || c.updatedBy(r, o) != nil {
			continue
		}
		pod := surplusPod(o.Object, c.idOf(r, o).Namespace)
		if live, exists := c.past.live[pod]; exists && live.Node.Get("metadata", "ownerReferences") == nil {
			const text = "it adopts the Pods from %s on, and deletes them with their volume claims (whenScaled: Delete)"
			c.upgradeWarning(DataLoss, r, o, yml.Keys("spec", "replicas"), text, pod.Name).
				WithHint("to keep the claims, set whenScaled to Retain")
		}
	}
}

// ordinalsOf returns the number of a StatefulSet's first Pod, and the one after its last.
func ordinalsOf(set kube.Object) (first, end int) {
	if start := set.Node.Get("spec", "ordinals", "start"); start.Is(yml.Number) {
		first = int(start.Float())
	}
	return first, first + replicasOf(set)
}

// checkLeftData says what data has left the bundle and stays in the cluster. That is a warning if something new
// takes its place, and starts empty.
func (c *cluster) checkLeftData() {
	for _, o := range c.past.left {
		hasClaims := len(claimPrefixes(o.Object.Object)) > 0
		if !hasClaims && !holdsData(o.Object.Object) || c.isStillUsed(o) {
			continue
		}
		if next, found := c.replacementOf(o); found {
			c.reportLeftBehind(o, next)
			continue
		}
		what := "it stays"
		if hasClaims {
			what = "its volume claims stay"
		}
		if c.removes(o.release) || o.release.successor != nil {
			text := fmt.Sprintf("%s; %s in the cluster, and deleting is left to you", whyDropped(o), what)
			e := newError(&c.findings, Kept, o.release.Release, subjectOf(o.Object), o.release.At(), text)
			e.Severity = diag.Info
		}
	}
}

func (c *cluster) reportLeftBehind(o oldObject, next appliedObject) {
	e := c.upgradeWarning(DataLeftBehind, next.release, next.Object, nil,
		"it starts empty: the data stays behind with %s", o.id)
	e.Hint = "keep the old name, as a chart's fullnameOverride does, or copy the data"
	if o.id.Namespace != c.idOf(next.release, next.Object).Namespace {
		e.Hint = "keep the old namespace, or copy the data; a claim cannot move"
	}
}

// isStillUsed reports whether the new bundle has an object, or Pods that mount its claims.
func (c *cluster) isStillUsed(o oldObject) bool {
	if _, isWanted := c.holderOf(o.id); isWanted {
		return true
	}
	claims := claimsOf(o.Object.Object)
	for _, r := range c.releases {
		for _, next := range r.Objects {
			isUsed := func(claim string) bool { return slices.Contains(claims, claim) }
			if slices.ContainsFunc(mountsOf(next), isUsed) && c.idOf(r, next).Namespace == o.id.Namespace {
				return true
			}
		}
	}
	return false
}

// claimsOf returns the name of a claim, or those of the claims of a StatefulSet's first Pod.
func claimsOf(o kube.Object) []string {
	if o.Kind() == claimKind {
		return []string{o.Name()}
	}
	first, _ := ordinalsOf(o)
	var claims []string
	for _, prefix := range claimPrefixes(o) {
		claims = append(claims, fmt.Sprint(prefix, first))
	}
	return claims
}

// mountsOf returns the claims that a workload's first Pod uses.
func mountsOf(o render.Object) []string {
	if !runsPods(o) {
		return nil
	}
	claims := claimsOf(o.Object)
	for _, volume := range o.Node.Lookup(admit.PodSpec(o.Object)).Get("volumes").List() {
		claims = append(claims, volume.Get("persistentVolumeClaim", "claimName").Str())
	}
	return claims
}

// replacementOf returns a new claim or StatefulSet that takes the place of an old one: in the same release, or in a
// new one of the same chart if the old release has left the bundle.
func (c *cluster) replacementOf(o oldObject) (next appliedObject, found bool) {
	if len(claimsOf(o.Object.Object)) == 0 {
		return appliedObject{}, false
	}
	for _, r := range c.releases {
		isRenamed := o.release.successor == nil && c.past.named(r.Name) == nil
		if r.Name != o.release.Name && !isRenamed {
			continue
		}
		for _, candidate := range r.Objects {
			isNewData := len(claimsOf(candidate.Object)) > 0 && !isHook(candidate) && !c.past.had(c.idOf(r, candidate))
			if isNewData && (!isRenamed || isLike(o, r, candidate)) {
				return appliedObject{Object: candidate, release: r}, true
			}
		}
	}
	return appliedObject{}, false
}

// isLike reports whether an object of a new release looks like one of a release that has left the bundle.
func isLike(o oldObject, r *render.Release, candidate render.Object) bool {
	before, _ := o.release.Chart()
	after, _ := r.Chart()
	if before.Name != "" && before.Name == after.Name {
		return true
	}
	return o.Kind() == candidate.Kind() && strings.ReplaceAll(o.Name(), o.release.Name, r.Name) == candidate.Name()
}

// had reports whether an old release had an object in its manifest.
func (p *past) had(id kube.ID) bool {
	return slices.ContainsFunc(p.releases, func(old *oldRelease) bool { return old.holds(id) })
}
