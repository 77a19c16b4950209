package kube

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Objects returns the objects in YAML documents, with lists flattened, and reports what is not one.
func Objects(docs []*yml.Node, d *diag.List) []Object {
	var objects []Object
	for _, doc := range docs {
		objects = append(objects, objectsIn(doc, d)...)
	}
	return objects
}

// ChartObjects is Objects for a chart's output, in which a hook may have a generated name.
func ChartObjects(docs []*yml.Node, d *diag.List) []Object {
	var objects []Object
	for _, doc := range docs {
		o := Object{Node: doc}
		if o.isHookWithGeneratedName() {
			objects = append(objects, o)
		} else {
			objects = append(objects, objectsIn(doc, d)...)
		}
	}
	return objects
}

func (o Object) isHookWithGeneratedName() bool {
	hasGeneratedName := o.Name() == "" && o.Node.Get("metadata", "generateName") != nil
	return hasGeneratedName && o.Kind() != "" && len(o.Hooks()) > 0
}

func objectsIn(doc *yml.Node, d *diag.List) []Object {
	if doc.Kind == yml.Map && len(doc.Fields) == 0 {
		return nil
	}
	o := Object{Node: doc}
	if o.Kind() == "" || o.APIVersion() == "" {
		d.Errorf(doc.Pos, "this is not a Kubernetes object: it needs apiVersion and kind").
			WithHint("a manifest holds whole objects; chart values belong in valuesFile")
		return nil
	}
	if o.Kind()[0] >= 'a' {
		d.Errorf(doc.At("kind"), "there is no kind %q", o.Kind()).WithHint("a kind starts with a capital letter")
		return nil
	}
	if o.isList() {
		return listItems(doc.Get("items"), d)
	}
	if o.Name() == "" {
		d.Errorf(doc.At("metadata", "name"), "this %s has no metadata.name", o.Kind()).
			WithHint("Helm tracks objects by name, so generateName is not enough")
		return nil
	}
	return []Object{o}
}

// isList tells a List or a PodList from an object of a kind such as AllowList, which has a name.
func (o Object) isList() bool {
	if o.Kind() == "List" {
		return true
	}
	return strings.HasSuffix(o.Kind(), "List") && o.Node.Get("items").Is(yml.List) && o.Name() == ""
}

func listItems(items *yml.Node, d *diag.List) []Object {
	if !items.IsEmpty() && !items.Is(yml.List) {
		d.Errorf(items.Pos, "items must be a list, not %s", items.Kind).WithHint("put `- ` before each object")
		return nil
	}
	return Objects(items.List(), d)
}
