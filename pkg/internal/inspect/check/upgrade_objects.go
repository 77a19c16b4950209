package check

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
	"github.com/aicr/aicr/pkg/internal/inspect/update"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// updatedBy returns the old object that sending o updates, or nil if it creates one.
func (c *cluster) updatedBy(r *render.Release, o render.Object) *storedObject {
	stored := c.objects[c.idOf(r, o)]
	if stored == nil || stored.createdBy != r || isHook(o) && !c.runsNow(r, o) {
		return nil
	}
	return stored.replaces
}

// checkUpdate reports what goes wrong when an old object is updated, beyond the faults of its new manifest.
func (c *cluster) checkUpdate(r *render.Release, o render.Object, old *storedObject) update.Result {
	id := c.idOf(r, o)
	result := c.play(r, o, update.Change{
		Server:       c.server(),
		Definition:   c.kindOf(o).definition,
		Old:          placed(old.Object, id),
		New:          placed(o.Object, id),
		Live:         c.past.live[id],
		StorageClass: c.storageClassOf(o),
	})
	for _, f := range result.Faults {
		if !render.HasStandIn(decoded(old.Object, f.Path)) {
			c.reportRefusal(r, o, f)
		}
	}
	for _, f := range result.Caveats {
		c.upgradeError(f.Code, r, o, f.Path, "%s", f.Message).WithHint("%s", f.Hint).Severity = diag.Info
	}
	c.releaseNodePorts(id, o)
	// These losses come too when the user has found the way through a refusal.
	c.checkReplicas(r, o, old, result)
	c.checkScaledClaims(r, o, result)
	if !slices.ContainsFunc(result.Faults, func(f admit.Fault) bool { return f.Code == admit.ImmutableField }) {
		c.checkRegenerated(r, o, result)
	}
	return result
}

// excuseFaults returns the faults of a manifest that also stop an update. The server lets some pass there: a value
// that a stricter CRD finds unchanged, or a field that a Service loses with its type. Those become remarks.
func (c *cluster) excuseFaults(
	r *render.Release, o render.Object, faults []admit.Fault, result update.Result,
) []admit.Fault {
	kind := c.kindOf(o)
	if len(faults) == 0 || yml.Equal(result.Before.Node, result.After.Node) && !kind.isRedefined {
		return faults
	}
	judge := c.server().Update
	if kind.definition != nil {
		judge = kind.definition.Update
	}
	isAboutValue := func(f admit.Fault) bool {
		return f.OnlyHelm == 0 && (f.Code == admit.InvalidObject || f.Code == admit.InvalidCustom)
	}
	if slices.ContainsFunc(judge(result.Before, result.After), isAboutValue) {
		return faults
	}
	var remaining []admit.Fault
	for _, f := range faults {
		if !isAboutValue(f) || f.Tolerated {
			remaining = append(remaining, f)
			continue
		}
		e := c.reportFault(r, o, f)
		e.Severity = diag.Info
		e.Message += "; the upgrade passes, but a first install would not"
	}
	return remaining
}

// storageClassOf returns the class that a claim names, or else the default class, if the cluster is known to have it.
func (c *cluster) storageClassOf(claim render.Object) kube.Object {
	if claim.Kind() != claimKind {
		return kube.Object{}
	}
	name := claim.Node.Get("spec", "storageClassName")
	for _, id := range slices.SortedFunc(maps.Keys(c.objects), kube.ID.Compare) {
		class := c.objects[id]
		isDefault := class.Annotation("storageclass.kubernetes.io/is-default-class") == "true"
		if id.Kind == "StorageClass" && (id.Name == name.Str() || name == nil && isDefault) {
			return class.Object
		}
	}
	return kube.Object{}
}

// play sends a change as the installer does. If either major of Helm may send it, each fault says whose it is.
func (c *cluster) play(r *render.Release, o render.Object, change update.Change) update.Result {
	switch {
	case c.Installer == BySync:
		change.Method = update.SyncApply
	case c.appliesPlainObjects(r), o.FromCRDs:
		change.Method = update.ServerApply
	case c.Helm == 4, isHook(o): // Helm 3 updates no hook
		change.Method = update.HelmApply
	case c.Helm == 3, o.IsCRD(): // a CRD is costly to judge, and its versions are replaced either way
		change.Method = update.HelmPatch
	default:
		return playUnderBoth(change)
	}
	result := update.Play(change)
	for i := range result.Faults {
		result.Faults[i].OnlyHelm = 0 // they are this method's
	}
	return result
}

