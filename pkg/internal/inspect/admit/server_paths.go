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
	if root.Lookup(path).IsScalar() {
		return path
	}
	if err.Type == k8sfield.ErrorTypeRequired {
		return path
	}
	if part := namedPart(root.Lookup(path), err); part != nil {
		return slices.Concat(path, part)
	}
	existing := existingPart(root, path)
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
	case text == "spec.clusterIPs[0]" && root.Get("spec", "clusterIPs") == nil:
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

// namedPart returns the way from n to the entry that only an error's detail names, or nil.
func namedPart(n *yml.Node, err *k8sfield.Error) yml.Path {
	for _, resource := range n.Keys() {
		if strings.Contains(err.Detail, " to "+resource+" limit") {
			return yml.Keys(resource)
		}
	}
	return nil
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
