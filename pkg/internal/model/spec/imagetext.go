package spec

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// ImageText is an image reference with placeholders for values, such as {agent.repository}:{agent.tag}.
type ImageText string

var placeholderPattern = regexp.MustCompile(`\{[^{}]*\}`)

// UnmarshalText checks the placeholders.
func (t *ImageText) UnmarshalText(text []byte) error {
	image := string(text)
	*t = ImageText(image)
	literal := placeholderPattern.ReplaceAllString(image, "")
	if image == "" || strings.ContainsAny(literal, "{} ") {
		return fmt.Errorf("%q is not an image such as {agent.repository}:{agent.tag}", image)
	}
	for _, placeholder := range placeholderPattern.FindAllString(image, -1) {
		for _, alternative := range alternatives(placeholder) {
			var path yml.Path
			if err := path.UnmarshalText([]byte(alternative)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Expand fills in the placeholders. One that has no value stays as it is.
func (t ImageText) Expand(chartValues *yml.Node, chartVersion string) string {
	values := chartValues.With("$version", yml.From(chartVersion))
	return placeholderPattern.ReplaceAllStringFunc(string(t), func(placeholder string) string {
		for _, alternative := range alternatives(placeholder) {
			path, err := yml.ParsePath(alternative)
			if err != nil {
				continue
			}
			if value := values.Lookup(path).Str(); value != "" {
				return value
			}
		}
		return placeholder
	})
}

// alternatives returns the paths in a placeholder such as {a|b}.
func alternatives(placeholder string) []string {
	return strings.Split(strings.Trim(placeholder, "{}"), "|")
}
