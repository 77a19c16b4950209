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
)

func namePath() yml.Path { return yml.Keys("metadata", "name") }

// declare applies a Namespace of namespaces.yaml, server-side.
func (m *model) declare(r *render.Release, namespace kube.Object) {
	o := render.Object{Object: namespace}
	for _, f := range admit.Builtin(namespace) {
		m.about(f.Code, r, o, f.Path, "%s", f.Message).Hint = f.Hint // kubectl is strict under either Helm
	}
	id := namespaceID(o.Name())
	old := m.objects[id]
	if old == nil {
		m.objects[id] = &stored{Object: namespace, by: r, owner: claimedBy(namespace)}
		return
	}
	for _, field := range []string{"labels", "annotations"} {
		for _, f := range o.Node.Get("metadata", field).Entries() {
			other := old.Node.Get("metadata", field, f.Key)
			if other != nil && other.Str() != f.Value.Str() && (old.by != nil || old.Annotation("bundle.aicr/made-by") != m.bundle) {
				m.about(NamespaceConflict, r, o, yml.Keys("metadata", field, f.Key), "the namespace already has %s=%s, which is someone else's to change", f.Key, other.Str()).
					WithNote(other.Pos, "set here").WithHint("make the two agree; deploy.sh --adopt overrides it")
			}
		}
	}
	old.Object = kube.Object{Node: yml.Merge(old.Node, o.Node)}
	old.owner = claimedBy(old.Object)
}

// createCRD installs an object of a crds/ folder, which no release owns.
func (m *model) createCRD(r *render.Release, o render.Object) {
	if !m.knowsKind(r, o) {
		return
	}
	id := m.idOf(r, o)
	if old := m.objects[id]; old == nil {
		m.objects[id] = &stored{Object: o.Object, by: r, fromCRDs: true}
	} else if m.Helm != 4 && !r.OwnsCRDs && old.Node.Get("spec") != nil {
		m.adoptKinds(r, old)
		m.forked = m.forked || !yml.Equal(old.Node.Get("spec"), o.Node.Get("spec"))
		return // Helm 3 skips a CRD that exists
	}
	m.judge(r, o)
	m.define(o.Object, r)
}

// adoptKinds notes that r would have brought the kinds itself, so it depends on nobody for them.
func (m *model) adoptKinds(r *render.Release, crd *stored) {
	for _, api := range crd.Defines() {
		if info := m.kinds[kindID{api.APIVersion, api.Kind}]; info != nil {
			info.alsoBy = append(info.alsoBy, r.Name)
		}
	}
}

// knowsKind reports whether the API server serves the object's kind by now.
func (m *model) knowsKind(r *render.Release, o render.Object) bool {
	info := m.kindOf(o)
	switch {
	case info == nil:
		m.reportKind(r, o)
		m.define(o.Object, r)
	case info.by == r && !r.Wait && runsAt(o, "post-install") && slices.ContainsFunc(r.Objects, func(crd render.Object) bool { return !crd.FromCRDs && defines(crd, o) }):
		m.about(MissingCRD, r, o, yml.Keys("kind"), "the hook races with its CRD, which the same release has only just created").
			WithHint("let the release wait, with `install: {wait: true}` in the registry")
	case !slices.ContainsFunc(info.alsoBy, func(name string) bool { return m.ancestors[r.Name][name] }):
		m.checkOrder(r, o, info.by, "the CRD of "+o.Kind())
	}
	return info != nil
}

func defines(crd, o render.Object) bool {
	return slices.ContainsFunc(crd.Defines(), func(api kube.API) bool { return api.APIVersion == o.APIVersion() && api.Kind == o.Kind() })
}

