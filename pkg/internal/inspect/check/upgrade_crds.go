package check

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

const ownsCRDsHint = "set `ownsCRDs: true` for %s in the registry, which applies its crds/ before each upgrade"

// skipsCRDs reports whether the installer passes over a release's crds/, as Helm does in an upgrade.
func (c *cluster) skipsCRDs(r *render.Release) bool {
	old := c.past.of(r)
	return old != nil && old.Err == nil && !c.appliesCRDs(r)
}

// skipCRD warns of an object of crds/ that is not in the cluster as the new chart has it.
func (c *cluster) skipCRD(r *render.Release, o render.Object, existing *storedObject) {
	if existing != nil {
		c.noteAlsoShipped(r, existing)
		if actsAlike(existing.Object, o.Object) {
			return
		}
	}
	c.past.skippedCRDs = append(c.past.skippedCRDs, appliedObject{Object: o, release: r})
	id := c.idOf(r, o)
	if before, had := c.find(c.past.of(r).Release, id); had && actsAlike(before.Object, o.Object) {
		return // it is another release's that differs, and did so before
	}
	c.deferred = append(c.deferred, func() { // a later release may bring it
		final := c.objects[id]
		switch {
		case final == nil:
			c.upgradeWarning(StaleCRD, r, o, nil, "it is new in the chart's crds/, and Helm adds none in an upgrade").
				WithHint(ownsCRDsHint, r.Component)
		case !actsAlike(final.Object, o.Object):
			c.upgradeWarning(StaleCRD, r, o, yml.Keys("spec"),
				"it has changed in the chart's crds/, which Helm never upgrades, so the old one stays").
				WithHint(ownsCRDsHint, r.Component)
		}
	})
}

// actsAlike reports whether two objects of crds/ differ in no more than their metadata, defaults and descriptions.
func actsAlike(a, b kube.Object) bool {
	if !a.IsCRD() {
		return yml.Equal(a.Node.With("metadata", nil), b.Node.With("metadata", nil))
	}
	if yml.Equal(a.Node.Get("spec"), b.Node.Get("spec")) || a.Node.Get("spec") == nil {
		return true
	}
	return equalButForDescriptions(specWithoutDefaults(a), specWithoutDefaults(b))
}

// specWithoutDefaults returns a CRD's spec without what the server, or an injector of certificates, fills in.
func specWithoutDefaults(crd kube.Object) *yml.Node {
	spec := crd.Node.Get("spec").Delete(yml.Keys("conversion", "webhook", "clientConfig", "caBundle"))
	kind := spec.Get("names", "kind").Str()
	defaults := map[string]string{
		"names.singular":        strings.ToLower(kind),
		"names.listKind":        kind + "List",
		"preserveUnknownFields": "false",

		"conversion.webhook.clientConfig.service.port": "443",
	}
	for field, value := range defaults {
		if path := yml.Keys(strings.Split(field, ".")...); spec.Lookup(path).Str() == value {
			spec = spec.Delete(path)
		}
	}
	if spec.Get("conversion", "strategy").Str() != "Webhook" {
		spec = spec.With("conversion", nil)
	}
	return spec
}

func equalButForDescriptions(a, b *yml.Node) bool {
	if a.Is(yml.List) && b.Is(yml.List) {
		return slices.EqualFunc(a.Items, b.Items, equalButForDescriptions)
	}
	if !a.Is(yml.Map) || !b.Is(yml.Map) {
		return yml.Equal(a, b)
	}
	isDescription := func(f yml.Field) bool { return f.Key == "description" && f.Value.Is(yml.String) }
	return slices.EqualFunc(
		slices.DeleteFunc(slices.Clone(a.Fields), isDescription),
		slices.DeleteFunc(slices.Clone(b.Fields), isDescription),
		func(x, y yml.Field) bool { return x.Key == y.Key && equalButForDescriptions(x.Value, y.Value) })
}

// skippedCRDOf returns the CRD for an object that the upgrade has passed over.
func (c *cluster) skippedCRDOf(o render.Object) (crd appliedObject, found bool) {
	for _, crd := range c.past.skippedCRDs {
		if defines(crd.Object, o) {
			return crd, true
		}
	}
	return appliedObject{}, false
}

func (c *cluster) reportUnservedByOldCRD(r *render.Release, o render.Object, crd appliedObject) {
	e := c.objectError(StaleCRD, r, o, yml.Keys("apiVersion"),
		"the cluster does not serve %s %s, because Helm does not upgrade the crds/ of %s",
		o.APIVersion(), o.Kind(), crd.release.Name)
	e.WithHint(ownsCRDsHint, crd.release.Component)
	c.pointAtCause(e, r, o, yml.Keys("apiVersion"))
}

// blameOldCRD rewords the finding for a fault that a resource would not have under its new CRD.
func (c *cluster) blameOldCRD(o render.Object, f admit.Fault, e *diag.Diagnostic) {
	crd, isSkipped := c.skippedCRDOf(o)
	if !isSkipped || e.Code == "" {
		return
	}
	if !containsFault(c.server().NewDefinition(crd.Object.Object).Validate(o.Object), f) {
		e.Code = StaleCRD
		e.Message += "; the old CRD judges it, because Helm does not upgrade the crds/ of " + crd.release.Name
		e.WithHint(ownsCRDsHint, crd.release.Component)
	}
}

// redefineKinds corrects the kinds of a CRD that has just been registered in place of an old one.
func (c *cluster) redefineKinds(old, next kube.Object) {
	isChanged := !yml.Equal(old.Node.Get("spec"), next.Node.Get("spec"))
	served := next.Defines()
	for _, api := range old.Defines() {
		key := kindKeyOf(api)
		if !slices.ContainsFunc(served, func(other kube.API) bool { return kindKeyOf(other) == key }) {
			delete(c.kinds, key)
			continue
		}
		// It was there all along, and its scope cannot change.
		c.kinds[key].createdBy = nil
		c.kinds[key].namespaced = api.Namespaced
		c.kinds[key].isRedefined = isChanged
	}
}

// checkOldManifest reports the objects of the old release whose API is gone. Helm reads them all before it upgrades.
func (c *cluster) checkOldManifest(r *render.Release) {
	old := c.past.of(r)
	if old == nil || old.isSkipped || c.appliesPlainObjects(r) {
		return
	}
	for _, o := range old.manifest {
		if c.kindOf(o.Object) != nil {
			continue
		}
		reason := "its CRD no longer serves that by then"
		hint := "upgrade in two steps: first move or remove the resource while its version is still served"
		if kube.IsBuiltinGroup(o.id.Group) {
			reason = c.whyUnserved(o.Object)
			hint = "upgrade the release before the cluster, or rewrite Helm's record with `helm mapkubeapis`"
		}
		c.upgradeError(RemovedAPI, r, o.Object, yml.Keys("apiVersion"),
			"Helm cannot read the old release, which has it as %s: %s", o.APIVersion(), reason).WithHint("%s", hint)
	}
}
