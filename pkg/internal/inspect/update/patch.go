package update

import (
	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// patch makes the client's patch, and applies it as the server does.
func (c Change) patch(t trio) (*yml.Node, error) {
	stored := t.stored.SentJSON()
	patch, err := c.clientPatch(t.old.SentJSON(), t.new.SentJSON(), stored)
	if err != nil {
		return nil, err
	}
	var merged []byte
	if meta := patchMetaOf(c.New); meta != nil {
		merged, err = strategicpatch.StrategicMergePatchUsingLookupPatchMeta(stored, patch, meta)
	} else {
		merged, err = jsonpatch.MergePatch(stored, patch)
	}
	if err != nil {
		return nil, err
	}
	var object map[string]any
	err = json.Unmarshal(merged, &object)
	return yml.From(object), err
}

func (c Change) clientPatch(old, next, stored []byte) ([]byte, error) {
	if meta := patchMetaOf(c.New); meta != nil {
		return strategicpatch.CreateThreeWayMergePatch(old, next, stored, meta, true)
	}
	// Helm does not look at a stored custom resource, so it leaves drift alone. Its patch for a CRD is
	// strategic, which comes to the same as kubectl's, since no list in that spec merges.
	if c.Method == HelmPatch && !c.New.IsCRD() {
		return jsonpatch.CreateMergePatch(old, next)
	}
	return jsonmergepatch.CreateThreeWayJSONMergePatch(old, next, stored)
}

// patchMetaOf returns how the lists of a kind merge in a strategic patch, or nil if it gets a JSON merge patch.
func patchMetaOf(o kube.Object) strategicpatch.LookupPatchMeta {
	goType, found := scheme.Scheme.AllKnownTypes()[gvkOf(o)]
	if !found {
		return nil
	}
	return strategicpatch.PatchMetaFromStruct{T: goType}
}

func gvkOf(o kube.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())
}