// reportKind says why a kind is not served, as exactly as can be known.
func (m *model) reportKind(r *render.Release, o render.Object) {
	var served []string
	for id := range m.kinds {
		if id.kind == o.Kind() {
			served = append(served, id.apiVersion)
		}
	}
	slices.Sort(served)
	hint := "if the cluster serves it, describe that with --existing or --api-versions"
	if served != nil {
		hint = o.Kind() + " is served as " + strings.Join(served, ", ")
	}
	for _, other := range m.releases {
		if slices.ContainsFunc(other.Objects, func(crd render.Object) bool { return defines(crd, o) && !crd.IsSkipped() }) {
			m.reportLateCRD(r, o, other)
			return
		}
	}
	builtinGroup := false
	reason := fmt.Sprintf("Kubernetes 1.%d does not serve %s %s", m.Minor, o.APIVersion(), o.Kind())
	for _, api := range kube.BuiltinAPIs() {
		builtinGroup = builtinGroup || kube.Group(api.APIVersion) == kube.Group(o.APIVersion())
		if api.APIVersion == o.APIVersion() && api.Kind == o.Kind() && api.Since > m.Minor {
			reason += fmt.Sprintf("; it comes with 1.%d", api.Since)
		} else if api.APIVersion == o.APIVersion() && api.Kind == o.Kind() {
			reason += fmt.Sprintf("; it was removed in 1.%d", api.Until)
		}
	}
	if builtinGroup {
		m.about(UnservedAPI, r, o, yml.Keys("apiVersion"), "%s", reason).Hint = hint
	} else {
		m.unlessBlind(m.about(MissingCRD, r, o, yml.Keys("kind"), "no CRD defines %s %s", o.APIVersion(), o.Kind())).Hint = hint
	}
}

func (m *model) reportLateCRD(r *render.Release, o render.Object, definer *render.Release) {
	if definer == r {
		m.about(MissingCRD, r, o, yml.Keys("kind"), "its CRD is in the same release, and Helm looks up every kind before it creates any").
			WithHint("install the CRD first: from preManifestFiles, a chart's crds/ or a component of its own")
		return
	}
	e := m.about(MissingCRD, r, o, yml.Keys("kind"), "its CRD comes later, with %s", definer.Name).
		WithHint("add %s to the dependencyRefs of %s", definer.Component, r.Component)
	if definer.Component == r.Component {
		e.WithHint("move the resource to manifestFiles, or the CRD to preManifestFiles")
	}
}

// checkOrder warns, once, that r uses what an earlier release made without depending on it.
func (m *model) checkOrder(r *render.Release, o render.Object, maker *render.Release, what string) {
	if maker == nil || m.ancestors[r.Name][maker.Name] {
		return
	}
	m.ancestors[r.Name][maker.Name] = true
	newFinding(&m.findings, diag.Warning, LuckyOrder, r, subjectOf(o), r.At("dependencyRefs"),
		fmt.Sprintf("it needs %s from %s, which comes first only by luck of the alphabet", what, maker.Name)).
		WithHint("add %s to the dependencyRefs of %s", maker.Component, r.Component)
}

// checkOwners reports each object that is already there and is not the release's own.
func (m *model) checkOwners(r *render.Release, manifest []render.Object) {
	seen := map[objectID]render.Object{}
	for _, o := range manifest {
		id := m.idOf(r, o)
		old := m.objects[id]
		first, twice := seen[id]
		seen[id] = o
		switch {
		case twice:
			m.under(3, m.about(DuplicateObject, r, o, namePath(), "the release holds it twice")).
				WithNote(first.Node.Pos, "the first is here").WithHint("remove one of the two")
		case old == nil && id == namespaceID(r.Namespace):
			m.under(3, m.about(ChartNamespace, r, o, namePath(), "the chart renders its own release namespace, which Helm has just had to create")).
				WithHint("switch it off in the chart's values, or bundle with --vendor-charts, which prepares it")
		case old == nil && id.kind == "ServiceAccount" && id.name == "default" && m.objects[namespaceID(id.namespace)] != nil:
			m.about(DuplicateObject, r, o, namePath(), "Kubernetes makes this in every namespace").WithHint("give it another name")
		case old != nil && old.owner != ownerOf(r):
			m.reportTaken(r, o, old)
		}
	}
}

