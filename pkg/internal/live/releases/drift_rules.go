package releases

import (
	"encoding/base64"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	// helmManager is Helm's name in managedFields.
	helmManager    = "helm"
	managedByLabel = "app.kubernetes.io/managed-by"
)

func isSecret(id kube.ID) bool { return id.Group == "" && id.Kind == "Secret" }

// manifestOf returns the fields that an object of a manifest sets, as the server stores them.
func manifestOf(o kube.Object) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{}
	if u.UnmarshalJSON(o.Node.With("status", nil).SentJSON()) != nil {
		return nil, errors.New("it is not a Kubernetes object") // the decoder's error would quote it
	}
	dropNulls(u.Object)
	for _, field := range []string{"creationTimestamp", "resourceVersion", "uid", "generation", "managedFields"} {
		unstructured.RemoveNestedField(u.Object, "metadata", field)
	}
	if isSecret(o.ID()) {
		for key, text := range mapAt(u.Object, "stringData") {
			if text, isText := text.(string); isText {
				setText(u, base64.StdEncoding.EncodeToString([]byte(text)), "data", key)
			}
		}
		delete(u.Object, "stringData")
	}
	return u, nil
}

func dropNulls(tree any) {
	switch tree := tree.(type) {
	case map[string]any:
		maps.DeleteFunc(tree, func(_ string, field any) bool { return field == nil })
		for _, field := range tree {
			dropNulls(field)
		}
	case []any:
		for _, item := range tree {
			dropNulls(item)
		}
	}
}

// mapAt returns a map within a tree, and not a copy, or else nil.
func mapAt(tree map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		tree, _ = tree[key].(map[string]any)
	}
	return tree
}

func setText(u *unstructured.Unstructured, text string, keys ...string) {
	_ = unstructured.SetNestedField(u.Object, text, keys...) // the server refuses what has no map on the way
}

// withHelmMarks returns a copy of an object with what Helm adds to each that it sends.
func withHelmMarks(u *unstructured.Unstructured, release ID) *unstructured.Unstructured {
	marked := u.DeepCopy()
	setText(marked, "Helm", "metadata", "labels", managedByLabel)
	setText(marked, release.Name, "metadata", "annotations", kube.ReleaseNameAnnotation)
	setText(marked, release.Namespace, "metadata", "annotations", kube.ReleaseNamespaceAnnotation)
	return marked
}

// mayBeGone reports whether the cluster itself removes an object.
func mayBeGone(o kube.Object) bool {
	return o.ID().Group == "batch" && o.Kind() == "Job" && o.Node.Get("spec", "ttlSecondsAfterFinished").IsScalar()
}

// contains reports whether a live tree has all that a manifest sets, exactly as that has it.
func contains(live, wanted any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, field := range wanted {
			if !contains(fields[key], field) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, wanted, contains)
	}
	return live == wanted
}

// overlaid guesses what the server would make of a manifest, for when it cannot be asked. It allows
// for the zeros that the server leaves out, the quantities that it rewrites and the items that others add.
func overlaid(live, wanted any) any {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		merged := maps.Collect(maps.All(fields))
		for key, field := range wanted {
			if result := overlaid(fields[key], field); result != nil {
				merged[key] = result
			}
		}
		if len(merged) == 0 {
			return live
		}
		return merged
	case []any:
		items, _ := live.([]any)
		return overlaidList(items, wanted)
	}
	if wanted == nil || (live == nil && reflect.ValueOf(wanted).IsZero()) || isSameQuantity(live, wanted) {
		return live
	}
	return wanted
}

func overlaidList(live, wanted []any) any {
	if live == nil && len(wanted) == 0 {
		return nil
	}
	merged := slices.Clone(live)
	for i, item := range wanted {
		at := indexOfName(live, nameOf(item))
		if at < 0 && len(live) != len(wanted) {
			return wanted
		}
		if at < 0 {
			at = i
		}
		merged[at] = overlaid(live[at], item)
	}
	return merged
}

