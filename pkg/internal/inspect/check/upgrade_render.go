package check

import (
	"bytes"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// renderAtItsTurn returns a release as its chart renders in the cluster as that is by now: as an upgrade, with the
// APIs that are served, and with objects for lookup to find.
func (c *cluster) renderAtItsTurn(index int) *render.Release {
	r := c.releases[index]
	if len(c.past.releases) == 0 || r.Loaded == nil {
		return r
	}
	next, misses := c.renderAgain(r)
	if next.Err != nil && r.Err == nil && c.mayHaveMore(r, misses) {
		e := c.releaseError(Unchecked, r, r.At(),
			"its upgrade is checked as an install, because its chart fails without %s", misses[len(misses)-1])
		e.WithHint("if the cluster has that object, describe it with --existing").Severity = diag.Warning
		return r
	}
	if size, isMeasured := c.sizes[r]; isMeasured {
		c.sizes[next] = size
	}
	c.releases[index] = next
	return next
}

// renderAgain also returns the objects that the chart has looked up in vain.
func (c *cluster) renderAgain(r *render.Release) (next *render.Release, misses []kube.ID) {
	old := c.past.of(r)
	if old != nil && old.isSkipped && old.Err == nil {
		next = new(*r)
		next.Objects = old.Objects // with what they had by chance
		return next, nil
	}
	request := r.Request
	request.APIVersions = c.discovery(r)
	if c.Installer.RunsHelm() && (old == nil || old.Err == nil) {
		request.IsUpgrade = old != nil
		request.Lookup = func(apiVersion, kind, namespace, name string) *yml.Node {
			id := kube.ID{Group: kube.Group(apiVersion), Kind: kind, Namespace: namespace, Name: name}
			found := c.lookup(apiVersion, id)
			if found == nil {
				misses = append(misses, id)
			}
			return found
		}
	}
	looksUp := request.Lookup != nil && (r.Output == nil || len(r.Output.Lookups) > 0)
	// A cache gives equal releases one rendering, where Helm would leave each to chance.
	isShared := old != nil && old.Output == r.Output && old.Output != nil
	if looksUp || isShared || request.IsUpgrade && asksIfUpgrade(r) || asksForAny(r, request.APIVersions) {
		next = r.With(request)
		return next, misses
	}
	return r, nil
}

// mayHaveMore reports whether the real cluster may have what a chart has last looked for. It has no object that the
// release itself is about to make.
func (c *cluster) mayHaveMore(r *render.Release, misses []kube.ID) bool {
	if len(misses) == 0 {
		return false
	}
	_, isOwn := c.find(r, misses[len(misses)-1])
	return !isOwn
}

// find returns the object of a release that has an identity.
func (c *cluster) find(r *render.Release, id kube.ID) (o render.Object, found bool) {
	for _, o := range r.Objects {
		if o.Name() == id.Name && c.idOf(r, o) == id {
			return o, true
		}
	}
	return render.Object{}, false
}

func asksIfUpgrade(r *render.Release) bool {
	values := r.Request.Values.AppendJSON(nil) // a chart may run them as templates
	return slices.ContainsFunc([]string{"IsUpgrade", "IsInstall", ".Revision"}, func(word string) bool {
		return r.Loaded.Mentions(word) || bytes.Contains(values, []byte(word))
	})
}

// asksForAny reports whether a chart may ask for an API that is served and was not when it was rendered, or the
// reverse.
func asksForAny(r *render.Release, served []string) bool {
	if !r.AsksForAPIs {
		return false
	}
	groups := map[string]bool{}
	for _, api := range slices.Concat(served, r.Request.APIVersions) {
		_, isServed := slices.BinarySearch(served, api)
		_, wasServed := slices.BinarySearch(r.Request.APIVersions, api)
		if isServed != wasServed {
			group, _, _ := strings.Cut(api, "/")
			groups[group] = true
		}
	}
	values := r.Request.Values.AppendJSON(nil)
	return slices.ContainsFunc(slices.Collect(maps.Keys(groups)), func(group string) bool {
		return r.Loaded.Mentions(group+"/") || bytes.Contains(values, []byte(group+"/"))
	})
}

// discovery returns the APIs that a release's chart sees.
func (c *cluster) discovery(r *render.Release) []string {
	apis := slices.Clone(c.NamedAPIs)
	for key := range c.kinds {
		apis = append(apis, kube.API{APIVersion: key.apiVersion, Kind: key.kind})
	}
	for _, o := range r.Objects {
		if o.FromCRDs && !c.skipsCRDs(r) {
			apis = append(apis, o.Defines()...)
		}
	}
	return kube.Discovery(apis)
}

// lookup answers a chart's lookup with one object, with a list if id has no name, or with nil.
func (c *cluster) lookup(apiVersion string, id kube.ID) *yml.Node {
	if kind := c.kinds[kindKey{apiVersion: apiVersion, kind: id.Kind}]; kind != nil && !kind.namespaced {
		id.Namespace = ""
	}
	if id.Name != "" {
		return c.asServed(id)
	}
	var items []*yml.Node
	for _, other := range slices.SortedFunc(maps.Keys(c.objects), kube.ID.Compare) {
		if other.Group == id.Group && other.Kind == id.Kind && (id.Namespace == "" || other.Namespace == id.Namespace) {
			items = append(items, c.asServed(other))
		}
	}
	if len(items) == 0 {
		return nil // as for an install, since the model lacks Nodes and Pods that any cluster has
	}
	return yml.NewMap(diag.Pos{}).With("items", yml.NewList(diag.Pos{}, items...))
}

// asServed returns an object as the API server would, or nil.
func (c *cluster) asServed(id kube.ID) *yml.Node {
	stored := c.objects[id]
	if stored == nil {
		return nil
	}
	if live, isLive := c.past.live[id]; isLive && stored.createdBy == nil {
		return live.Node
	}
	o := c.server().Default(withFoldedData(placed(stored.Object, id)))
	if stored.owner != "" {
		namespace, name := splitOwner(stored.owner)
		o = o.WithLabel(managedByLabel, "Helm").
			WithAnnotation(kube.ReleaseNameAnnotation, name).
			WithAnnotation(kube.ReleaseNamespaceAnnotation, namespace)
	}
	return o.Node
}

// withFoldedData returns a Secret with its stringData among its data, and any other object as it is.
func withFoldedData(o kube.Object) kube.Object {
	if !isSecret(o) {
		return o
	}
	n := o.Node
	for _, entry := range n.Get("stringData").Entries() {
		encoded := base64.StdEncoding.EncodeToString([]byte(entry.Value.Str()))
		n = n.Set(yml.Keys("data", entry.Key), yml.Text(encoded, entry.Pos))
	}
	return kube.Object{Node: n.With("stringData", nil)}
}

// placed returns an object in the namespace of its identity.
func placed(o kube.Object, id kube.ID) kube.Object {
	path := yml.Keys("metadata", "namespace")
	switch id.Namespace {
	case o.Namespace():
		return o
	case "":
		return kube.Object{Node: o.Node.Delete(path)}
	}
	return kube.Object{Node: o.Node.Set(path, yml.Text(id.Namespace, o.Node.Pos))}
}