func (m *model) reportTaken(r *render.Release, o render.Object, old *stored) {
	code := DuplicateObject
	hint := "keep it in one place"
	if o.IsNamespace() {
		code = ChartNamespace
		hint = "switch it off in the chart's values, or bundle with --vendor-charts, which prepares it"
	}
	reason := "it is already in the cluster, and not this release's"
	if old.by != nil && old.fromCRDs {
		reason = "it is also in the crds/ of " + old.by.Name + ", and Helm will not take it over"
	} else if old.by != nil {
		reason = old.by.Name + " has already made it, and Helm will not take it over"
	}
	e := m.about(code, r, o, namePath(), "%s", reason).WithHint("%s", hint)
	if at := old.Node.At("metadata", "name"); at.Source != nil {
		e.WithNote(at, "the other is here")
	}
}

// create installs a release's ordinary objects. Helm's order by kind puts what Pods need before them.
func (m *model) create(r *render.Release, manifest []render.Object) {
	for _, o := range manifest {
		id := m.idOf(r, o)
		if old := m.objects[id]; old != nil && o.IsNamespace() {
			old.Object = kube.Object{Node: yml.Merge(old.Node, o.Node)}
			old.owner = ownerOf(r)
		} else {
			if old != nil && old.by == r && old.Annotation(kube.HookAnnotation) != "" {
				m.under(3, m.about(DuplicateObject, r, o, namePath(), "a pre-install hook of the release has just made it")).
					WithNote(old.Node.Pos, "the hook is here").WithHint("give the hook another name")
			}
			m.objects[id] = &stored{Object: o.Object, by: r, owner: ownerOf(r)}
		}
		m.define(o.Object, r)
	}
	for _, o := range manifest {
		m.judge(r, o)
		m.checkNodePorts(r, o)
		if o.Kind() == "Pod" || r.Wait && o.Kind() != "Job" && o.Kind() != "CronJob" {
			m.checkPods(r, o)
		} else { // its controller keeps trying
			m.later = append(m.later, func() { m.checkPods(r, o) })
		}
	}
}

// checkNodePorts gives a Service the node ports that it asks for, which the whole cluster shares.
func (m *model) checkNodePorts(r *render.Release, o render.Object) {
	id := m.idOf(r, o)
	for i, port := range nodePortsOf(o.Object) {
		if holder, taken := m.nodePorts[port]; taken && holder != id {
			path := append(yml.Keys("spec", "ports"), yml.Index(i), yml.Key("nodePort"))
			m.about(admit.InvalidObject, r, o, path, "node port %s is taken by Service %s/%s", port, holder.namespace, holder.name).
				WithHint("choose another, or leave it out to get a free one")
		} else if port != "" && port != "0" {
			m.nodePorts[port] = id
		}
	}
}

// nodePortsOf returns the nodePort, or "", of each port of a Service.
func nodePortsOf(o kube.Object) (ports []string) {
	if o.Kind() == "Service" && o.APIVersion() == "v1" {
		for _, port := range o.Node.Get("spec", "ports").List() {
			ports = append(ports, port.Get("nodePort").Str())
		}
	}
	return ports
}

// judge reports what the API server would say of one object.
func (m *model) judge(r *render.Release, o render.Object) {
	if name := m.idOf(r, o).namespace; name != "" && name != r.Namespace {
		if namespace := m.objects[namespaceID(name)]; namespace == nil {
			m.unlessBlind(m.about(MissingNamespace, r, o, yml.Keys("metadata", "namespace"), "namespace %s does not exist yet", name)).
				WithHint("depend on the component that makes it, or describe the cluster with --existing")
		} else {
			m.checkOrder(r, o, namespace.by, "namespace "+name)
		}
	}
	if !m.kindOf(o).namespaced { // Helm drops it
		o.Node = o.Node.Delete(yml.Keys("metadata", "namespace"))
	}
	if definition := m.kindOf(o).definition; definition != nil {
		m.report(r, o, definition.Judge(o.Object))
	} else {
		m.report(r, o, admit.Builtin(o.Object))
	}
}
