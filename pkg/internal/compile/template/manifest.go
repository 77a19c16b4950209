// Package template renders a recipe's manifest files, once, into Kubernetes objects.
package template

import (
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// IsRaw reports whether a manifest is named *.raw.yaml, and so is taken as it is.
func IsRaw(src *diag.Source) bool {
	return path.Ext(strings.TrimSuffix(src.Name, path.Ext(src.Name))) == ".raw"
}

// IsTemplate reports whether a manifest is run as a template.
func IsTemplate(src *diag.Source) bool { return !IsRaw(src) && strings.Contains(src.Text, "{{") }

// Render returns the objects of a manifest file. They keep the lines of the file, not of its output.
func Render(src *diag.Source, context Context, d *diag.List) []kube.Object {
	text := src.Text
	lines := []int32(nil)
	if IsTemplate(src) {
		out := execute(src, context, d)
		if out == nil {
			return nil
		}
		text = out.text.String()
		lines = out.lines
	}
	objects := kube.Objects(yml.ParseRendered(src, text, lines, d), d)
	for i, o := range objects {
		objects[i] = withoutOrderingHooks(o, d)
	}
	return objects
}

// withoutOrderingHooks keeps only an object's delete hooks. The release's place gives the order, and
// Helm would neither upgrade nor uninstall a hook.
func withoutOrderingHooks(o kube.Object, d *diag.List) kube.Object {
	at := yml.Keys("metadata", "annotations")
	annotations := o.Node.Lookup(at)
	if annotations.Get(kube.HookAnnotation) == nil {
		return o
	}
	ordering := strings.Fields("pre-install post-install pre-upgrade post-upgrade pre-rollback post-rollback crd-install test test-success test-failure")
	kept := slices.DeleteFunc(o.Hooks(), func(hook string) bool { return slices.Contains(ordering, hook) })
	for _, hook := range kept {
		if deleting := []string{"pre-delete", "post-delete"}; !slices.Contains(deleting, hook) {
			d.Errorf(annotations.At(kube.HookAnnotation), "Helm has no hook %q, and would leave the object out", hook).
				WithChoices(hook, append(deleting, ordering...))
		}
	}
	if len(kept) > 0 {
		return o.WithAnnotation(kube.HookAnnotation, strings.Join(kept, ","))
	}
	for _, key := range []string{kube.HookAnnotation, kube.HookWeightAnnotation, kube.HookDeleteAnnotation} {
		annotations = annotations.With(key, nil)
	}
	return kube.Object{Node: o.Node.Put(at, annotations)}
}
