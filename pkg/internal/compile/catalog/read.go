package catalog

import (
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// layerReader adds one layer's documents to a catalog.
type layerReader struct {
	catalog *Catalog
	layer   layer
	// named holds where each name of this layer was first given.
	named map[string]diag.Pos
	d     *diag.List
}

func (r *layerReader) read(name string) {
	shown := r.layer.prefix + name
	src := readText(r.layer, name, shown, diag.At(shown), r.d)
	if src == nil {
		return
	}
	for i, doc := range yml.Parse(src, r.d) {
		dir, _, _ := strings.Cut(name, "/")
		switch dir {
		case "overlays":
			r.overlay(doc, i == 0 && strings.TrimSuffix(name, path.Ext(name)) == "overlays/"+BaseName)
		case "mixins":
			r.mixin(doc)
		default:
			r.registry(doc)
		}
	}
}

// claim reports whether name is new within the layer. A later layer may use it again, and wins.
func (r *layerReader) claim(what, name string, pos diag.Pos) bool {
	if name == "" {
		return false
	}
	if first, taken := r.named[what+" "+name]; taken {
		r.d.Errorf(pos, "%s %q is defined twice", what, name).WithNote(first, "first defined here").WithHint("rename or remove one")
		return false
	}
	r.named[what+" "+name] = pos
	return true
}

func (r *layerReader) overlay(doc *yml.Node, isBaseFile bool) {
	o := &spec.Overlay{Builtin: r.layer.prefix == builtinPrefix}
	if !spec.DecodeDocument(doc, spec.KindOverlay, spec.APIVersions(), o, r.d) {
		return
	}
	doc.Pos.Source.Role = "overlay " + o.Name()
	CheckLists(o.Spec.Node, r.d)
	if o.Spec.Criteria != nil {
		o.Spec.Criteria.Normalize()
	}
	isBase := isBaseFile || o.Name() == BaseName || r.catalog.Base != nil && r.catalog.Base.Name() == o.Name()
	if !isBase {
		warnUnmatchable(o, r.d)
	}
	if !r.claim("overlay", o.Name(), o.At("metadata", "name")) {
		return
	}
	r.catalog.overlays[o.Name()] = o
	if isBase && r.claim("root overlay", BaseName, o.At("metadata", "name")) {
		r.catalog.Base = o
	}
}

// warnUnmatchable reports criteria that were written to match clusters, and match none.
func warnUnmatchable(o *spec.Overlay, d *diag.List) {
	criteria := o.Spec.Node.Get("criteria")
	if criteria.Is(yml.Null) {
		d.Warnf(o.Spec.Node.KeyAt("criteria"), "criteria is empty, so the overlay applies only as a parent").
			WithHint("write `criteria: {}` to match every cluster, or remove the line")
	}
	for criterion := range spec.Named {
		if n := criteria.Get(criterion.String()); strings.ContainsAny(strings.TrimSpace(n.Str()), " ,|*") {
			d.Warnf(n.Pos, "%s is taken as one %s, not as a list or a pattern", n, criterion).
				WithHint("write an overlay for each value, or leave the criterion out to match all")
		}
	}
}

func (r *layerReader) mixin(doc *yml.Node) {
	m := &spec.Mixin{}
	if !spec.DecodeDocument(doc, spec.KindMixin, spec.APIVersions(), m, r.d) {
		return
	}
	doc.Pos.Source.Role = "mixin " + m.Name()
	CheckLists(m.Spec.Node, r.d)
	if r.claim("mixin", m.Name(), m.At("metadata", "name")) {
		r.catalog.Mixins[m.Name()] = m
	}
}

func (r *layerReader) registry(doc *yml.Node) {
	var registry spec.Registry
	if !spec.DecodeDocument(doc, spec.KindRegistry, spec.APIVersions(), &registry, r.d) {
		return
	}
	doc.Pos.Source.Role = "registry"
	if registry.DefaultTolerations != nil {
		r.catalog.DefaultTolerations = registry.DefaultTolerations
		for _, class := range registry.DefaultTolerations.Node.Fields {
			for _, toleration := range class.Value.Items {
				spec.CheckChoice(toleration, "operator", r.d, "Exists", "Equal")
				spec.CheckChoice(toleration, "effect", r.d, "NoSchedule", "PreferNoSchedule", "NoExecute")
			}
		}
	}
	for _, entry := range registry.Components {
		if entry == nil || !r.claim("component", entry.Name, entry.At("name")) {
			continue
		}
		if entry.Helm.DefaultRepository != "" && entry.Kustomize != (spec.KustomizeDefaults{}) {
			r.d.Errorf(entry.Node.KeyAt("kustomize"), "component %q has both a Helm repository and Kustomize defaults", entry.Name).
				WithHint("keep one of the two")
		}
		spec.CheckDelivery(entry.Node, r.d)
		r.catalog.compat.complete(entry, r.d)
		entry.Replaces = r.catalog.Components[entry.Name]
		r.catalog.Components[entry.Name] = entry
	}
}

// CheckLists checks what decoding cannot about the constraints and componentRefs of a document.
func CheckLists(content *yml.Node, d *diag.List) {
	spec.ReportRepeats(content.Get("componentRefs"), "component", d)
	spec.ReportRepeats(content.Get("constraints"), "constraint", d)
	for _, ref := range content.Get("componentRefs").List() {
		spec.CheckDelivery(ref, d)
		overrides := ref.Get("overrides")
		if overrides != nil && overrides.Kind != yml.Null && overrides.Kind != yml.Map {
			d.Errorf(overrides.Pos, "overrides must be a map, not %s", overrides.Kind).WithHint("write `key: value`, with a space after the colon")
		}
		if enabled := overrides.Get("enabled"); enabled != nil && enabled.Kind != yml.Bool && enabled.Kind != yml.Null {
			d.Errorf(enabled.Pos, "enabled switches the component and must be a boolean, not %s", enabled.Kind).
				WithHint("write true or false, without quotes")
		}
	}
}
