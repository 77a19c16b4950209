package kustomize

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // krusty does not tell what a patch matched
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Step is what one patch did. An entry without a target is a step for each of its documents.
type Step struct {
	// Entry is the index of the entry, and Document that of the document in its text.
	Entry, Document int
	// Wanted is what it asks for. With a target, these are patterns, and an empty one matches all.
	Wanted    kube.ID
	HasTarget bool
	// Edits has one item for each object that it matched, or changed by renaming another.
	Edits []Edit
}

// Edit is an object after a step. Its nodes have no positions.
type Edit struct {
	// Index is the object's place among those that were given.
	Index int
	// After is nil if the object is deleted.
	After *yml.Node
}

// EntryError is Kustomize's reason for refusing an entry.
type EntryError struct {
	Entry  int
	Reason string
}

func (e *EntryError) Error() string { return e.Reason }

// Apply runs the entries of a kustomization's `patches` on objects, as `kubectl kustomize` does.
// Unlike that, it goes on after a patch that matches nothing, and takes objects that share an identity
// or have no name. Its error is an *EntryError.
func Apply(objects []kube.Object, entries []*yml.Node) (steps []Step, err error) {
	buildLock.Lock()
	defer buildLock.Unlock()

	current := 0
	defer func() {
		if cause := recover(); cause != nil { // Kustomize panics at some malformed patches
			err = &EntryError{Entry: current, Reason: fmt.Sprint(cause)}
		}
	}()
	set := newResourceSet(objects)
	renamingStep := -1
	for i, entry := range entries {
		current = i
		patches, err := splitEntry(entry, set.factory)
		if err != nil {
			return nil, &EntryError{Entry: i, Reason: errorText(err)}
		}
		for document, patch := range patches {
			edits, renamed, err := set.apply(patch)
			if err != nil {
				return nil, &EntryError{Entry: i, Reason: errorText(err)}
			}
			if renamed {
				renamingStep = len(steps)
			}
			steps = append(steps, Step{
				Entry: i, Document: document, Wanted: patch.wanted(), HasTarget: patch.Target != nil, Edits: edits,
			})
		}
	}
	if renamingStep < 0 {
		return steps, nil
	}
	last := steps[renamingStep]
	last.Edits, err = set.followRenames()
	if err != nil {
		return nil, &EntryError{Entry: last.Entry, Reason: errorText(err)}
	}
	if len(last.Edits) > 0 {
		steps = append(steps, last)
	}
	return steps, nil
}

// onePatch is an entry with a target, or one document of an entry without.
type onePatch struct {
	types.Patch
	// document is set if there is no target.
	document *resource.Resource
}

func splitEntry(entry *yml.Node, factory *resource.Factory) ([]onePatch, error) {
	var patch types.Patch
	if err := yaml.UnmarshalStrict(entry.AppendJSON(nil), &patch); err != nil {
		return nil, err
	}
	if patch.Path != "" {
		return nil, errors.New("a patch cannot name a file with `path`")
	}
	if err := yml.CheckAliases(patch.Patch); err != nil {
		return nil, err
	}
	if patch.Target != nil {
		_, err := newTransformer(patch, factory)
		return []onePatch{{Patch: patch}}, err
	}
	documents, err := factory.SliceFromBytes([]byte(patch.Patch))
	if err != nil || len(documents) == 0 {
		return nil, errors.New("without a target, a patch must have apiVersion, kind and metadata.name")
	}
	patches := make([]onePatch, len(documents))
	for i, document := range documents {
		patches[i] = onePatch{Patch: patch, document: document}
		patches[i].Patch.Patch = document.MustString()
	}
	return patches, nil
}

func newTransformer(patch types.Patch, factory *resource.Factory) (resmap.Transformer, error) {
	config, err := yaml.Marshal(patch)
	if err != nil {
		return nil, err
	}
	plugin := builtins.NewPatchTransformerPlugin()
	return plugin, plugin.Config(resmap.NewPluginHelpers(nil, nil, resmap.NewFactory(factory), nil), config)
}

func (p onePatch) wanted() kube.ID {
	if t := p.Target; t != nil {
		return kube.ID{Group: t.Group, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name}
	}
	id := p.document.OrgId()
	return kube.ID{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

func (p onePatch) matches(m resmap.ResMap) ([]*resource.Resource, error) {
	if p.Target != nil {
		return m.Select(*p.Target)
	}
	return m.GetMatchingResourcesByAnyId(p.document.OrgId().Equals), nil
}

func newFactory() *resource.Factory { return provider.NewDefaultDepProvider().GetResourceFactory() }
