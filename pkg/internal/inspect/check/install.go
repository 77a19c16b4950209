package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// run installs or upgrades the releases in order.
func (c *cluster) run() *cluster {
	if c.Installer.RunsHelm() {
		c.sizes = measureReleases(slices.DeleteFunc(slices.Clone(c.releases), c.isUnjudged))
	}
	c.removeMovedReleases()
	if c.Installer.appliesRendered() {
		c.applyAll()
	} else {
		for i := range c.releases {
			c.install(i)
		}
	}
	c.finishUpgrade()
	for _, check := range c.deferred {
		check()
	}
	c.checkGates()
	return c
}

func (c *cluster) isUnjudged(r *render.Release) bool { return slices.Contains(c.unjudged, r) }

// install takes the steps of one release, in the order in which install.sh and Helm take them.
func (c *cluster) install(index int) {
	r := c.renderAtItsTurn(index)
	c.recordDependencies(r)
	for _, namespace := range r.Namespaces {
		c.applyNamespace(r, namespace)
	}
	c.checkValuesFrom(r)
	c.checkChart(r)

	objects := splitObjects(r.Objects)
	for _, o := range objects.skipped {
		c.reportSkippedHook(r, o)
	}
	for _, o := range objects.crds {
		c.installCRD(r, o)
	}
	c.checkLookupAPIs(r)
	c.checkHooksUnderFlux(r, objects)

	// Helm looks up every kind, and then every owner, before it creates anything.
	c.checkOldManifest(r)
	manifest := c.checkKinds(r, objects.manifest)
	c.checkOwnership(r, manifest)

	c.createReleaseNamespace(r)
	pre, post := c.hookEvents(r)
	c.runHooks(r, objects.hooks, pre)
	c.createObjects(r, manifest)
	c.dropObjects(r)
	c.runHooks(r, objects.hooks, post)

	c.checkLaterHooks(r, objects.hooks)
	c.deferred = append(c.deferred, func() { c.checkOperatorPods(r) })
}

// releaseObjects are the objects of a release, by what Helm does with them.
type releaseObjects struct {
	crds     []render.Object
	manifest []render.Object
	// hooks are in the order in which they run.
	hooks []render.Object
	// skipped are the hooks with an event that Helm does not know.
	skipped []render.Object
}

func splitObjects(objects []render.Object) releaseObjects {
	var split releaseObjects
	for _, o := range objects {
		switch {
		case o.FromCRDs:
			split.crds = append(split.crds, o)
		case o.IsSkipped():
			split.skipped = append(split.skipped, o)
		case isHook(o):
			split.hooks = append(split.hooks, o)
		default:
			split.manifest = append(split.manifest, o)
		}
	}
	sortHooks(split.hooks)
	return split
}

func (c *cluster) recordDependencies(r *render.Release) {
	c.dependencies[r.Name] = map[string]bool{r.Name: true}
	for _, name := range r.Needs {
		maps.Copy(c.dependencies[r.Name], c.dependencies[name])
	}
}

// checkDependsOn warns, once, that r uses what an earlier release created without depending on it.
func (c *cluster) checkDependsOn(r *render.Release, o render.Object, creator *render.Release, what string) {
	if creator == nil || c.keepsNoOrder(creator) || c.dependencies[r.Name][creator.Name] {
		return
	}
	c.dependencies[r.Name][creator.Name] = true
	text := fmt.Sprintf("it needs %s from %s, which comes first only by luck of the alphabet", what, creator.Name)
	newWarning(&c.findings, LuckyOrder, r, subjectOf(o), r.At("dependencyRefs"), text).
		WithHint("add %s to the dependencyRefs of %s", creator.Component, r.Component)
}
