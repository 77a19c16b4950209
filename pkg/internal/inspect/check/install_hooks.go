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

// Helm's hook events and deletion policies.
const (
	preInstall  = "pre-install"
	postInstall = "post-install"
	preUpgrade  = "pre-upgrade"
	postUpgrade = "post-upgrade"

	beforeHookCreation = "before-hook-creation"
	hookSucceeded      = "hook-succeeded"
)

func isHook(o render.Object) bool { return len(o.Hooks()) > 0 }

func runsAt(o render.Object, events ...string) bool {
	return slices.ContainsFunc(o.Hooks(), func(event string) bool { return slices.Contains(events, event) })
}

// hookEvents returns the events whose hooks run before and after a release's objects are sent.
func (c *cluster) hookEvents(r *render.Release) (pre, post []string) {
	old := c.past.of(r)
	if old != nil && old.isSkipped {
		return nil, nil
	}
	return hookEventsOf(c.Installer, old != nil)
}

func hookEventsOf(installer Installer, isUpgrade bool) (pre, post []string) {
	switch {
	case installer == ByArgoCD: // it knows only syncs
		return []string{preInstall, preUpgrade}, []string{postInstall, postUpgrade}
	case isUpgrade:
		return []string{preUpgrade}, []string{postUpgrade}
	}
	return []string{preInstall}, []string{postInstall}
}

func (c *cluster) runsNow(r *render.Release, o render.Object) bool {
	return runsAt(o, slices.Concat(c.hookEvents(r))...)
}

// isTestHook also counts Helm's older event, test-success.
func isTestHook(o render.Object) bool {
	return slices.ContainsFunc(o.Hooks(), func(event string) bool { return strings.HasPrefix(event, "test") })
}

func hasDeletePolicy(o render.Object, policy string) bool {
	policies := cmp.Or(o.Annotation(kube.HookDeleteAnnotation), beforeHookCreation)
	return strings.Contains(strings.ToLower(policies), policy)
}

func (c *cluster) reportSkippedHook(r *render.Release, o render.Object) {
	events := o.Node.Get("metadata", "annotations", kube.HookAnnotation)
	text := "Helm leaves it out, as it does not know the hook " + events.String()
	newWarning(&c.findings, admit.InvalidObject, r, subjectOf(o), r.At(), text).
		WithNote(o.Node.At("metadata", "annotations", kube.HookAnnotation), renderedNote).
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
		return cmp.Or(
			cmp.Compare(a.HookWeight(), b.HookWeight()),
			cmp.Compare(a.Name(), b.Name()),
			cmp.Compare(slices.Index(byKind, a.Object), slices.Index(byKind, b.Object)),
		)
	})
}

// runHooks runs the hooks of some events, and then deletes those that ask for it.
func (c *cluster) runHooks(r *render.Release, hooks []render.Object, events []string) {
	var ran []render.Object
	for _, o := range hooks {
		if runsAt(o, events...) && c.checkKind(r, o) {
			c.runHook(r, o)
			ran = append(ran, o)
		}
	}
	for _, o := range ran {
		if hasDeletePolicy(o, hookSucceeded) && !o.IsCRD() {
			delete(c.objects, c.idOf(r, o))
		}
	}
}

func (c *cluster) runHook(r *render.Release, o render.Object) {
	id := c.idOf(r, o)
	existing := c.objects[id]
	isHome := func(other *render.Release) bool { return o.IsNamespace() && other.Namespace == o.Name() }
	if existing.isOld() && !slices.ContainsFunc(c.releases, isHome) {
		c.meetOldObject(r, o, existing)
	} else {
		c.checkHookName(r, o, existing)
	}
	if c.objects[id] == nil || !o.IsNamespace() {
		c.put(id, &storedObject{Object: o.Object, createdBy: r})
	}
	c.registerKinds(o.Object, r)
	c.checkAdmission(r, o)

	helmWaits := o.Kind() == "Job" || o.Kind() == "Pod"
	if helmWaits || hasDeletePolicy(o, hookSucceeded) {
		c.checkPods(r, o)
	} else {
		c.checkPodsLater(r, o)
	}
}

