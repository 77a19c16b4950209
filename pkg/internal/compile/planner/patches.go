package planner

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// targetedPatch is a document of a patch file that says what it applies to apart from the patch itself.
type targetedPatch struct {
	Target *plan.PatchTarget `json:"target"`
	// Patch is the patch itself, or its text.
	Patch *yml.Node `json:"patch" required:"true"`
}

// patches returns the patches on the output of the component's chart, in order.
func (c *component) patches() []plan.Patch {
	var patches []plan.Patch
	for _, file := range c.ref.Node.Get("patches").List() {
		src := c.files().Text(file.Text, file.Pos, c.d)
		if src == nil {
			continue
		}
		var found diag.List
		documents := yml.ParseForHelm(src, &found)
		if len(documents) == 0 && !found.HasErrors() {
			found.Warnf(file.Pos, "%s holds no patch", file.Text).WithHint("remove it from the list")
		}
		for _, doc := range kustomize.SplitPatches(documents) {
			patches = append(patches, c.patch(doc, &found))
		}
		c.d.Add(found)
	}
	return patches
}

const unnamedPatchHint = "give it apiVersion, kind and metadata.name, or write a map with `target` and `patch`"

func (c *component) patch(doc *yml.Node, d *diag.List) plan.Patch {
	if sops.IsEncrypted(doc) {
		c.refuseCiphertext(doc, "this is", encryptedValuesHint)
		return plan.Patch{}
	}
	if doc.Get("kind") != nil {
		doc = c.references.Expand(doc, d)
		c.refuseCiphertext(doc, "this is", encryptedValuesHint)
		checkNamesObject(doc, d)
		return plan.Patch{Text: string(yml.Encode(doc)), Pos: doc.At("kind")}
	}
	if doc.Get("patch") == nil && doc.Get("target") == nil {
		d.Errorf(doc.Pos, "this patch does not say what it applies to").WithHint(unnamedPatchHint)
		return plan.Patch{}
	}
	var given targetedPatch
	yml.Decode(doc.With("target", c.patchTarget(doc.Get("target"), d)), &given, d)
	if given.Patch.IsEmpty() {
		return plan.Patch{}
	}
	body := c.patchBody(doc.Get("patch"), d)
	c.refuseCiphertext(body, "this is", encryptedValuesHint)
	checkOperations(body, d)
	if body != nil && given.Target == nil {
		checkNamesObject(body, d)
	}
	return plan.Patch{Target: given.Target, Text: string(yml.Encode(body)), Pos: doc.At("target")}
}

// patchTarget replaces the references in a target. One that left out a field would widen the patch.
func (c *component) patchTarget(written *yml.Node, d *diag.List) *yml.Node {
	target := c.references.Expand(written, d)
	for _, field := range written.Entries() {
		if field.Value.Str() != "" && target.Get(field.Key).Str() == "" {
			d.Errorf(field.Value.Pos, "the target's %s has no value, so the patch would reach more objects", field.Key).
				WithHint("give the variable a value, or list the patch only in the overlays that need it")
		}
	}
	return target
}

// checkOperations reports a JSON patch operation that lacks its value, for which Kustomize would write a null.
func checkOperations(body *yml.Node, d *diag.List) {
	for _, operation := range body.List() {
		name := operation.Get("op").Str()
		if (name == "add" || name == "replace") && operation.Get("value") == nil {
			d.Errorf(operation.Pos, "this %s operation has no value", name).
				WithHint("give it a `value`; :omit can leave out a field only in a strategic merge patch")
		}
	}
}

// patchBody parses a patch's text, so that a reference in it is replaced as a value and not as YAML.
func (c *component) patchBody(text *yml.Node, d *diag.List) *yml.Node {
	if !text.IsScalar() {
		return c.references.Expand(text, d)
	}
	lines := make([]int32, strings.Count(text.Text, "\n")+1)
	isBlock := len(lines) > 1
	for i := range lines {
		lines[i] = text.Pos.Line
		if isBlock {
			lines[i] += int32(i) + 1
		}
	}
	var found diag.List
	documents := yml.ParseRendered(text.Pos.Source, text.Text, lines, &found)
	d.Add(found)
	if found.HasErrors() {
		return nil
	}
	if len(documents) != 1 || documents[0].IsScalar() {
		d.Errorf(text.Pos, "a patch is one document: a list of operations, or a part of an object").
			WithHint("give each patch its own `target` and `patch`, with --- between them")
		return nil
	}
	return c.references.Expand(documents[0], d)
}

func checkNamesObject(patch *yml.Node, d *diag.List) {
	for _, field := range []*yml.Node{patch.Get("apiVersion"), patch.Get("kind"), patch.Get("metadata", "name")} {
		if field.Str() == "" {
			d.Errorf(patch.Pos, "this patch does not say what it applies to").WithHint(unnamedPatchHint)
			return
		}
	}
}
