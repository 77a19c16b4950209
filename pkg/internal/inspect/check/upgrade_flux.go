package check

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// fluxKeeps reports whether Flux leaves an object of the release r in the cluster. An uninstall reads the mark from
// the release's last manifest, and an upgrade from the cluster, where isMarked says whether the object has one.
func (c *cluster) fluxKeeps(r *render.Release, o oldObject, isMarked bool) bool {
	isMarkedByBundle := c.past.marksData && holdsData(o.Object.Object)
	if o.release.isUninstalled() {
		return isMarkedByBundle || o.Annotation(kube.PolicyAnnotation) == "keep"
	}
	return isMarked || isMarkedByBundle && !c.losesMark(r, o)
}

func (old *oldRelease) isUninstalled() bool { return old.successor == nil || old.hasMoved() }

// losesMark reports whether a CRD may be replaced from a crds/ folder, which no patch reaches, before r drops it.
func (c *cluster) losesMark(r *render.Release, o oldObject) bool {
	holder, isWanted := c.holderOf(o.id)
	return isWanted && holder.FromCRDs && !c.waitsFor(holder.release.Name, r.Name)
}

// waitsFor reports whether one release needs another, directly or not.
func (c *cluster) waitsFor(dependant, dependency string) bool {
	needed := map[string]bool{dependant: true}
	for i := len(c.releases) - 1; i >= 0; i-- {
		if r := c.releases[i]; needed[r.Name] {
			for _, name := range r.Needs {
				needed[name] = true
			}
		}
	}
	return dependant != dependency && needed[dependency]
}

func (c *cluster) fluxKeepHint(r *render.Release, o oldObject) string {
	switch {
	case c.losesMark(r, o) && !o.release.isUninstalled():
		// Setting the same value would not make kubectl its manager.
		annotate := "kubectl annotate crd " + o.Name() + " " + kube.PolicyAnnotation
		return "to keep it, first run: " + annotate + "- && " + annotate + "=keep"
	case lossOf(o.Object.Object) != "":
		return "to keep it, first build the old recipe again and let Flux apply that: today's bundles protect it"
	case o.release.isUninstalled():
		return "upgrade in two steps, and first take it out of " + o.release.Name
	}
	return "to keep it, annotate it in the cluster with " + kube.PolicyAnnotation + "=keep first"
}

// keepsClaims reports whether a StatefulSet is set to retain its claims by the time that the installer deletes it.
func (c *cluster) keepsClaims() bool {
	return c.Installer.runsScripts() || c.Installer == ByFlux && c.past.marksData
}

// reportOrphansOfMove warns of the objects that survive the uninstall of a moved release, and reports whether there
// are any. helm-controller looks for those that name no namespace in the new one.
func (c *cluster) reportOrphansOfMove(old *oldRelease) bool {
	r := old.successor
	if old.ReadsSecret() || r.ReadsSecret() { // its old HelmRelease is pruned or suspended, not changed
		return false
	}
	i := slices.IndexFunc(old.manifest, func(o oldObject) bool {
		return o.id.Namespace != "" && o.Namespace() == "" && !holdsData(o.Object.Object)
	})
	if i < 0 {
		return false
	}
	const text = "it moves from namespace %s to %s, and Flux leaves behind the old objects that name no namespace, " +
		"such as %s"
	e := c.releaseError(MovedRelease, r, r.At("namespace"), text, old.Namespace, r.Namespace, old.manifest[i].id)
	e.Hint = "drop the component in one commit, and add it again in the next; or delete those objects afterwards"
	e.Severity = diag.Warning
	return true
}

// checkChartNames warns of the releases that Flux uninstalls because their chart has another name.
func (c *cluster) checkChartNames() {
	for _, old := range c.past.releases {
		r := old.successor
		if c.Installer != ByFlux || old.isUninstalled() || old.Err != nil || r.Err != nil {
			continue
		}
		before := chartNameOf(old.Release)
		after := chartNameOf(r)
		if before == after {
			continue
		}
		const text = "its chart changes from %s to %s, so Flux uninstalls it and installs it anew"
		e := c.releaseError(MovedRelease, r, r.At("chart"), text, before, after)
		e.Hint = "plan for the interruption; or, with helm-controller 1.6 or later, " +
			"patch `upgrade: {chartNameChangeStrategy: InPlaceUpdate}` into its HelmRelease"
		e.Severity = diag.Warning
		if !c.past.marksData {
			e.WithNote(old.At(), "the old bundle does not protect its CRDs, namespaces and volume claims from that")
		}
	}
}

// chartNameOf returns the name in a release's Chart.yaml. A chart that is made of manifests has the release's.
func chartNameOf(r *render.Release) string {
	if r.Loaded == nil {
		return r.Name
	}
	return r.Loaded.Name()
}
