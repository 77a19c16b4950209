package plan

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/template"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// CatalogValues returns a component's values files and overrides, merged.
func CatalogValues(files *catalog.Files, ref *spec.Ref, d *diag.List) *yml.Node {
	merged := yml.NewMap(ref.At())
	if ref.ValuesFile != "" {
		pos := ref.At("valuesFile")
		name, found := files.Find(ref.ValuesFile, pos, d)
		if common := "components/" + ref.Name + "/values.yaml"; name != common && files.Has(common) {
			merged = yml.Merge(merged, files.Values(common, pos, d))
		}
		if found {
			merged = yml.Merge(merged, files.Values(name, pos, d))
		}
	}
	return yml.Merge(merged, ref.Overrides)
}

func (c *component) resolveValues() {
	c.values = CatalogValues(c.recipe.Catalog.Files, c.ref, c.d)
	for _, a := range c.flags.set[c.ref.Name] {
		c.set(a)
	}
	c.schedule()
	structured := c.flags.structured[c.ref.Name]
	for i, a := range structured {
		if i+1 < len(structured) && slices.Equal(a.path, structured[i+1].path) {
			c.d.Warnf(a.pos, "this has no effect: another flag sets the same path").WithNote(structured[i+1].pos, "this one wins")
		} else if c.reachable(a) {
			c.values = c.values.Put(a.path, yml.Merge(c.values.Lookup(a.path), a.value))
		}
	}
	c.warnUndoneSets()
	yml.WarnUnspaced(c.values, c.d)
	c.values = c.references.Expand(c.values, c.d)
	c.applyFeatures()
	if c.ref.Source != "" && c.ref.Type == spec.TypeHelm {
		yml.WarnLossy(c.values, c.d)
	}
}

func (c *component) set(a assignment) {
	old := c.values.Lookup(a.path)
	if (old.Is(yml.Map) || old.Is(yml.List)) && a.value.Kind != yml.Null && a.value.Kind != old.Kind {
		c.d.Errorf(a.pos, "%s is %s, and --set would replace it with %s", a.path, old.Kind, a.value.Kind).WithNote(old.Pos, "it is set here").
			WithHint("name one of its entries, or use --set-json '%s:%s=JSON'", a.component, a.path)
	} else if c.reachable(a) {
		c.values = c.values.Set(a.path, a.value)
	}
}

// warnUndoneSets reports each --set that a --set-json or --set-file, which apply later, has replaced.
func (c *component) warnUndoneSets() {
	for _, a := range c.flags.set[c.ref.Name] {
		for _, later := range c.flags.structured[c.ref.Name] {
			if a.path.HasPrefix(later.path) && later.value.Lookup(a.path[len(later.path):]) != nil && !yml.Equal(c.values.Lookup(a.path), a.value) {
				c.d.Warnf(a.pos, "this has no effect: --%s applies later and sets the same value", later.flag).WithNote(later.pos, "this one wins")
			}
		}
	}
}

// reachable reports a path that leads through a scalar or past the end of a list.
func (c *component) reachable(a assignment) bool {
	obstacle, at, found := c.values.Obstacle(a.path)
	switch {
	case !found:
	case a.path[len(at)].Index >= 0 && (obstacle == nil || obstacle.Kind == yml.Null || obstacle.Kind == yml.List):
		c.d.Errorf(a.pos, "cannot reach %s: the catalog's %s has length %d", a.path, at, len(obstacle.List())).
			WithHint("a list replaces the chart's own whole, so give its items in order from [0], or use --set-json")
	default:
		c.d.Errorf(a.pos, "cannot reach %s: %s is %s", a.path, at, obstacle.Kind).WithNote(obstacle.Pos, "it is set here").
			WithHint("to change its shape, use --set-json '%s:%s=JSON'", a.component, at)
	}
	return !found
}

// splitDynamic moves the --dynamic values out of the component's values.
func (c *component) splitDynamic() (static, dynamic *yml.Node) {
	static = c.values
	dynamic = yml.NewMap(diag.Pos{})
	for _, a := range c.flags.dynamic[c.ref.Name] {
		if slices.ContainsFunc(a.path, func(step yml.Step) bool { return step.Index >= 0 }) {
			c.d.Errorf(a.pos, "a list item cannot be dynamic, since Helm replaces lists whole").WithHint("name the list")
		} else if c.reachable(a) && dynamic.Lookup(a.path) == nil {
			value := c.values.Lookup(a.path)
			if value == nil {
				value = yml.Text("", a.pos)
			}
			static = static.Delete(a.path)
			dynamic = dynamic.Put(a.path, value)
		}
	}
	return static, dynamic
}

// refuseRenderedDynamic refuses a --dynamic value that a manifest reads: manifests are rendered
// now, so a later edit would not reach them.
func (c *component) refuseRenderedDynamic(src *diag.Source, context template.Context, rendered []kube.Object) {
	if !template.IsTemplate(src) || c.ref.Source == "" {
		return
	}
	for _, a := range c.flags.dynamic[c.ref.Name] {
		if _, _, blocked := c.values.Obstacle(a.path); blocked {
			continue
		}
		// The list makes a comparison fail, which null and text could both pass through unchanged.
		changed := yml.Text("changed", a.pos)
		for _, probe := range []*yml.Node{{}, changed, yml.NewList(a.pos, changed)} {
			var d diag.List
			context.Values = c.values.Put(a.path, probe)
			probed := template.Render(src, context, &d)
			if d.HasErrors() || !slices.EqualFunc(rendered, probed, func(a, b kube.Object) bool { return yml.Equal(a.Node, b.Node) }) {
				c.d.Errorf(a.pos, "%s is rendered into %s when the bundle is built, so editing it later would not take effect there", a.path, src.Name).
					WithHint("give it its value with --set, and leave out --dynamic")
				break
			}
		}
	}
}

// refuseIdleValues refuses values for a component that has no chart to read them.
func (c *component) refuseIdleValues() {
	for _, a := range c.flags.dynamic[c.ref.Name] {
		c.d.Errorf(a.pos, "%s has no chart: its manifests are rendered when the bundle is built, so --dynamic would have no effect", c.ref.Name).
			WithHint("give the value with --set")
	}
	for _, file := range slices.Concat(c.ref.PreManifestFiles, c.ref.ManifestFiles) {
		if src := c.recipe.Catalog.Files.Text(file, diag.Pos{}, &diag.List{}); src == nil || template.IsTemplate(src) {
			return
		}
	}
	const message, hint = "%s has no chart and no templated manifest, so nothing reads its values", "change its manifests, or patch them"
	for _, a := range slices.Concat(c.flags.set[c.ref.Name], c.flags.structured[c.ref.Name]) {
		c.d.Errorf(a.pos, message, c.ref.Name).WithHint(hint)
	}
	if idle := CatalogValues(c.recipe.Catalog.Files, c.ref, &diag.List{}).With("enabled", nil); len(idle.Fields) > 0 {
		c.d.Warnf(idle.Fields[0].Pos, message, c.ref.Name).WithHint(hint)
	}
}
