package explain

import (
	"fmt"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const referenceStart = "(read at install from "

// withReferences lays over a release's values a text for each one that valuesFrom is known to set.
func withReferences(r plan.Release) *yml.Node {
	values := r.ChartValues()
	for _, source := range r.ValuesFrom() {
		text := func(pos diag.Pos) *yml.Node { return yml.Text(referenceStart+source.String()+")", pos) }
		if source.Path != nil {
			values = values.Set(source.Path, text(source.Pos))
		}
		for _, doc := range source.File.Documents {
			values = yml.Merge(values, doc.With(sops.MetadataKey, nil).ReplaceScalars(func(n *yml.Node) *yml.Node {
				if sops.FindCiphertext(n) == nil {
					return n
				}
				return text(n.Pos)
			}))
		}
	}
	return values
}

func isReference(n *yml.Node) bool { return strings.HasPrefix(n.Str(), referenceStart) }

// unknownSources returns the references that are whole values files, and so may override any value.
func unknownSources(r plan.Release) []Origin {
	var origins []Origin
	for _, source := range r.ValuesFrom() {
		if source.Kind != plan.FromSOPS && source.Path == nil {
			origins = append(origins, originOf(yml.Text(source.String(), source.Pos)))
		}
	}
	return origins
}

func writeUnknownSources(b *strings.Builder, origins []Origin) {
	for _, o := range origins {
		fmt.Fprintf(b, "The values file in %s is read at install, and may override any value.\n  set by %s\n",
			o.Value.Text, o.Place)
	}
}
