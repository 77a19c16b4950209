package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const referenceStart = "${aicr:"

// maxReferenceSize keeps references from multiplying the size of a file without bound.
const maxReferenceSize = 1024

// References holds what each ${aicr:NAME} stands for.
type References map[string]string

// ReferencesOf returns the references of a recipe. A disabled component keeps its own, since the
// cluster is expected to have it there already.
func ReferencesOf(r *resolve.Recipe, bundleName string) References {
	references := References{"cluster.name": bundleName}
	for key, value := range r.Criteria.Labels {
		references["labels."+key] = value
	}
	for _, ref := range r.ComponentRefs {
		references["components."+ref.Name+".namespace"] = namespaceOf(ref)
		if version := cmp.Or(ref.Version, ref.Tag); version != "" {
			references["components."+ref.Name+".version"] = version
		}
	}
	return references
}

func namespaceOf(ref *spec.Ref) string {
	return cmp.Or(ref.Namespace, strings.ReplaceAll(ref.Name, ".", "-"))
}

// Expand returns the tree with the references in its texts replaced. What has none is shared.
func (r References) Expand(root *yml.Node, d *diag.List) *yml.Node {
	root.Walk(func(_ yml.Path, n *yml.Node) bool {
		r.warnMisspelt(n, d)
		for _, f := range n.Fields {
			if strings.Contains(f.Key, referenceStart) {
				d.Errorf(f.Pos, "a reference works in a value, not in a key")
			}
		}
		return true
	})
	return root.ReplaceScalars(func(n *yml.Node) *yml.Node {
		if n.Kind != yml.String || !strings.Contains(n.Text, referenceStart) {
			return n
		}
		expanded := *n
		expanded.Text = r.expandText(n.Text, n.Pos, d)
		return &expanded
	})
}

// warnMisspelt reports a known reference whose start is not quite ${aicr:, so that it stays as text.
func (r References) warnMisspelt(n *yml.Node, d *diag.List) {
	if !strings.Contains(n.Text, "${") {
		return
	}
	for _, rest := range strings.Split(n.Text, "${")[1:] {
		written, _, closed := strings.Cut(rest, "}")
		separator := strings.IndexAny(written, ":.")
		if !closed || separator < 0 || strings.HasPrefix("${"+written, referenceStart) {
			continue
		}
		prefix := strings.TrimSpace(written[:separator])
		name := strings.TrimSpace(written[separator+1:])
		if _, known := r[name]; known && (prefix == "aicr" || diag.IsTypo(prefix, "aicr")) {
			d.Warnf(n.Pos, "${%s} is not a reference, so it stays as text", shorten(written)).
				WithHint("write %s%s}", referenceStart, name)
		}
	}
}

func (r References) expandObjects(objects []kube.Object, d *diag.List) []kube.Object {
	expanded := make([]kube.Object, len(objects))
	for i, o := range objects {
		expanded[i].Node = r.Expand(o.Node, d)
	}
	return expanded
}

// warnUnreplaced reports each reference in a tree that is taken as it is. where names the kind of place.
func warnUnreplaced(root *yml.Node, where string, d *diag.List) {
	root.Walk(func(_ yml.Path, n *yml.Node) bool {
		WarnIfReference(n.Text, n.Pos, where, d)
		for _, f := range n.Fields {
			WarnIfReference(f.Key, f.Pos, where, d)
		}
		return true
	})
}

// WarnIfReference reports a reference in a text that is taken as it is. where names the kind of place.
func WarnIfReference(text string, pos diag.Pos, where string, d *diag.List) {
	_, rest, found := strings.Cut(text, referenceStart)
	if !found {
		return
	}
	name := rest[:strings.IndexAny(rest+"}", "} \n")]
	d.Warnf(pos, "%s%s} is not replaced in %s", referenceStart, shorten(name), where).
		WithHint("write the value itself; references work in values, and in manifestFiles other than *.raw.yaml")
}

// expandText leaves $${aicr: as ${aicr:, for text that is to keep it.
func (r References) expandText(text string, pos diag.Pos, d *diag.List) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, referenceStart)
		if !found {
			return out.String() + text
		}
		if literal, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(literal + referenceStart)
			text = rest
			continue
		}
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			d.Errorf(pos, "the reference %s%s is not closed", referenceStart, name).
				WithHint("end it with }, or write $%s for the text itself", referenceStart)
			return out.String() + before
		}
		out.WriteString(before + r.lookup(name, pos, d))
		text = after
	}
}

func (r References) lookup(name string, pos diag.Pos, d *diag.List) string {
	value, known := r[name]
	if len(value) > maxReferenceSize {
		d.Errorf(pos, "%s%s} is over the limit of %d bytes", referenceStart, name, maxReferenceSize).
			WithHint("write a long text in the values themselves")
		return ""
	}
	if known {
		return value
	}
	if key, isLabel := strings.CutPrefix(name, "labels."); isLabel {
		d.Errorf(pos, "the cluster has no label %s", key).
			WithID(diag.UnknownLabel).
			WithHint("give it with --label %s=VALUE", key)
		return ""
	}
	d.Errorf(pos, "unknown reference %s%s}", referenceStart, name).WithChoices(name, slices.Collect(maps.Keys(r)))
	return ""
}