func playUnderBoth(change update.Change) update.Result {
	change.Method = update.HelmPatch
	patched := update.Play(change)
	change.Method = update.HelmApply
	applied := update.Play(change)
	faults := slices.Concat(onlyIn(applied.Faults, patched.Faults, 4), onlyIn(patched.Faults, applied.Faults, 3))
	applied.Faults = nil
	for _, f := range faults {
		if !containsFault(applied.Faults, f) {
			applied.Faults = append(applied.Faults, f)
		}
	}
	return applied
}

// onlyIn returns the faults under one major of Helm, having marked those that the other does not have.
func onlyIn(faults, others []admit.Fault, major int) []admit.Fault {
	marked := slices.Clone(faults)
	for i, f := range marked {
		marked[i].OnlyHelm = 0
		if !containsFault(others, f) {
			marked[i].OnlyHelm = major
		}
	}
	return marked
}

func containsFault(faults []admit.Fault, f admit.Fault) bool {
	return slices.ContainsFunc(faults, func(other admit.Fault) bool {
		return other.Code == f.Code && other.Tolerated == f.Tolerated && slices.Equal(other.Path, f.Path)
	})
}

func (c *cluster) reportRefusal(r *render.Release, o render.Object, f admit.Fault) {
	e := c.reportFault(r, o, f)
	if e.Code == "" { // it is about a stand-in
		return
	}
	c.pointAtCause(e, r, o, f.Path)
	if f.Code != admit.ImmutableField {
		return
	}
	if isHook(o) {
		e.Hint = leftoverHookHint
	} else if c.isByChance(r, o, f.Path) {
		e.Hint = "the chart makes this value by chance on each upgrade; give it a fixed one, or an existing Secret"
	}
}

// decoded returns the text at a path of an object, without the base64 of a Secret's data.
func decoded(o kube.Object, path yml.Path) string {
	if !isSecret(o) || len(path) != 2 {
		return o.Node.Lookup(path).Str()
	}
	key := path[1].Key
	text, _ := base64.StdEncoding.DecodeString(o.Node.Get("data", key).Str()) // admit reports what is not base64
	return cmp.Or(o.Node.Get("stringData", key).Str(), string(text))
}

// isByChance reports whether a field of an object differs between two renderings of the same upgrade.
func (c *cluster) isByChance(r *render.Release, o render.Object, path yml.Path) bool {
	if !isFromChart(o) || r.Loaded == nil {
		return false
	}
	id := c.idOf(r, o)
	// The chart must find the old object, as it did the first time.
	stored := c.objects[id]
	c.objects[id] = stored.replaces
	defer func() { c.objects[id] = stored }()
	again := *r
	again.Objects = r.ObjectsAgain()
	other, _ := c.find(&again, id)
	if isSecret(o.Object) && len(path) == 2 {
		return decoded(o.Object, path) != decoded(other.Object, path)
	}
	return !yml.Equal(o.Node.Lookup(path), other.Node.Lookup(path))
}

// checkRegenerated warns of a password that the chart makes anew, while a database may still hold the old one. A
// certificate is replaced together with those who trust it.
func (c *cluster) checkRegenerated(r *render.Release, o render.Object, result update.Result) {
	if !isSecret(o.Object) || isHook(o) {
		return
	}
	var keys []string
	for _, key := range slices.Concat(o.Node.Get("data").Keys(), o.Node.Get("stringData").Keys()) {
		path := yml.Keys("data", key)
		before := decoded(result.Before, path)
		isReplaced := before != "" && before != decoded(o.Object, path)
		if isReplaced && !strings.Contains(before, "-----BEGIN ") && c.isByChance(r, o, path) {
			keys = append(keys, key)
		}
	}
	if len(keys) > 0 {
		const text = "the upgrade replaces %s by chance, and what holds the old value no longer matches"
		c.upgradeWarning(RegeneratedSecret, r, o, yml.Keys("data"), text, strings.Join(keys, ", ")).
			WithHint("give the chart the current value through valuesFrom, or name an existing Secret")
	}
}

