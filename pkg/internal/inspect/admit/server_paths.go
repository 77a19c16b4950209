package admit

import (
	"slices"
	"strings"

	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// locate returns the path to the value that an error is about. Kubernetes' own path is often near it only: it follows
// the internal type, leaves out an index, or stops at a map. The value that the error quotes leads the rest of the way.
func locate(root *yml.Node, err *k8sfield.Error) yml.Path {
	path := parseServerPath(root, err.Field)
	if named := namedInDetail(root, path, err); root.Lookup(named) != nil && len(named) > 0 {
		return named
	}
	if root.Lookup(path).IsScalar() {
		return path
	}
	existing := existingPart(root, path)
	if err.Type == k8sfield.ErrorTypeRequired {
		return withIndexOfLack(root, existing, path[len(existing):])
	}
	if found := findValue(root.Lookup(existing), textOf(err.BadValue), lastKey(path)); found != nil {
		return slices.Concat(existing, found)
	}
	return path
}

// parseServerPath reads an error's path, and corrects where it differs from the manifest's.
func parseServerPath(root *yml.Node, text string) yml.Path {
	text = strings.NewReplacer(
		"emplate.labels", "emplate.metadata.labels",
		"emplate.annotations", "emplate.metadata.annotations",
		".resources[storage]", ".resources.requests.storage",
	).Replace(text)
	path := parseFieldPath(root, text)
	switch {
	case text == "spec.clusterIPs[0]" && root.Get("spec", "clusterIP") != nil:
		return yml.Keys("spec", "clusterIP")
	case strings.HasPrefix(text, "data") && root.Lookup(path) == nil:
		plain := slices.Concat(yml.Keys("stringData"), path[1:])
		if root.Lookup(plain) != nil {
			return plain
		}
	}
	return path
}

func existingPart(root *yml.Node, path yml.Path) yml.Path {
	for len(path) > 0 && root.Lookup(path) == nil {
		path = path[:len(path)-1]
	}
	return path
}

// withIndexOfLack joins two parts of a path. If they lack an index between them, it adds that of the first item
// without the field.
func withIndexOfLack(root *yml.Node, existing, rest yml.Path) yml.Path {
	if len(rest) > 0 && rest[0].Key != "" {
		for i, item := range root.Lookup(existing).List() {
			if item.Lookup(rest).IsEmpty() {
				return slices.Concat(existing, yml.Path{yml.Index(i)}, rest)
			}
		}
	}
	return slices.Concat(existing, rest)
}

// namedInDetail returns the path to a field that only an error's detail names, or nil.
func namedInDetail(root *yml.Node, path yml.Path, err *k8sfield.Error) yml.Path {
	switch {
	case strings.HasPrefix(err.Detail, selectorMismatch):
		return unmatchedTerm(root, path)
	case strings.HasPrefix(err.Detail, "cannot set `allowPrivilegeEscalation`"):
		return slices.Concat(path, yml.Keys("allowPrivilegeEscalation"))
	case strings.HasPrefix(err.Detail, "value must be empty") && len(path) > 0:
		return slices.Concat(path[:len(path)-1], yml.Keys("value"))
	case err.Type == k8sfield.ErrorTypeTooLong && lastKey(path) == "":
		return yml.Keys("data") // of a ConfigMap
	}
	for _, resource := range root.Lookup(path).Keys() {
		if strings.Contains(err.Detail, " to "+resource+" limit") {
			return slices.Concat(path, yml.Keys(resource))
		}
	}
	return nil
}

const selectorMismatch = "`selector` does not match template"

// unmatchedTerm returns the path to the part of a workload's selector that its Pods' labels do not satisfy.
func unmatchedTerm(root *yml.Node, labels yml.Path) yml.Path {
	for _, want := range root.Get("spec", "selector", "matchLabels").Entries() {
		if label := root.Lookup(labels).Get(want.Key); label == nil || label.Str() != want.Value.Str() {
			return yml.Keys("spec", "selector", "matchLabels", want.Key)
		}
	}
	return yml.Keys("spec", "selector")
}

// findValue returns the way from n to a value or a key with the given text, or nil. It prefers a value under key.
func findValue(n *yml.Node, text, key string) yml.Path {
	const maxDepth = 4
	var first, underKey yml.Path
	n.Walk(func(path yml.Path, below *yml.Node) bool {
		if text == "" || len(path) == 0 {
			return text != ""
		}
		isMatch := below.Str() == text || path[len(path)-1].Key == text
		if isMatch && first == nil {
			first = slices.Clone(path)
		}
		if isMatch && underKey == nil && lastKey(path) == key {
			underKey = slices.Clone(path)
		}
		return len(path) < maxDepth
	})
	if underKey != nil {
		return underKey
	}
	return first
}
