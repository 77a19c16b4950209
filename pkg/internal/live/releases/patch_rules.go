package releases

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// patchChange reads from a manifest whether patches were applied to it. The label cannot tell, since
// an upgrade by plain Helm inherits it.
func patchChange(r plan.Release, manifest string, objects []kube.Object, wasLabelled bool) string {
	if len(objects) == 0 {
		return ""
	}
	// Helm 3 names the source of each object, and Kustomize drops that. Helm 4 puts it back.
	hasSources := strings.Contains(manifest, "# Source: ")
	isSorted := !slices.ContainsFunc(objects, func(o kube.Object) bool { return !hasSortedKeys(o.Node) })
	patches := r.Patches()
	switch {
	case len(patches) == 0 && (!hasSources || (wasLabelled && isSorted)):
		return "it was installed with patches"
	case len(patches) > 0 && hasSources && (!isSorted || lacksPatches(objects, patches)):
		return "it was last installed without its patches"
	}
	return ""
}

// hasSortedKeys reports whether a tree was written as Kustomize writes one, and few charts do. Only keys
// of letters count, since Kustomize has its own order for the others.
func hasSortedKeys(n *yml.Node) bool {
	var line int32
	for _, field := range n.Entries() {
		if !hasSortedKeys(field.Value) {
			return false
		}
		isWord := !strings.ContainsFunc(field.Key, func(r rune) bool { return !unicode.IsLetter(r) })
		if !isWord || field.Key == "namespace" { // the manifest may not have had that
			continue
		}
		if field.Pos.Line <= line {
			return false
		}
		line = field.Pos.Line
	}
	return !slices.ContainsFunc(n.List(), func(item *yml.Node) bool { return !hasSortedKeys(item) })
}

// lacksPatches reports whether patches change objects once and then no more. One that fails, or that has
// an effect every time, as an append does, may well have been applied.
func lacksPatches(objects []kube.Object, patches []plan.Patch) bool {
	once, changed := patched(objects, patches)
	if !changed {
		return false
	}
	twice, changedAgain := patched(once, patches)
	return twice != nil && !changedAgain
}

// patched returns nil if Kustomize refuses a patch.
func patched(objects []kube.Object, patches []plan.Patch) (after []kube.Object, changed bool) {
	steps, err := kustomize.Apply(objects, yml.From(patches).List())
	if err != nil {
		return nil, false
	}
	after = slices.Clone(objects)
	for _, step := range steps {
		for _, edit := range step.Edits {
			after[edit.Index].Node = edit.After
		}
	}
	isSame := func(a, b kube.Object) bool { return string(a.Node.SentJSON()) == string(b.Node.SentJSON()) }
	changed = !slices.EqualFunc(objects, after, isSame)
	return slices.DeleteFunc(after, func(o kube.Object) bool { return o.Node == nil }), changed
}
