package check

import (
	"cmp"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

const enforceLabel = "pod-security.kubernetes.io/enforce"

// policyOf returns what a namespace enforces, and the label that says so, if there is one.
func (m *model) policyOf(namespace string) (admit.Policy, *yml.Node) {
	if namespace == "kube-system" {
		return admit.Policy{Level: "privileged"}, nil
	}
	var labels *yml.Node
	if stored := m.objects[namespaceID(namespace)]; stored != nil {
		labels = stored.Node.Get("metadata", "labels")
	}
	level := labels.Get(enforceLabel)
	return admit.Policy{Level: cmp.Or(level.Str(), m.PodSecurity), Version: labels.Get(enforceLabel + "-version").Str(), Minor: m.Minor}, level
}

// checkPods reports what would keep an object from getting its Pods.
func (m *model) checkPods(r *render.Release, o render.Object) {
	at := admit.PodSpec(o.Object)
	if at == nil {
		return
	}
	m.checkPodSecurity(r, o)
	spec := o.Node.Lookup(at)
	account := "serviceAccountName"
	if spec.Get(account).IsEmpty() {
		account = "serviceAccount"
	}
	for field, id := range map[string]objectID{
		account:             {kind: "ServiceAccount", namespace: m.idOf(r, o).namespace},
		"priorityClassName": {group: "scheduling.k8s.io", kind: "PriorityClass"},
		"runtimeClassName":  {group: "node.k8s.io", kind: "RuntimeClass"},
	} {
		id.name = spec.Get(field).Str()
		if found := m.objects[id]; found != nil && comesAfter(r, o, found) {
			m.about(MissingReference, r, o, append(slices.Clip(at), yml.Key(field)), "it needs %s %s, which Helm creates after the release's Pods", id.kind, id.name).
				WithHint("install it earlier, from preManifestFiles")
		}
		if id.name == "" || field == account && id.name == "default" || m.objects[id] != nil || m.provided(id) {
			continue
		}
		e := m.unlessBlind(m.about(MissingReference, r, o, append(slices.Clip(at), yml.Key(field)), "its Pods need %s %s, which does not exist by then", id.kind, id.name)).
			WithHint("install it earlier, or describe the cluster with --existing")
		// Operators and node images make RuntimeClasses.
		if isIdle(o) || id.kind == "RuntimeClass" && m.hasOperator() {
			e.Severity = diag.Warning
		}
	}
}

// comesAfter reports whether a bare Pod, which nothing retries, is sent before an object of its own
// release. Helm's order of kinds lacks RuntimeClass, which therefore goes last.
func comesAfter(r *render.Release, o render.Object, needed *stored) bool {
	return o.Kind() == "Pod" && len(o.Hooks()) == 0 && needed.Kind() == "RuntimeClass" && needed.by == r && needed.owner != ""
}

// provided reports whether the registry says that an operator, installed by now, makes the object.
func (m *model) provided(id objectID) bool {
	return slices.ContainsFunc(m.releases, func(r *render.Release) bool {
		return m.ancestors[r.Name] != nil && slices.Contains(r.Creates, id.kind+"/"+id.name)
	})
}

// hasOperator reports whether the install so far has brought any CRD.
func (m *model) hasOperator() bool {
	for _, info := range m.kinds {
		if info.by != nil {
			return true
		}
	}
	return false
}

func isIdle(o render.Object) bool {
	return o.Node.Get("spec", "replicas").Str() == "0" || o.Node.Get("spec", "suspend").IsTrue()
}

func (m *model) checkPodSecurity(r *render.Release, o render.Object) {
	namespace := m.idOf(r, o).namespace
	policy, label := m.policyOf(namespace)
	for _, f := range policy.Judge(o.Object) {
		e := m.about(f.Code, r, o, f.Path, "namespace %s enforces %s, which refuses its Pods: %s", namespace, policy.Level, f.Message)
		if o.File != "" {
			e.Pos = r.At("namespace")
		}
		if isIdle(o) {
			e.Severity = diag.Warning
		}
		adviseNamespace(e, r, label)
	}
}

// checkOperatorPods holds the namespace to the level that the registry says an operator's Pods need.
func (m *model) checkOperatorPods(r *render.Release) {
	levels := []string{"privileged", "baseline", "restricted"}
	policy, label := m.policyOf(r.Namespace)
	if r.PodSecurity != "" && slices.Index(levels, r.PodSecurity) < slices.Index(levels, policy.Level) {
		e := m.aboutRelease(admit.PodSecurity, r, r.At("namespace"), "the Pods that it creates later need the level %s, and namespace %s enforces %s",
			r.PodSecurity, r.Namespace, policy.Level)
		adviseNamespace(e, r, label)
	}
}

func adviseNamespace(e *diag.Diagnostic, r *render.Release, label *yml.Node) {
	e.WithHint("give %s a namespace of its own, with a pre-manifest Namespace labelled %s: privileged", r.Component, enforceLabel)
	if label != nil {
		e.WithNote(label.Pos, "the level is set here")
	}
}
