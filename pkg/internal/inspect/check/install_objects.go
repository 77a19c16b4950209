package check

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// chartNamespaceHint offers vendoring only for a chart that it would change: one from a repository.
func chartNamespaceHint(r *render.Release) string {
	if chart, ok := r.Chart(); ok && !chart.InBundle() {
		return "switch it off in the chart's values, or bundle with --vendor-charts, which prepares it"
	}
	return "take it out of the chart, and declare the Namespace in a pre-manifest"
}

// checkOwnership reports each object that is already there and is not the release's own.
func (c *cluster) checkOwnership(r *render.Release, manifest []render.Object) {
	seen := map[kube.ID]render.Object{}
	for _, o := range manifest {
		id := c.idOf(r, o)
		earlier, isRepeated := seen[id]
		seen[id] = o
		if isRepeated {
			e := c.objectError(DuplicateObject, r, o, namePath(), "the release holds it twice")
			e.WithNote(earlier.Node.Pos, "the first is here").WithHint("remove one of the two")
			c.onlyUnderHelm(3, e)
			continue
		}
		existing := c.objects[id]
		switch {
		case c.past.of(r).holds(id): // Helm asks only about what is new to the release
		case existing == nil:
			c.checkImplicitObject(r, o, id)
		case existing.owner == ownerName(r):
		case existing.isOld():
			c.checkHandOver(r, o, existing)
		case !c.takesAsItIs(r, o, existing):
			c.reportOtherOwner(r, o, existing)
		}
	}
}

// takesAsItIs reports whether the installer applies an object over one that is there, and nobody undoes that.
func (c *cluster) takesAsItIs(r *render.Release, o render.Object, existing *storedObject) bool {
	isContested := existing.createdBy != nil && existing.createdBy != r && !o.IsNamespace()
	return c.Installer == ByArgoCD && !isContested
}

// checkImplicitObject reports an object that Helm or Kubernetes creates unasked, before the release can.
func (c *cluster) checkImplicitObject(r *render.Release, o render.Object, id kube.ID) {
	if id == kube.NamespaceID(r.Namespace) {
		e := c.objectError(ChartNamespace, r, o, namePath(),
			"the chart renders its own release namespace, which Helm has just had to create")
		e.Hint = chartNamespaceHint(r)
		c.onlyUnderHelm(3, e)
	}
	c.checkNamespaceDefaults(r, o)
}

func (c *cluster) checkNamespaceDefaults(r *render.Release, o render.Object) {
	id := c.idOf(r, o)
	isDefaultAccount := id.Kind == "ServiceAccount" && id.Name == "default"
	isRootCA := id.Kind == "ConfigMap" && id.Name == "kube-root-ca.crt"
	if (isDefaultAccount || isRootCA) && c.namespace(id.Namespace) != nil && c.Installer != ByArgoCD {
		c.objectError(DuplicateObject, r, o, namePath(), "Kubernetes makes this in every namespace").
			WithHint("give it another name")
	}
}

func (c *cluster) reportOtherOwner(r *render.Release, o render.Object, existing *storedObject) {
	code := DuplicateObject
	hint := "keep it in one place"
	if o.IsNamespace() {
		code = ChartNamespace
		hint = chartNamespaceHint(r)
	}
	e := c.objectError(code, r, o, namePath(), "%s", whyTaken(existing))
	e.Hint = hint
	if pos := existing.Node.At("metadata", "name"); pos.Source != nil {
		e.WithNote(pos, "the other is here")
	}
}

func whyTaken(existing *storedObject) string {
	if existing.createdBy == nil {
		return "it is already in the cluster, and not this release's"
	}
	if existing.fromCRDs {
		return "it is also in the crds/ of " + existing.createdBy.Name + ", and Helm will not take it over"
	}
	return existing.createdBy.Name + " has already made it, and Helm will not take it over"
}

