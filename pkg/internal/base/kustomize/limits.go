package kustomize

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The limits of one build. Kustomize reads a base anew for each kustomization that names it, and
// compares each object with all others.
const (
	maxDocuments = 3000
	maxReadSize  = 64 << 20
)

// readCount is what a build has read so far.
type readCount struct{ documents, size int }

// checkLimits withholds a file that is too much for Kustomize, which has no limits of its own.
// problems are those that parsing it gave.
func (f *fileSystem) checkLimits(src *diag.Source, docs []*yml.Node, problems diag.List) {
	for _, problem := range problems {
		if problem.ID == diag.OverLimit {
			f.diagnostics.Add(diag.List{problem})
		}
	}
	f.read.size += len(src.Text)
	for _, doc := range docs {
		f.read.documents += max(len(doc.Get("items").List()), 1)
		doc.Walk(f.checkInlineYAML)
	}
	if f.read.documents > maxDocuments || f.read.size > maxReadSize {
		const message = "with this file, the Kustomize build is over the limit of %d documents or %d MiB"
		f.diagnostics.Errorf(diag.Pos{Source: src}, message, maxDocuments, maxReadSize>>20).
			WithHint("a file counts each time that it is included; split the component")
	}
}

// checkInlineYAML looks into the texts that Kustomize parses in their turn, such as patches.
func (f *fileSystem) checkInlineYAML(at yml.Path, n *yml.Node) bool {
	if n.Kind != yml.String || len(at) == 0 {
		return true
	}
	if field := fieldName(at); field == "patch" || takesInlineObject(field) {
		if err := yml.CheckAliases(n.Text); err != nil {
			f.diagnostics.Errorf(n.Pos, "%v", err)
		}
	}
	return true
}