// isSameQuantity reports whether live is how the server writes wanted as a quantity.
func isSameQuantity(live, wanted any) bool {
	quantity, err := resource.ParseQuantity(yml.From(wanted).Str())
	return err == nil && live == quantity.String()
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func indexOfName(items []any, name string) int {
	return slices.IndexFunc(items, func(item any) bool { return name != "" && nameOf(item) == name })
}

// differIn reports whether two trees differ in a field that a manifest sets.
func differIn(manifest, a, b any) bool {
	fields, isMap := manifest.(map[string]any)
	if !isMap {
		return !reflect.DeepEqual(a, b)
	}
	inA, _ := a.(map[string]any)
	inB, _ := b.(map[string]any)
	for key, field := range fields {
		if differIn(field, inA[key], inB[key]) {
			return true
		}
	}
	return false
}

// isController reports whether an entry is neither Helm's, ours nor a person's.
func isController(entry metav1.ManagedFieldsEntry) bool {
	isTool := strings.HasPrefix(entry.Manager, "kubectl") || strings.HasPrefix(entry.Manager, "aicr/")
	return !isTool && entry.Manager != helmManager
}

// isScaledByController reports whether something other than a person has set an object's replicas.
func isScaledByController(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "scale" && isController(entry)
	})
}

// yieldToControllers puts into a manifest the live value of each field that is a controller's to fill.
// To leave it out would not do: an apply removes a field that it no longer sets.
func yieldToControllers(id kube.ID, wanted, live *unstructured.Unstructured) {
	if isSecret(id) {
		data := mapAt(wanted.Object, "data")
		for key, filled := range mapAt(live.Object, "data") {
			if data[key] == "" {
				data[key] = filled
			}
		}
	}
	if id.Kind == "ClusterRole" && wanted.Object["aggregationRule"] != nil && wanted.Object["rules"] != nil {
		wanted.Object["rules"] = live.Object["rules"]
	}
	theirs := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if entry.FieldsV1 == nil || !isController(entry) {
			continue
		}
		if fields, err := ssa.FieldsToSet(*entry.FieldsV1); err == nil {
			theirs = theirs.Union(&fields)
		}
	}
	// Operators and cloud providers rewrite the rules, selectors and policies of webhooks.
	isWebhook := id.Group == "admissionregistration.k8s.io" && strings.HasSuffix(id.Kind, "WebhookConfiguration")
	yieldFields(wanted.Object, live.Object, theirs, isWebhook)
}

// yieldFields yields the empty fields that are theirs, or with all every one.
func yieldFields(wanted, live map[string]any, theirs *fieldpath.Set, all bool) {
	for key, field := range wanted {
		element := fieldpath.PathElement{FieldName: &key}
		below := theirs.WithPrefix(element)
		isTheirLeaf := theirs.Members.Has(element) && below.Empty()
		isFilled := isEmpty(field) && (key == "caBundle" || isTheirLeaf || !below.Empty())
		if live[key] != nil && (isFilled || (isTheirLeaf && (all || key == "caBundle"))) {
			wanted[key] = live[key]
			continue
		}
		yieldFields(mapAt(wanted, key), mapAt(live, key), below, all)
		wantedItems, _ := field.([]any)
		liveItems, _ := live[key].([]any)
		yieldItems(wantedItems, liveItems, below, all)
	}
}

func yieldItems(wanted, live []any, theirs *fieldpath.Set, all bool) {
	for _, item := range wanted {
		at := indexOfName(live, nameOf(item))
		if at < 0 {
			continue
		}
		key := value.FieldList{{Name: "name", Value: value.NewValueInterface(nameOf(item))}}
		wantedItem, _ := item.(map[string]any)
		liveItem, _ := live[at].(map[string]any)
		yieldFields(wantedItem, liveItem, theirs.WithPrefix(fieldpath.PathElement{Key: &key}), all)
	}
}

// isEmpty leaves out maps, to which anyone may add anyway.
func isEmpty(field any) bool {
	items, isList := field.([]any)
	return field == "" || (isList && len(items) == 0)
}
