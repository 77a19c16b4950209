package kustomize

import (
	"os"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// DeprecatedField identifies the warning for a field that Kustomize means to drop.
const DeprecatedField diag.ID = "deprecated-kustomize-field"

// successorOf returns what takes the place of a deprecated field, or "". Kustomize ignores a key's case.
func successorOf(field string) string {
	switch strings.ToLower(field) {
	case "bases":
		return "resources"
	case "commonlabels":
		return "labels, with includeSelectors: true"
	case "imagetags":
		return "images"
	case "patchesjson6902", "patchesstrategicmerge":
		return "patches"
	case "vars":
		return "replacements"
	}
	return ""
}

// warnDeprecated says as a diagnostic what Kustomize is about to print of a kustomization.
func (f *fileSystem) warnDeprecated(kustomization *yml.Node) {
	for _, field := range kustomization.Entries() {
		successor := successorOf(field.Key)
		if successor == "" || field.Value.Is(yml.Null) {
			continue
		}
		f.diagnostics.Warnf(field.Pos, "Kustomize has deprecated %s", field.Key).
			WithID(DeprecatedField).
			WithHint("use %s; `kustomize edit fix` rewrites the file", successor)
		f.muteStderr()
	}
}

// muteStderr lasts until unmuteStderr. Kustomize has no option for its notices, and writes them to
// os.Stderr; a nil file refuses that. Whoever has kept the real one can still print.
//
//nolint:forbidigo // it keeps the library from printing
func (f *fileSystem) muteStderr() {
	if f.unmute != nil {
		return
	}
	stderr := os.Stderr
	os.Stderr = nil
	f.unmute = func() { os.Stderr = stderr }
}

func (f *fileSystem) unmuteStderr() {
	if f.unmute != nil {
		f.unmute()
	}
}
