package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Annotations of rendered objects.
const (
	// HookAnnotation replaces Helm's, which other tools would act on once more.
	HookAnnotation = "bundle.aicr/hook"
	// ImpliedAnnotation marks a Namespace that nobody declared. It is created if absent, and never changed.
	ImpliedAnnotation = "bundle.aicr/implied"
)

// The codes under which a component can waive Flatten's warnings.
const (
	LookupCode      = "lookup"
	PlainSecretCode = "plain-secret"
)

// Flatten gives each release of a plan its Rendered steps. inline says which releases go into a
// machine config, apart from the others.
func Flatten(p *plan.Plan, cluster Cluster, inline func(*plan.Release) bool, d *diag.List) {
	releases := renderAll(p, cluster, true)
	f := flattener{plan: p, scopes: kube.NewScopes(), implied: map[impliedNamespace]bool{}, d: d}
	for _, r := range releases {
		for _, o := range r.Objects {
			f.scopes.Learn(o.Defines())
		}
	}
	for _, r := range releases {
		r.Rendered = &plan.Rendered{SyncMode: cmp.Or(r.Ref.SyncMode, r.Entry.SyncMode, spec.SyncFull), Inlined: inline(r.Release)}
		if r.Report(d) == nil {
			f.flatten(r)
			f.vetHooks(r)
			f.vet(r)
		}
	}
}

// HooksOf returns what a release's component says of its install hooks: keep, drop or nothing.
func HooksOf(r *plan.Release) string { return cmp.Or(r.Ref.Hooks, r.Entry.Hooks) }

type impliedNamespace struct {
	name    string
	inlined bool
}

type flattener struct {
	plan    *plan.Plan
	scopes  kube.Scopes
	implied map[impliedNamespace]bool
	d       *diag.List
}

func (f *flattener) flatten(r *Release) {
	namespaces := slices.Clone(r.Namespaces)
	var crds, objects []kube.Object
	before := map[int][]kube.Object{}
	after := map[int][]kube.Object{}
	for _, o := range r.Objects {
		weight := o.HookWeight()
		switch {
		case r.drops(o):
		case o.IsNamespace():
			namespaces = append(namespaces, o.Object)
		case o.IsCRD():
			crds = append(crds, o.Object)
		case runsBefore(o):
			before[weight] = append(before[weight], o.Object)
		case runsAround(o, "post-"):
			after[weight] = append(after[weight], o.Object)
		default:
			objects = append(objects, o.Object)
		}
	}
	namespaces, names := plan.MergeNamespaces(namespaces)
	key := impliedNamespace{r.Namespace, r.Rendered.Inlined}
	if r.CreateNamespace && !slices.Contains(names, r.Namespace) && !f.implied[key] && !slices.Contains(kube.BuiltinNamespaces(), r.Namespace) {
		namespaces = append(namespaces, kube.New("v1", "Namespace", r.Namespace, r.At("namespace")).WithAnnotation(ImpliedAnnotation, "true"))
	}
	f.implied[key] = true
	f.add(r, plan.NamespaceStep, "namespaces", namespaces)
	f.add(r, plan.CRDStep, "crds", crds)
	for _, weight := range slices.Sorted(maps.Keys(before)) {
		f.add(r, plan.HookStep, "pre-hooks", before[weight])
	}
	f.add(r, plan.ObjectStep, "objects", objects)
	for _, weight := range slices.Sorted(maps.Keys(after)) {
		f.add(r, plan.HookStep, "post-hooks", after[weight])
	}
}

func runsAround(o Object, when string) bool {
	return slices.Contains(o.Hooks(), when+"install") || slices.Contains(o.Hooks(), when+"upgrade")
}

// runsBefore places a hook that asks for both sides where a first install has it: a migration that
// is post-install and pre-upgrade would otherwise wait for a database that comes after it.
func runsBefore(o Object) bool {
	return slices.Contains(o.Hooks(), "pre-install") || slices.Contains(o.Hooks(), "pre-upgrade") && !slices.Contains(o.Hooks(), "post-install")
}

func (r *Release) drops(o Object) bool {
	return o.IsSkipped() || len(o.Hooks()) > 0 && (!runsAround(o, "pre-") && !runsAround(o, "post-") || HooksOf(r.Release) == "drop")
}

// fixedName stands in for a generateName, which cannot be applied.
func fixedName(o kube.Object) string {
	return cmp.Or(o.Name(), strings.TrimRight(o.Node.Get("metadata", "generateName").Str(), "-."))
}

