package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// Object is one object that differs.
type Object struct {
	Kind      string   `json:"kind"`
	Name      string   `json:"name"`
	Namespace string   `json:"namespace,omitempty"`
	Change    string   `json:"change"`
	Fields    []Change `json:"fields,omitempty"`
}

// objectsOf returns the objects of a release, which may be nil. Those in the release's own namespace
// are given none, so that a move to another namespace changes just the release.
func objectsOf(r *render.Release) map[kube.ID]render.Object {
	objects := map[kube.ID]render.Object{}
	if r == nil {
		return objects
	}
	add := func(o render.Object) {
		o.Node = cmp.Or(o.Encrypted, o.Node)
		id := o.ID()
		if id.Namespace == r.Namespace {
			id.Namespace = ""
			o.Node = o.Node.Delete(yml.Keys("metadata", "namespace"))
		}
		objects[id] = o
	}
	for _, o := range r.Namespaces {
		add(render.Object{Object: o})
	}
	for _, o := range r.Objects {
		add(o)
	}
	return objects
}

// objectPair is one object in both bundles. A side has no Node if its release lacks the object.
type objectPair struct {
	id            kube.ID
	before, after render.Object
}

func (o objectPair) inBoth() bool { return o.before.Node != nil && o.after.Node != nil }

// differingObjects returns the objects whose differences count, sorted.
func (p releasePair) differingObjects(before, after map[kube.ID]render.Object) []objectPair {
	all := maps.Clone(before)
	maps.Copy(all, after)

	var differing []objectPair
	for _, id := range slices.SortedFunc(maps.Keys(all), kube.ID.Compare) {
		o := objectPair{id: id, before: before[id], after: after[id]}
		fromChart := all[id].File != ""
		if fromChart && !p.comparesChartObject(o) {
			continue
		}
		if !yml.Equal(o.before.Node, o.after.Node) {
			differing = append(differing, o)
		}
	}
	return differing
}

// comparesChartObject reports whether a difference in an object of the chart means anything. With the
// same input, it does only if the object comes or goes with the APIs that earlier releases bring.
func (p releasePair) comparesChartObject(o objectPair) bool {
	if p.renderError() != nil {
		return false
	}
	if !p.sameInput {
		return true
	}
	sameAPIs := slices.Equal(p.before.Request.APIVersions, p.after.Request.APIVersions)
	return !sameAPIs && !o.inBoth()
}

// compareObjects adds to out the objects that differ.
func (c comparison) compareObjects(out *Release, p releasePair, releaseSecrets func() secrets) {
	before := renderingsOf(p.before)
	after := renderingsOf(p.after)
	if replacesAnObject(before, after) {
		before = before.withStableNames(releaseSecrets())
		after = after.withStableNames(releaseSecrets())
	}
	for _, o := range p.differingObjects(before.first, after.first) {
		object := Object{Kind: o.id.Kind, Name: o.id.Name, Namespace: o.id.Namespace}
		switch {
		case o.before.Node == nil:
			object.Change = Added
		case o.after.Node == nil:
			object.Change = Removed
		default:
			fields := c.withoutSpellings(o, changes(nil, o.before.Node, o.after.Node))
			if len(fields) == 0 {
				continue
			}
			after.markRandom(o.id, fields)
			object.Change = Changed
			object.Fields = releaseSecrets().maskFields(o.before.Object, o.after.Object, withoutStandIns(fields))
			hideChance(o.id, object.Fields, before, after)
		}
		out.Objects = append(out.Objects, object)
	}
}
