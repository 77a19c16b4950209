package spec

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// NoReferencesHint goes with an error about a field that holds a reference, where none is replaced.
const NoReferencesHint = "references are not replaced here; set it in an overlay that selects on a label"

// hintAtHabits gives a better hint to the errors of decoding where a component is written as helmfile or Flux has it.
func hintAtHabits(ref *yml.Node, d *diag.List) {
	if !d.HasErrors() {
		return
	}
	for _, field := range ref.Entries() {
		if ours := counterpart(field.Key); ours != "" {
			replaceHint(d, field.Pos, "write `"+ours+"`")
		}
	}
	for _, item := range ref.Get("patches").List() {
		replaceHint(d, item.Pos, "put the patch into a file of the catalog, and name that file here")
	}
	for _, item := range ref.Get("valuesFiles").List() {
		replaceHint(d, item.Pos, "name a file here; values that are written out belong in `overrides`")
	}
	for _, item := range ref.Get("valuesFrom").List() {
		if secret := item.Get("secret"); secret.IsScalar() {
			replaceHint(d, secret.Pos, "write `secret: {name: NAME}`")
		}
	}
}

// counterpart returns our form of a field of a helmfile's release or of a HelmRelease, or "".
func counterpart(key string) string {
	switch key {
	case "installed", "condition", "enabled":
		return "overrides: {enabled: false}"
	case "needs", "dependsOn":
		return "dependencyRefs: [COMPONENT]"
	case "values", "set":
		return "overrides: {KEY: VALUE}` or `valuesFiles: [FILE]"
	case "secrets":
		return "valuesFrom: [{sops: FILE}]"
	case "wait", "timeout", "retries":
		return "install: {" + key + ": …}"
	case "postRenderers", "strategicMergePatches", "jsonPatches":
		return "patches: [FILE]"
	case "targetNamespace":
		return "namespace"
	}
	return ""
}

func replaceHint(d *diag.List, pos diag.Pos, hint string) {
	for _, e := range *d {
		if e.Pos == pos && e.Severity == diag.Error {
			e.Hint = hint
		}
	}
}
