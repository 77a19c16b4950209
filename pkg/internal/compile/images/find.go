package images

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Use is an image in an object.
type Use struct {
	Image string
	// Start leads to the text that holds the start of the image, where its host would be.
	Start yml.Path
}

// UsesIn returns the images that an object names.
func UsesIn(o kube.Object) []Use {
	if isTestHook(o) || o.Kind() == "CustomResourceDefinition" {
		return nil
	}
	custom := kube.IsCustomGroup(kube.Group(o.APIVersion()))
	var uses []Use
	o.Node.Walk(func(path yml.Path, n *yml.Node) bool {
		switchedOff := custom && n.Get("enabled").IsFalse()
		if keyFromEnd(path, 1) == "metadata" || switchedOff {
			return false
		}
		use := inPod(path, n)
		if use.Image == "" && custom {
			use = inCustomResource(path, n)
		}
		if use.Image != "" {
			use.Start = slices.Concat(path, use.Start)
			uses = append(uses, use)
		}
		return true
	})
	return uses
}

func isTestHook(o kube.Object) bool {
	for _, event := range o.Hooks() {
		if !strings.HasPrefix(event, "test") {
			return false
		}
	}
	return len(o.Hooks()) > 0
}

// keyFromEnd returns the last key of a path for 1, the one before it for 2, and so on.
func keyFromEnd(path yml.Path, n int) string {
	if len(path) < n {
		return ""
	}
	return path[len(path)-n].Key
}

// inPod returns the image of a container, of a volume, or of a variable that hands one to an operator.
func inPod(path yml.Path, n *yml.Node) Use {
	switch keyFromEnd(path, 2) {
	case "containers", "initContainers", "ephemeralContainers":
		return Use{Image: n.Get("image").Str(), Start: yml.Keys("image")}
	case "volumes":
		return Use{Image: n.Get("image", "reference").Str(), Start: yml.Keys("image", "reference")}
	case "env":
		value := n.Get("value").Str()
		namesImage := strings.Contains(n.Get("name").Str(), "IMAGE")
		if namesImage && strings.Contains(value, "/") && hasVersion(value) && IsReference(value) {
			return Use{Image: value, Start: yml.Keys("value")}
		}
	}
	return Use{}
}

// inCustomResource returns the image that the fields of a map spell, such as registry, repository and tag.
func inCustomResource(path yml.Path, n *yml.Node) Use {
	start := nameKey(path, n)
	image := n.Get(start).Str()
	if start == "" || image == "" {
		return Use{}
	}
	for _, key := range []string{"repository", "registry"} {
		prefix := n.Get(key).Str()
		hasHost := strings.Contains(image, "/") && StartsWithHost(image)
		if prefix != "" && key != start && !hasHost {
			image = strings.TrimRight(prefix, "/") + "/" + image
			start = key
		}
	}
	image = withVersion(image, cmp.Or(n.Get("tag").Str(), n.Get("version").Str()))
	if !IsReference(image) {
		return Use{}
	}
	return Use{Image: image, Start: yml.Keys(start)}
}

// nameKey returns the key of a map that holds the last part of an image's name, or "".
func nameKey(path yml.Path, n *yml.Node) string {
	switch {
	case n.Get("image").Is(yml.String):
		return "image"
	case !strings.HasSuffix(strings.ToLower(keyFromEnd(path, 1)), "image"):
		return ""
	case n.Get("repository").Str() != "" && n.Get("name").Str() != "":
		return "name"
	}
	return "repository"
}
