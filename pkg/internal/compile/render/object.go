package render

import (
	"errors"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Object is an object of a release.
type Object struct {
	kube.Object
	// File is the chart's file that it came from, and is empty for a recipe's own manifests.
	File string
	// FromCRDs is true for an object that goes in before all others: one of a crds/ folder, or a rendered CRD.
	FromCRDs bool
	// PatchedAt is the last patch that matched it, if any did.
	PatchedAt diag.Pos
	// Encrypted is the document of a SOPS Secret, whose Node has stand-ins for the ciphertext.
	Encrypted *yml.Node
}

// renderedRole is that of the sources in which a chart's objects lie.
const renderedRole = "rendered template"

// IsRendered reports whether a position lies in a chart's output, and so in no file of the user's.
func IsRendered(pos diag.Pos) bool { return pos.Source != nil && pos.Source.Role == renderedRole }

// Bare returns the objects without what is known of their origin.
func Bare(objects []Object) []kube.Object {
	bare := make([]kube.Object, len(objects))
	for i, o := range objects {
		bare[i] = o.Object
	}
	return bare
}

// IsSkipped reports whether Helm leaves an object out, as it does if one of its hook events is unknown.
func (o Object) IsSkipped() bool {
	if o.FromCRDs || len(o.Hooks()) == 0 {
		return false
	}
	for event := range strings.SplitSeq(o.Annotation(kube.HookAnnotation), ",") {
		if !isHookEvent(strings.ToLower(strings.TrimSpace(event))) {
			return true
		}
	}
	return false
}

func isHookEvent(event string) bool {
	switch event {
	case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
		"pre-delete", "post-delete", "test", "test-success":
		return true
	}
	return false
}

// Parse returns the objects in a chart's output, reading it as leniently as Helm does.
func Parse(files []helm.File) ([]Object, error) {
	objects, _, err := parse(files)
	return objects, err
}

func parse(files []helm.File) (objects []Object, blanks []diag.Pos, err error) {
	var d diag.List
	for _, f := range files {
		src := &diag.Source{Name: f.Name, Role: renderedRole, Text: f.Text}
		docs := yml.ParseHelmOutput(src, &d)
		if f.CRDs && len(docs) == 0 {
			blanks = append(blanks, yml.PosAt(src, 0))
		}
		for _, doc := range docs {
			if isBlank(doc) {
				blanks = append(blanks, doc.Pos)
			}
		}
		for _, o := range kube.ChartObjects(docs, &d) {
			objects = append(objects, Object{Object: o, File: f.Name, FromCRDs: f.CRDs})
		}
	}
	for _, e := range d {
		if e.Severity == diag.Error {
			return nil, blanks, errors.New(e.Pos.String() + ", as rendered: " + e.Message)
		}
	}
	return objects, blanks, nil
}

// isBlank reports whether a document is {} or a List without items.
func isBlank(doc *yml.Node) bool {
	if doc.Get("kind").Str() == "List" {
		return !doc.Get("items").Is(yml.List)
	}
	return doc.Is(yml.Map) && doc.IsEmpty()
}
