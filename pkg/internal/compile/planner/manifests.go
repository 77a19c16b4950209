package planner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/template"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// withManifests returns a release with the objects of the files that a field of the component lists.
func (c *component) withManifests(r plan.Release, field string) plan.Release {
	context := template.Context{
		Component:    c.ref.Name,
		Values:       c.values,
		Release:      r.Name,
		Namespace:    r.Namespace,
		ChartName:    cmp.Or(c.ref.Chart, c.ref.Name),
		ChartVersion: cmp.Or(strings.TrimPrefix(c.ref.Version, "v"), "0.1.0"),
	}
	seen := map[string]bool{}
	for _, src := range c.readManifests(field, c.d) {
		if src == nil || seen[src.Name] {
			continue
		}
		seen[src.Name] = true
		if documents := encryptedDocuments(src); documents != nil {
			r = c.withEncrypted(r, src, documents)
			continue
		}
		objects := c.manifestObjects(src, context)
		c.refuseEncryptedObjects(objects)
		r = r.WithManifest(path.Base(src.Name), objects)
	}
	return r
}

func (c *component) manifestObjects(src *diag.Source, context template.Context) []kube.Object {
	context.Vars = c.references.vars.forTemplate(c.files(), src)
	objects, found := c.renderOnce(src, context)
	c.d.Add(found)
	if !found.HasErrors() {
		c.refuseRenderedDynamic(src, context, objects)
	}
	if !strings.Contains(src.Text, referenceStart) {
		return objects
	}
	if !template.IsRaw(src) {
		return c.references.expandObjects(objects, c.d)
	}
	for _, o := range objects {
		warnUnreplaced(o.Node, "a raw manifest", c.d)
	}
	return objects
}

// renderOnce renders a file once for all the bundles of one catalog that give it the same context.
func (c *component) renderOnce(src *diag.Source, context template.Context) ([]kube.Object, diag.List) {
	type rendering struct {
		objects     []kube.Object
		diagnostics diag.List
	}
	key := "manifest " + src.Name
	if template.IsTemplate(src) {
		names := []string{
			context.Component, context.Release, context.Namespace, context.ChartName, context.ChartVersion,
		}
		key = fmt.Sprintf("%s %q %x", key, names, sha256.Sum256(yml.Marshal(context.Values, context.Vars)))
	}
	result := catalog.Remember(c.files(), key, func() rendering {
		var d diag.List
		objects := template.Render(src, context, &d)
		return rendering{objects: objects, diagnostics: d}
	})
	return result.objects, result.diagnostics
}

// manifestFiles returns the component's manifests, with nil for one that cannot be read.
func (c *component) manifestFiles() []*diag.Source {
	var ignored diag.List // withManifests reports them
	return slices.Concat(c.readManifests("preManifestFiles", &ignored), c.readManifests("manifestFiles", &ignored))
}

// readManifests returns the files that a field lists, with those in its folders.
func (c *component) readManifests(field string, d *diag.List) []*diag.Source {
	var sources []*diag.Source
	for _, listed := range c.ref.Node.Get(field).List() {
		for _, name := range c.files().Manifests(listed.Text, listed.Pos, d) {
			sources = append(sources, c.files().Text(name, listed.Pos, d))
		}
	}
	return sources
}
