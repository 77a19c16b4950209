package cluster

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/live/conn"
)

func (o *Object) addReason(reason string) {
	if o.Reason != "" && reason != "" {
		o.Reason += "; "
	}
	o.Reason += reason
}

// previewOf returns what status and a dry run say of an object. crdChanges is true if the sync would
// first apply its CRD, so that the server has judged it by the wrong schema.
func previewOf(seen observation, err error, crdChanges bool) Object {
	switch {
	case crdChanges && seen.Phase != "" && (conn.IsInvalid(err) || conn.IsUnknownAPI(err)):
		if seen.live != nil {
			seen.Phase = Drifted
			seen.Reason = "it cannot be compared until its CRD is updated"
		}
	case err != nil:
		seen.Phase = Failed
		seen.Reason = ""
		seen.LastError = err.Error()
	case seen.Phase == InSync && seen.unconfirmed && seen.LastError == "":
		seen.Reason = "no sync has seen it become ready"
	}
	return seen.Object
}

// isDefinedBy reports whether one of the CRDs defines an object's kind.
func isDefinedBy(o desired, crds []desired) bool {
	return slices.ContainsFunc(crds, func(crd desired) bool {
		spec := crd.Node.Get("spec")
		return spec.Get("group").Str() == o.id.Group && spec.Get("names", "kind").Str() == o.id.Kind
	})
}
