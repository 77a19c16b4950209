package cluster

import (
	"slices"

	"github.com/fluxcd/pkg/ssa"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// withoutManualFields returns a copy of an object without the fields that only manual tools manage.
func withoutManualFields(applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manual, others, err := splitManagedFields(applied.GetManagedFields())
	if err != nil {
		return nil, err
	}
	reduced := applied.DeepCopy()
	manual.Difference(others).Iterate(func(path fieldpath.Path) {
		isListItem := path[len(path)-1].FieldName == nil
		if isListItem || !hasFieldsBelow(others, path) {
			removeField(reduced.Object, path)
		}
	})
	return reduced, nil
}

// appliedBy returns an object with just the fields that a manager has applied, and so what it last sent.
func appliedBy(manager string, live *unstructured.Unstructured) *unstructured.Unstructured {
	applied := &unstructured.Unstructured{}
	for _, entry := range live.GetManagedFields() {
		if entry.Manager != manager || entry.FieldsV1 == nil {
			continue
		}
		if fields, err := ssa.FieldsToSet(*entry.FieldsV1); err == nil && !fields.Empty() {
			applied.Object, _ = onlyFields(live.DeepCopy().Object, &fields).(map[string]any)
		}
	}
	applied.SetGroupVersionKind(live.GroupVersionKind())
	applied.SetNamespace(live.GetNamespace())
	applied.SetName(live.GetName())
	return applied
}

// onlyFields returns the part of a value that is in a set. An empty set stands for a whole value.
func onlyFields(from any, fields *fieldpath.Set) any {
	if fields.Empty() {
		return from
	}
	var elements []fieldpath.PathElement
	collect := func(element fieldpath.PathElement) { elements = append(elements, element) }
	fields.Members.Iterate(collect)
	fields.Children.Iterate(collect)
	switch parent := from.(type) {
	case map[string]any:
		kept := map[string]any{}
		for _, element := range elements {
			if name := element.FieldName; name != nil && parent[*name] != nil {
				kept[*name] = onlyFields(parent[*name], fields.WithPrefix(element))
			}
		}
		return kept
	case []any:
		kept := []any{}
		for _, item := range parent {
			at := slices.IndexFunc(elements, func(element fieldpath.PathElement) bool { return isItem(element, item) })
			if at >= 0 {
				kept = append(kept, onlyFields(item, fields.WithPrefix(elements[at])))
			}
		}
		return kept
	}
	return from
}

func splitManagedFields(entries []metav1.ManagedFieldsEntry) (manual, others *fieldpath.Set, err error) {
	manual = fieldpath.NewSet()
	others = fieldpath.NewSet()
	for _, entry := range entries {
		if entry.FieldsV1 == nil {
			continue
		}
		fields, err := ssa.FieldsToSet(*entry.FieldsV1)
		if err != nil {
			return nil, nil, err
		}
		if isManual(entry) {
			manual = manual.Union(&fields)
		} else {
			others = others.Union(&fields)
		}
	}
	return manual, others, nil
}

func hasFieldsBelow(fields *fieldpath.Set, path fieldpath.Path) bool {
	for _, element := range path {
		fields = fields.WithPrefix(element)
	}
	return !fields.Empty()
}

// removeField changes a value in place, and returns it, since a list may have become shorter.
func removeField(from any, path fieldpath.Path) any {
	switch parent := from.(type) {
	case map[string]any:
		name := path[0].FieldName
		if name == nil || parent[*name] == nil {
			return parent
		}
		if len(path) == 1 {
			delete(parent, *name)
		} else {
			parent[*name] = removeField(parent[*name], path[1:])
		}
	case []any:
		i := slices.IndexFunc(parent, func(item any) bool { return isItem(path[0], item) })
		if i < 0 {
			return parent
		}
		if len(path) == 1 {
			return slices.Delete(parent, i, i+1)
		}
		parent[i] = removeField(parent[i], path[1:])
	}
	return from
}

// isItem reports whether an element of a path means a list's item, by its value or by its keys.
func isItem(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, isMap := item.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name])) }
	return isMap && element.Key != nil && !slices.ContainsFunc(*element.Key, differs)
}