func (f *flattener) add(r *Release, kind plan.StepKind, name string, objects []kube.Object) {
	if len(objects) == 0 {
		return
	}
	kube.SortForInstall(objects)
	for i, o := range objects {
		if o.Name() == "" {
			o.Node = o.Node.Delete(yml.Keys("metadata", "generateName")).Set(yml.Keys("metadata", "name"), yml.Text(fixedName(o), o.Node.Pos))
		}
		if events := o.Hooks(); len(events) > 0 {
			for _, key := range []string{kube.HookAnnotation, kube.HookWeightAnnotation, kube.HookDeleteAnnotation} {
				o.Node = o.Node.Delete(yml.Keys("metadata", "annotations", key))
			}
			o = o.WithAnnotation(HookAnnotation, strings.Join(events, ","))
		}
		objects[i] = f.scopes.Place(o, r.Namespace).WithLabel(kube.OwnerLabel, f.plan.Name)
	}
	file := fmt.Sprintf("%02d-%s.yaml", len(r.Rendered.Steps)+1, name)
	r.Rendered.Steps = append(r.Rendered.Steps, plan.Step{File: file, Kind: kind, Objects: objects})
}

// vetHooks lists the hooks that are left out, and reports those that Helm would run twice.
func (f *flattener) vetHooks(r *Release) {
	runs := map[[3]string]bool{}
	for _, o := range r.Objects {
		name := fixedName(o.Object)
		events := strings.Join(o.Hooks(), ",")
		id := [3]string{o.Kind(), cmp.Or(o.Namespace(), r.Namespace), name}
		switch {
		case r.drops(o):
			// A random name would change the list with every build.
			if !slices.ContainsFunc(r.again, func(other Object) bool { return fixedName(other.Object) == name }) {
				name = "* in " + o.File
			}
			r.Rendered.DroppedHooks = append(r.Rendered.DroppedHooks, fmt.Sprintf("%s/%s (%s)", o.Kind(), name, events))
			continue
		case events == "" || o.Kind() != "Job" && o.Kind() != "Pod":
			continue
		case runs[id]:
			f.d.Errorf(r.At(), "%s has two hooks that would both be %s %s", r.Name, o.Kind(), name).WithHint("rename one, or give the component `hooks: drop`")
		case runsAround(o, "pre-") && runsAround(o, "post-"):
			side := "after"
			if runsBefore(o) {
				side = "before"
			}
			f.d.Warnf(r.At(), "%s %s is a hook for %s, but runs only %s %s", o.Kind(), name, events, side, r.Name).WithHint("check that once is enough")
		}
		runs[id] = true
	}
}

// isFilled tells a Secret's key from a placeholder, which a controller fills in.
func isFilled(f yml.Field) bool { return f.Value.Str() != "" }

// vet reports what is lost or exposed when a chart is rendered ahead of time.
func (f *flattener) vet(r *Release) {
	if !r.ClusterValues.IsEmpty() {
		f.d.Errorf(diag.At("--dynamic"), "%s is rendered now, so its values cannot be left to the cluster", r.Name).WithHint("give them with --set")
	}
	for i, o := range r.Objects {
		switch {
		case r.drops(o):
		case i >= len(r.again) || !yml.Equal(o.Node, r.again[i].Node):
			f.d.Errorf(r.At(), "%s %s of %s differs between two renders, so it would change with every build", o.Kind(), o.Name(), r.Name).
				WithHint("%s generates a password, key or time: give it a fixed value, or name an existing Secret", o.File)
		case o.Kind() == "Secret" && slices.ContainsFunc(slices.Concat(o.Node.Get("data").Entries(), o.Node.Get("stringData").Entries()), isFilled):
			e := f.d.Warnf(r.At(), "Secret %s of %s is written into the bundle as plain text", o.Name(), r.Name).
				WithHint("keep the bundle out of Git, or have the chart use an existing Secret; if it holds no secret, waive %s", PlainSecretCode)
			r.Waive(e, PlainSecretCode, "Secret/"+o.Name())
		}
	}
	if r.Output != nil && len(r.Output.Lookups) > 0 {
		e := f.d.Warnf(r.At(), "the chart of %s calls lookup for %s, which finds nothing offline", r.Name, strings.Join(r.Output.Lookups, ", ")).
			WithHint("check that the output suits a cluster that has them, and then waive %s", LookupCode)
		r.Waive(e, LookupCode, "")
	}
	if dropped := r.Rendered.DroppedHooks; len(dropped) > 0 {
		f.d.Infof(r.At(), "hooks of %s that are left out: %s", r.Name, strings.Join(dropped, ", "))
	}
}
