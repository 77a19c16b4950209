package cluster

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// withoutPlaceholders leaves out the empty fields that a chart ships for a controller to fill.
// Applying them again would wipe its certificates, or a role's rules, on every run.
func (s *session) withoutPlaceholders(o desired, live *unstructured.Unstructured) *yml.Node {
	n := o.Node
	switch o.id.Group + "/" + o.id.Kind {
	case "/Secret":
		for _, key := range s.filledByOthers(live) {
			n = dropEmpty(dropEmpty(n, yml.Keys("data", key)), yml.Keys("stringData", key))
		}
	case "rbac.authorization.k8s.io/ClusterRole":
		if !n.Get("aggregationRule").IsEmpty() {
			n = n.With("rules", nil)
		}
	case "admissionregistration.k8s.io/MutatingWebhookConfiguration", "admissionregistration.k8s.io/ValidatingWebhookConfiguration":
		for i := range n.Get("webhooks").List() {
			n = dropEmpty(n, yml.Path{yml.Key("webhooks"), yml.Index(i), yml.Key("clientConfig"), yml.Key("caBundle")})
		}
	case "apiextensions.k8s.io/CustomResourceDefinition":
		n = dropEmpty(n, yml.Keys("spec", "conversion", "webhook", "clientConfig", "caBundle"))
	case "apiregistration.k8s.io/APIService":
		n = dropEmpty(n, yml.Keys("spec", "caBundle"))
	}
	return n
}

func dropEmpty(n *yml.Node, path yml.Path) *yml.Node {
	if field := n.Lookup(path); field == nil || field.Str() != "" {
		return n
	}
	return n.Delete(path)
}

// filledByOthers returns the keys of a Secret whose values are not the ones that we applied.
func (s *session) filledByOthers(live *unstructured.Unstructured) []string {
	if live == nil {
		return nil
	}
	data, _, _ := unstructured.NestedStringMap(live.Object, "data")
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == s.fieldManager() && entry.FieldsV1 != nil {
			ours := yml.ParseJSON(entry.FieldsV1.GetRawString(), diag.Pos{}, &diag.List{})
			maps.DeleteFunc(data, func(key, _ string) bool { return ours.Get("f:data", "f:"+key) != nil })
		}
	}
	return slices.Collect(maps.Keys(data))
}