// checkReplicas warns of a workload that falls back to one Pod because its manifest no longer has a count.
func (c *cluster) checkReplicas(r *render.Release, o render.Object, old *storedObject, result update.Result) {
	path := yml.Keys("spec", "replicas")
	isDropped := old.Node.Lookup(path).Is(yml.Number) && !o.Node.Lookup(path).Is(yml.Number)
	before := replicasOf(result.Before)
	if !isDropped || admit.PodSpec(o.Object) == nil || replicasOf(result.After) >= before {
		return
	}
	e := c.upgradeWarning(LostReplicas, r, o, path,
		"it loses spec.replicas, so the upgrade scales it from %d to %d", before, replicasOf(result.After))
	e.Hint = "set the count that you want"
	if c.hasAutoscaler(o) {
		e.Message += " until its autoscaler catches up"
		e.Hint = "upgrade when one Pod can bear the load; or keep the count, as large as the autoscaler's minimum"
	}
}

func replicasOf(o kube.Object) int {
	if replicas := o.Node.Get("spec", "replicas"); replicas.Is(yml.Number) {
		return int(replicas.Float())
	}
	return 1
}

// hasAutoscaler reports whether the new bundle has an autoscaler for a workload: Kubernetes' own, or KEDA's.
func (c *cluster) hasAutoscaler(workload render.Object) bool {
	scales := func(o render.Object) bool {
		target := o.Node.Get("spec", "scaleTargetRef")
		kind := cmp.Or(target.Get("kind").Str(), "Deployment")
		return kind == workload.Kind() && target.Get("name").Str() == workload.Name()
	}
	return slices.ContainsFunc(c.releases, func(r *render.Release) bool {
		return slices.ContainsFunc(r.Objects, scales)
	})
}

// releaseNodePorts frees the node ports of a Service that is updated. One that it no longer names stays its own,
// as long as it has a port without a number.
func (c *cluster) releaseNodePorts(id kube.ID, o render.Object) {
	serviceType := o.Node.Get("spec", "type").Str()
	hasNodePorts := serviceType == "NodePort" || serviceType == "LoadBalancer"
	if isService(o.Object) && (!hasNodePorts || !slices.Contains(nodePortsOf(o.Object), "")) {
		c.freeNodePorts(id)
	}
}

func (c *cluster) freeNodePorts(id kube.ID) {
	for port, holder := range c.nodePorts {
		if holder == id {
			delete(c.nodePorts, port)
		}
	}
}

// reapply stores an object of a rendered bundle over that of an old release.
func (c *cluster) reapply(r *render.Release, o render.Object, existing *storedObject) (isSent bool) {
	id := c.idOf(r, o)
	rendered, _ := r.Rendered()
	isRun := o.Kind() == "Job" || o.Kind() == "Pod" && steps.IsHook(o.Object)
	switch {
	case o.IsNamespace():
		if !steps.IsImplied(o.Object) && r.SyncMode != spec.SyncOneTime {
			c.relabelNamespace(r, o.Object, existing)
		}
		return false
	case r.SyncMode == spec.SyncOneTime || rendered.Inlined: // made once, and never changed
		return false
	case isRun && c.Installer == BySync: // it replaces what it cannot change
		delete(c.objects, id)
	}
	c.put(id, &storedObject{Object: o.Object, createdBy: r})
	c.registerKinds(o.Object, r)
	return true
}

// relabelNamespace applies a declaration over that of the old bundle, whose labels go with it.
func (c *cluster) relabelNamespace(r *render.Release, namespace kube.Object, existing *storedObject) {
	isSame := func(other kube.Object) bool { return other.Name() == namespace.Name() }
	if old := c.past.named(r.Name); old != nil && slices.ContainsFunc(old.Namespaces, isSame) {
		declared := old.Namespaces[slices.IndexFunc(old.Namespaces, isSame)]
		for _, key := range declared.Node.Get("metadata", "labels").Keys() {
			existing.Node = existing.Node.Delete(yml.Keys("metadata", "labels", key))
		}
	}
	existing.merge(namespace)
	existing.owner = cmp.Or(annotatedOwner(namespace), existing.owner)
}