// createObjects installs a release's ordinary objects. All are stored before any is checked, since
// Helm's order by kind puts what Pods need before them.
func (c *cluster) createObjects(r *render.Release, manifest []render.Object) {
	for _, o := range manifest {
		c.store(r, o)
		c.registerKinds(o.Object, r)
	}
	for _, o := range manifest {
		if c.kindOf(o) == nil { // the release has just changed its CRD
			c.reportUnknownKind(r, o)
			continue
		}
		c.checkAdmission(r, o)
		c.allocateNodePorts(r, o)
		helmWaits := r.Wait && o.Kind() != "Job" && o.Kind() != "CronJob"
		if o.Kind() == "Pod" || helmWaits {
			c.checkPods(r, o)
		} else {
			c.checkPodsLater(r, o)
		}
	}
}

func (c *cluster) store(r *render.Release, o render.Object) {
	id := c.idOf(r, o)
	existing := c.objects[id]
	if existing != nil && o.IsNamespace() {
		existing.merge(o.Object)
		existing.owner = ownerName(r)
		existing.installedBy = nil
		return
	}
	if existing != nil && existing.createdBy == r && existing.isHook() && c.past.of(r) == nil {
		e := c.objectError(DuplicateObject, r, o, namePath(), "a pre-install hook of the release has just made it")
		e.WithNote(existing.Node.Pos, "the hook is here").WithHint("give the hook another name")
		c.onlyUnderHelm(3, e)
	}
	c.put(id, &storedObject{Object: o.Object, createdBy: r, owner: ownerName(r)})
}

// checkAdmission reports what the API server would say of one object, whose kind it serves.
func (c *cluster) checkAdmission(r *render.Release, o render.Object) {
	c.checkNamespaceExists(r, o)
	kind := c.kindOf(o)
	if kind.isOnlyNamed || c.isUnjudged(r) {
		return
	}
	if !kind.namespaced { // Helm drops the namespace
		o.Node = o.Node.Delete(yml.Keys("metadata", "namespace"))
	}
	validate := c.server().Create
	if kind.definition != nil {
		validate = kind.definition.Validate
	}
	faults := validate(o.Object)
	if old := c.updatedBy(r, o); old != nil {
		result := c.checkUpdate(r, o, old)
		faults = c.excuseFaults(r, o, faults, result)
	}
	for _, f := range faults {
		c.blameOldCRD(o, f, c.reportFault(r, o, f))
	}
}

// reportFault reports one refusal of the API server.
func (c *cluster) reportFault(r *render.Release, o render.Object, f admit.Fault) *diag.Diagnostic {
	e := c.objectError(f.Code, r, o, f.Path, "%s", f.Message)
	e.Hint = f.Hint
	if f.OnlyHelm != 0 && !c.Installer.appliesRendered() {
		c.onlyUnderHelm(f.OnlyHelm, e)
	}
	if f.Tolerated {
		e.Severity = diag.Warning
	}
	return e
}

// allocateNodePorts gives a Service the node ports that it asks for, which the whole cluster shares.
func (c *cluster) allocateNodePorts(r *render.Release, o render.Object) {
	id := c.idOf(r, o)
	for i, port := range nodePortsOf(o.Object) {
		if holder, taken := c.nodePorts[port]; taken && holder != id {
			path := append(yml.Keys("spec", "ports"), yml.Index(i), yml.Key("nodePort"))
			e := c.objectError(admit.InvalidObject, r, o, path,
				"node port %s is taken by Service %s/%s", port, holder.Namespace, holder.Name)
			e.Hint = "choose another, or leave it out to get a free one"
			if c.past.nodePorts[port] == holder {
				e.Hint = "that Service still has it by then; free the port first, in an upgrade of its own"
			}
			continue
		}
		if port != "" && port != "0" {
			c.nodePorts[port] = id
		}
	}
}

// nodePortsOf returns the nodePort, or "", of each port of a Service.
func nodePortsOf(o kube.Object) []string {
	if !isService(o) {
		return nil
	}
	var ports []string
	for _, port := range o.Node.Get("spec", "ports").List() {
		ports = append(ports, port.Get("nodePort").Str())
	}
	return ports
}

func isService(o kube.Object) bool { return o.Kind() == "Service" && o.APIVersion() == "v1" }
