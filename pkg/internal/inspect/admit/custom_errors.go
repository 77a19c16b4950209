package admit

import (
	"cmp"
	"strconv"
	"strings"

	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// addLibraryError turns an error of the API server's libraries into a fault of the resource.
func (v *validator) addLibraryError(root *yml.Node, err *k8sfield.Error) {
	path := parseFieldPath(root, err.Field)
	message := describeError(err)
	if len(path) == 0 {
		message = "the resource " + message
	}
	v.add(InvalidCustom, path, message)
}

// addTransitionError takes the error of a rule that compares a value with the stored one.
func (v *validator) addTransitionError(root *yml.Node, err *k8sfield.Error) {
	path := parseFieldPath(root, err.Field)
	message := "cannot change in this way: " + cmp.Or(err.Detail, err.ErrorBody())
	if len(path) == 0 {
		message = "the resource " + message
	}
	v.add(ImmutableField, path, message)
}

// describeError returns what follows the field's path in a message.
func describeError(err *k8sfield.Error) string {
	if err.Type == k8sfield.ErrorTypeRequired && err.Detail == "" {
		return "is required"
	}
	// OpenAPI's errors read "PATH in body must be ...".
	if _, rest, found := strings.Cut(err.Detail, " in body "); found {
		return rest
	}
	if err.Type == k8sfield.ErrorTypeInvalid {
		return "is invalid: " + err.Detail
	}
	return "is invalid: " + err.ErrorBody()
}

// parseFieldPath reads a path as the libraries print it. They don't escape dots in keys, so the tree decides.
func parseFieldPath(root *yml.Node, text string) yml.Path {
	var path yml.Path
	parent := root
	for text != "" && text != "<nil>" {
		step, rest := cutStep(parent, text)
		path = append(path, step)
		parent = parent.Lookup(yml.Path{step})
		text = strings.TrimPrefix(rest, ".")
	}
	return path
}

// cutStep returns the first step of a printed path, which leads into parent, and the text after it.
func cutStep(parent *yml.Node, text string) (yml.Step, string) {
	subscript, rest, isClosed := strings.Cut(text[1:], "]")
	if text[0] != '[' || !isClosed {
		end := keyLength(parent, text)
		return yml.Key(text[:end]), text[end:]
	}
	if index, err := strconv.Atoi(subscript); err == nil && index >= 0 && !parent.Is(yml.Map) {
		return yml.Index(index), rest
	}
	return yml.Key(subscript), rest
}

// keyLength returns where the key ends that text starts with: at the first separator, or after a
// longer key that parent has.
func keyLength(parent *yml.Node, text string) int {
	length := len(text)
	if separator := strings.IndexAny(text[1:], ".["); separator >= 0 {
		length = separator + 1
	}
	for _, entry := range parent.Entries() {
		rest, found := strings.CutPrefix(text, entry.Key)
		isWholeStep := rest == "" || rest[0] == '.' || rest[0] == '['
		if found && isWholeStep {
			length = max(length, len(entry.Key))
		}
	}
	return length
}
