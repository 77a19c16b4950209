package check

import (
	"cmp"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

const enforceLabel = "pod-security.kubernetes.io/enforce"

// checkPods reports what would keep an object from getting its Pods now.
func (c *cluster) checkPods(r *render.Release, o render.Object) {
	if admit.PodSpec(o.Object) == nil {
		return
	}
	c.checkPodSecurity(r, o)
	for _, ref := range podReferences(o, c.idOf(r, o).Namespace) {
		c.checkPodReference(r, o, ref)
	}
}

// checkPodsLater is for an object that nothing waits for. Its controller keeps trying, so later
// releases can still bring what its Pods need.
func (c *cluster) checkPodsLater(r *render.Release, o render.Object) {
	c.deferred = append(c.deferred, func() { c.checkPods(r, o) })
}

// podReference is a field of a Pod's spec that names an object, without which the Pod is refused.
type podReference struct {
	path   yml.Path
	target kube.ID
}

func podReferences(o render.Object, namespace string) []podReference {
	specPath := admit.PodSpec(o.Object)
	spec := o.Node.Lookup(specPath)
	var refs []podReference
	add := func(field string, target kube.ID) {
		target.Name = spec.Get(field).Str()
		if target.Name != "" {
			refs = append(refs, podReference{path: slices.Concat(specPath, yml.Keys(field)), target: target})
		}
	}
	accountField := "serviceAccountName"
	if spec.Get(accountField).IsEmpty() {
		accountField = "serviceAccount" // its deprecated alias
	}
	add(accountField, kube.ID{Kind: "ServiceAccount", Namespace: namespace})
	add("priorityClassName", kube.ID{Group: "scheduling.k8s.io", Kind: "PriorityClass"})
	add("runtimeClassName", kube.ID{Group: "node.k8s.io", Kind: "RuntimeClass"})
	return refs
}

func (c *cluster) checkPodReference(r *render.Release, o render.Object, ref podReference) {
	id := ref.target
	if found := c.objects[id]; found != nil {
		if c.isCreatedBefore(r, o, found) {
			c.objectError(MissingReference, r, o, ref.path,
				"it needs %s %s, which is created after the release's Pods", id.Kind, id.Name).
				WithHint("install it earlier, from preManifestFiles")
		}
		return
	}
	isDefaultAccount := id.Kind == "ServiceAccount" && id.Name == "default"
	if isDefaultAccount || c.isCreatedByOperator(id) || c.past.relied[id] {
		return
	}
	e := c.objectError(MissingReference, r, o, ref.path,
		"its Pods need %s %s, which does not exist by then", id.Kind, id.Name)
	e.WithHint("install it earlier, or describe the cluster with --existing")
	c.allowForUnchecked(e)

	// Operators and node images make RuntimeClasses.
	mayAppear := id.Kind == "RuntimeClass" && c.hasOperator()
	if mayAppear || startsNoPods(o) {
		e.Severity = diag.Warning
	}
}

// isCreatedBefore reports whether a bare Pod, which nothing retries, is sent before an object of its own
// release. Helm's order of kinds lacks RuntimeClass, which therefore goes last.
func (c *cluster) isCreatedBefore(r *render.Release, o render.Object, needed *storedObject) bool {
	isBarePod := o.Kind() == "Pod" && !isHook(o) && !steps.IsHook(o.Object)
	inSameManifest := needed.createdBy == r && needed.owner != ""
	if c.Installer.appliesRendered() {
		inSameManifest = needed.createdBy == r && !steps.IsHook(needed.Object) && !c.keepsNoOrder(r)
	}
	return isBarePod && inSameManifest && needed.replaces == nil && needed.Kind() == "RuntimeClass"
}

// isCreatedByOperator reports whether the registry says that an operator, installed by now, creates the object.
func (c *cluster) isCreatedByOperator(id kube.ID) bool {
	for _, r := range c.releases {
		_, isInstalled := c.dependencies[r.Name]
		if isInstalled && slices.Contains(r.Creates, id.Kind+"/"+id.Name) {
			return true
		}
	}
	return false
}

// hasOperator reports whether the install so far has brought any CRD.
func (c *cluster) hasOperator() bool {
	for _, kind := range c.kinds {
		if kind.createdBy != nil {
			return true
		}
	}
	return false
}

// startsNoPods reports whether a workload is scaled to zero or suspended.
func startsNoPods(o render.Object) bool {
	return o.Node.Get("spec", "replicas").Str() == "0" || o.Node.Get("spec", "suspend").IsTrue()
}

// policyOf returns what a namespace enforces, and the label that says so, if there is one.
func (c *cluster) policyOf(name string) (admit.Policy, *yml.Node) {
	if name == "kube-system" {
		return admit.Policy{Level: admit.Privileged}, nil
	}
	var labels *yml.Node
	if namespace := c.namespace(name); namespace != nil {
		labels = namespace.Node.Get("metadata", "labels")
	}
	label := labels.Get(enforceLabel)
	policy := admit.Policy{
		Level:   cmp.Or(label.Str(), c.PodSecurity),
		Version: labels.Get(enforceLabel + "-version").Str(),
		Minor:   c.Minor,
	}
	return policy, label
}

func (c *cluster) checkPodSecurity(r *render.Release, o render.Object) {
	namespace := c.idOf(r, o).Namespace
	policy, label := c.policyOf(namespace)
	for _, f := range policy.Validate(o.Object) {
		e := c.objectError(f.Code, r, o, f.Path,
			"namespace %s enforces %s, which refuses its Pods: %s", namespace, policy.Level, f.Message)
		if isFromChart(o) && render.IsRendered(closestPos(o.Node, f.Path)) {
			e.Pos = r.At("namespace")
		}
		if startsNoPods(o) {
			e.Severity = diag.Warning
		}
		addPodSecurityHint(e, r, label)
	}
}

// checkOperatorPods compares the namespace's level with the one that the registry says an operator's Pods need.
func (c *cluster) checkOperatorPods(r *render.Release) {
	if r.PodSecurity == "" {
		return
	}
	policy, label := c.policyOf(r.Namespace)
	byStrictness := []string{admit.Privileged, admit.Baseline, admit.Restricted}
	if slices.Index(byStrictness, r.PodSecurity) >= slices.Index(byStrictness, policy.Level) {
		return
	}
	e := c.releaseError(admit.PodSecurity, r, r.At("namespace"),
		"the Pods that it creates later need the level %s, and namespace %s enforces %s",
		r.PodSecurity, r.Namespace, policy.Level)
	addPodSecurityHint(e, r, label)
}

func addPodSecurityHint(e *diag.Diagnostic, r *render.Release, label *yml.Node) {
	e.WithHint("give %s a namespace of its own, with a pre-manifest Namespace labelled %s: privileged",
		r.Component, enforceLabel)
	if label != nil {
		e.WithNote(label.Pos, "the level is set here")
	}
}
