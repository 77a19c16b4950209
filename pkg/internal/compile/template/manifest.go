// Package template renders a recipe's manifest files, once, into Kubernetes objects.
package template

import (
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// IsRaw reports whether a manifest is named *.raw.yaml, and so is taken as it is.
func IsRaw(src *diag.Source) bool {
	stem := strings.TrimSuffix(src.Name, path.Ext(src.Name))
	return path.Ext(stem) == ".raw"
}

// IsTemplate reports whether a manifest is run as a template.
func IsTemplate(src *diag.Source) bool { return !IsRaw(src) && strings.Contains(src.Text, "{{") }

// Render returns the objects of a manifest file. They keep the lines of the file, not of its output.
func Render(src *diag.Source, context Context, d *diag.List) []kube.Object {
	text := src.Text
	var sourceLines []int32
	if IsTemplate(src) {
		out := execute(src, context, d)
		if out == nil {
			return nil
		}
		text = out.text.String()
		sourceLines = out.sourceLines
	}
	objects := kube.Objects(yml.ParseRendered(src, text, sourceLines, d), d)
	for i, o := range objects {
		objects[i] = withoutOrderingHooks(o, d)
	}
	return objects
}
