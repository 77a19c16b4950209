package diff

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// patchesOf returns a release's patches with their texts parsed, so that one field of a patch is one change.
func patchesOf(r *render.Release) *yml.Node {
	var patches []*yml.Node
	for _, patch := range r.Patches() {
		entry := yml.From(patch)
		if body := yml.Parse(&diag.Source{Text: patch.Text}, &diag.List{}); len(body) == 1 {
			entry = entry.With("patch", body[0])
		}
		patches = append(patches, entry)
	}
	return yml.NewList(diag.Pos{}, patches...)
}

// patchChanges returns how the patches of a release differ, with what they put into Secrets masked.
func (s secrets) patchChanges(before, after *render.Release) []Change {
	old := patchesOf(before)
	current := patchesOf(after)
	found := changes(nil, old, current)
	if len(found) == 0 {
		return nil
	}
	s = s.withSecretValues(before, after)
	return mask(s.maskTree(old, current, found), func(c Change) bool {
		isInBody := len(c.path) > 1 && c.path[1].Key == "patch"
		if !isInBody || len(c.path) > 2 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, c.path[2].Key) {
			return false
		}
		return isForSecret(old.Lookup(c.path[:1])) || isForSecret(current.Lookup(c.path[:1]))
	})
}

// isForSecret goes by the patch alone, since the chart may not be at hand.
func isForSecret(entry *yml.Node) bool {
	kind := entry.Get("target", "kind").Str() + entry.Get("patch", "kind").Str()
	if kind != "" {
		return strings.Contains(kind, "Secret")
	}
	return slices.ContainsFunc(entry.Get("patch").List(), func(operation *yml.Node) bool {
		path := operation.Get("path").Str()
		return strings.HasPrefix(path, "/data") || strings.HasPrefix(path, "/stringData")
	})
}