// checkHookName reports what goes wrong when Helm creates and deletes a hook by its name. existing
// is the object that has the name already, or nil.
func (c *cluster) checkHookName(r *render.Release, o render.Object, existing *storedObject) {
	if o.Name() == "" {
		c.reportUnnamedHook(r, o)
		return
	}
	if o.IsNamespace() {
		c.objectError(HookNamespace, r, o, namePath(),
			"the Namespace is a hook, so Helm deletes it, with every release in it, before it runs the hook").
			WithHint("switch it off in the chart's values, and declare the Namespace in a pre-manifest")
		return
	}
	if existing == nil || o.IsCRD() {
		return
	}
	if !hasDeletePolicy(o, beforeHookCreation) {
		e := c.objectError(DuplicateObject, r, o, namePath(), "it is already there when the hook runs")
		e.WithHint("add before-hook-creation to its %s, or give it another name", kube.HookDeleteAnnotation)
		c.onlyUnderHelm(3, e)
		return
	}
	if existing.createdBy != r && !existing.isHook() {
		e := c.objectError(DuplicateObject, r, o, namePath(), "the hook replaces an object that is not this release's")
		e.WithHint("keep it in one place")
		e.Severity = diag.Warning
	}
}

// checkHooksUnderFlux warns of a hook that shares its name. helm-controller 1.6 and later send hooks through
// Kustomize with the other objects. The field that stops this is set only with patches, since older ones refuse it.
func (c *cluster) checkHooksUnderFlux(r *render.Release, objects releaseObjects) {
	if c.Installer != ByFlux || len(r.Patches()) > 0 {
		return
	}
	seen := map[kube.ID]bool{}
	for _, o := range objects.manifest {
		seen[o.ID()] = true
	}
	for _, o := range objects.hooks {
		if seen[o.ID()] {
			const text = "the hook has the name of another object, which helm-controller 1.6 and later refuse"
			e := c.objectError(DuplicateObject, r, o, namePath(), text)
			e.WithHint("patch `postRenderStrategy: nohooks` into its HelmRelease from your Kustomization")
			e.Severity = diag.Warning
		}
		seen[o.ID()] = true
	}
}

func (c *cluster) reportUnnamedHook(r *render.Release, o render.Object) {
	e := c.objectError(admit.InvalidObject, r, o, yml.Keys("metadata", "generateName"),
		"Helm applies and deletes a hook by its name, and it has none")
	e.WithHint("give it a name; Helm replaces the hook on each run")
	isDeleted := hasDeletePolicy(o, beforeHookCreation) || hasDeletePolicy(o, hookSucceeded)
	if !isDeleted {
		c.onlyUnderHelm(4, e)
	}
}

// checkLaterHooks looks at the hooks of upgrades and removals, which will fail just as surely, only later.
func (c *cluster) checkLaterHooks(r *render.Release, hooks []render.Object) {
	for _, o := range hooks {
		c.checkHookVolume(r, o)
		isPast := c.past.of(r) != nil && runsAt(o, preInstall, postInstall)
		if isTestHook(o) || c.runsNow(r, o) || isPast {
			continue
		}
		if c.checkKind(r, o) {
			c.checkAdmission(r, o)
			c.checkPodSecurity(r, o)
		}
	}
}

// checkHookVolume warns of a volume that each upgrade replaces. One that goes once the hooks have
// succeeded is scratch space.
func (c *cluster) checkHookVolume(r *render.Release, o render.Object) {
	isVolume := o.Kind() == "PersistentVolumeClaim" || o.Kind() == "PersistentVolume"
	runsAtUpgrade := runsAt(o, preUpgrade, postUpgrade)
	isReplaced := hasDeletePolicy(o, beforeHookCreation) && !hasDeletePolicy(o, hookSucceeded)
	if !isVolume || !runsAtUpgrade || !isReplaced || c.past.lost[c.idOf(r, o)] {
		return
	}
	e := c.objectError(HookVolume, r, o, namePath(), "it is a hook, so every upgrade deletes it with its data")
	e.WithHint("remove its %s annotation; a resource policy does not protect a hook", kube.HookAnnotation)
	e.Severity = diag.Warning
}
