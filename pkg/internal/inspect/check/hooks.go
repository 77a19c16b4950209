package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

func runsAt(o render.Object, event string) bool { return slices.Contains(o.Hooks(), event) }

// deletedAt reports whether Helm deletes a hook at the moment that a policy names.
func deletedAt(o render.Object, policy string) bool {
	return strings.Contains(cmp.Or(strings.ToLower(o.Annotation(kube.HookDeleteAnnotation)), "before-hook-creation"), policy)
}

func (m *model) reportSkipped(r *render.Release, o render.Object) {
	newFinding(&m.findings, diag.Warning, admit.InvalidObject, r, subjectOf(o), r.At(),
		"Helm leaves it out, as it does not know the hook "+o.Node.Get("metadata", "annotations", kube.HookAnnotation).String()).
		WithNote(o.Node.At("metadata", "annotations", kube.HookAnnotation), "as the chart renders it").
		WithHint("name events such as pre-install, with commas between them; a CRD belongs in crds/")
}

// sortHooks puts hooks in Helm's order: by weight, then by name, then by kind.
func sortHooks(hooks []render.Object) {
	byKind := make([]kube.Object, len(hooks))
	for i, o := range hooks {
		byKind[i] = o.Object
	}
	kube.SortForInstall(byKind)
	slices.SortFunc(hooks, func(a, b render.Object) int {
		return cmp.Or(cmp.Compare(a.HookWeight(), b.HookWeight()), cmp.Compare(a.Name(), b.Name()),
			cmp.Compare(slices.Index(byKind, a.Object), slices.Index(byKind, b.Object)))
	})
}

func (m *model) runHooks(r *render.Release, hooks []render.Object, event string) {
	var ran []render.Object
	for _, o := range hooks {
		if runsAt(o, event) && m.knowsKind(r, o) {
			m.runHook(r, o)
			ran = append(ran, o)
		}
	}
	for _, o := range ran {
		if deletedAt(o, "hook-succeeded") {
			delete(m.objects, m.idOf(r, o))
		}
	}
}

func (m *model) runHook(r *render.Release, o render.Object) {
	id := m.idOf(r, o)
	m.checkHookName(r, o, m.objects[id])
	if m.objects[id] == nil || !o.IsNamespace() {
		m.objects[id] = &stored{Object: o.Object, by: r}
	}
	m.define(o.Object, r)
	m.judge(r, o)
	if o.Kind() == "Job" || o.Kind() == "Pod" || deletedAt(o, "hook-succeeded") {
		m.checkPods(r, o)
	} else { // Helm does not wait for it, and its controller keeps trying
		m.later = append(m.later, func() { m.checkPods(r, o) })
	}
}

// checkHookName reports what goes wrong when Helm creates and deletes a hook by its name. old has that name.
func (m *model) checkHookName(r *render.Release, o render.Object, old *stored) {
	replaces := deletedAt(o, "before-hook-creation")
	switch {
	case o.Name() == "":
		e := m.about(admit.InvalidObject, r, o, yml.Keys("metadata", "generateName"), "Helm applies and deletes a hook by its name, and it has none").
			WithHint("give it a name; Helm replaces the hook on each run")
		if !replaces && !deletedAt(o, "hook-succeeded") {
			m.under(4, e)
		}
	case o.IsNamespace():
		m.about(HookNamespace, r, o, namePath(), "the Namespace is a hook, so Helm deletes it, with every release in it, before it runs the hook").
			WithHint("switch it off in the chart's values, and declare the Namespace in a pre-manifest")
	case old == nil || o.IsCRD():
	case !replaces:
		m.under(3, m.about(DuplicateObject, r, o, namePath(), "it is already there when the hook runs")).
			WithHint("add before-hook-creation to its %s, or give it another name", kube.HookDeleteAnnotation)
	case old.by != r && old.Annotation(kube.HookAnnotation) == "":
		m.about(DuplicateObject, r, o, namePath(), "the hook replaces an object that is not this release's").
			WithHint("keep it in one place").Severity = diag.Warning
	}
}

// previewHooks judges the hooks of upgrades and removals, which will fail just as surely, only later.
func (m *model) previewHooks(r *render.Release, hooks []render.Object) {
	for _, o := range hooks {
		isTest := slices.ContainsFunc(o.Hooks(), func(event string) bool { return strings.HasPrefix(event, "test") })
		if !isTest && !runsAt(o, "pre-install") && !runsAt(o, "post-install") && m.knowsKind(r, o) {
			m.judge(r, o)
			m.checkPodSecurity(r, o)
		}
	}
}
