package kustomize

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// checkFile reports the remote references of a kustomization or of a plugin's configuration.
func (f *fileSystem) checkFile(name string, data []byte) {
	if slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		for _, doc := range f.parseFile(name, data, &f.diagnostics) {
			f.lastKustomization = doc
			f.warnDeprecated(doc)
			refuseRemote(doc, &f.diagnostics)
			refuseRemoteInPlugins(doc, &f.diagnostics)
		}
		return
	}
	// Other files may be anything, such as a generator's input, so they need not parse.
	var syntaxErrors diag.List
	for _, doc := range f.parseFile(name, data, &syntaxErrors) {
		refuseRemoteInPlugins(doc, &f.diagnostics)
	}
	if ext := path.Ext(name); ext == ".yaml" || ext == ".yml" {
		f.syntaxErrors.Add(syntaxErrors)
	}
}

func (f *fileSystem) parseFile(name string, data []byte, d *diag.List) []*yml.Node {
	src := yml.NewSource(f.tree.Name(name), data, d)
	if src == nil {
		return nil
	}
	var problems diag.List
	docs := yml.Parse(src, &problems)
	d.Add(problems)
	f.checkLimits(src, docs, problems)
	return docs
}

// refuseRemoteInPlugins is refuseRemote for a document that configures a plugin or lists such ones.
func refuseRemoteInPlugins(doc *yml.Node, d *diag.List) {
	if doc.Get("apiVersion").Str() == konfig.BuiltinPluginApiVersion {
		refuseRemote(doc, d)
	}
	for _, item := range doc.Get("items").List() {
		refuseRemoteInPlugins(item, d)
	}
}

// refuseRemote reports each path in doc that Kustomize would fetch.
func refuseRemote(doc *yml.Node, d *diag.List) {
	doc.Walk(func(at yml.Path, n *yml.Node) bool {
		if n.Kind == yml.String && len(at) > 0 {
			refuseRemoteValue(fieldName(at), n, d)
		}
		return true
	})
}

func refuseRemoteValue(field string, value *yml.Node, d *diag.List) {
	if !takesPath(field) {
		return
	}
	if takesInlineObject(field) && isInlineObject(value) {
		for _, doc := range parseAt(value.Pos, value.Text, d) {
			refuseRemoteInPlugins(doc, d)
		}
		return
	}
	if isRemote(value.Text) {
		d.Errorf(value.Pos, "the kustomization refers to the remote %s, which is never fetched unasked", value.Text).
			WithHint("copy it into the catalog, or make it the component's `source`")
	}
}

// fieldName returns the key of a value or of the list that it is in. Kustomize ignores its case.
func fieldName(at yml.Path) string {
	step := at[len(at)-1]
	if step.Index >= 0 && len(at) > 1 {
		step = at[len(at)-2]
	}
	return strings.ToLower(step.Key)
}

func takesPath(field string) bool {
	switch field {
	case "resources", "bases", "components", "crds", "configurations", "path", "files", "env", "envs", "targetfilepath":
		return true
	}
	return takesInlineObject(field)
}

// takesInlineObject reports whether a field takes the text of an object in place of a path.
func takesInlineObject(field string) bool {
	switch field {
	case "generators", "transformers", "validators", "patchesstrategicmerge", "paths":
		return true
	}
	return false
}

func isInlineObject(value *yml.Node) bool {
	docs := parseAt(value.Pos, value.Text, &diag.List{})
	return len(docs) > 0 && docs[0].Get("apiVersion") != nil
}

// isRemote accepts more than Kustomize would clone or download, never less.
func isRemote(ref string) bool {
	ref = strings.ToLower(ref)
	host, _, _ := strings.Cut(ref, "/")
	return strings.Contains(ref, "://") || strings.ContainsAny(host, ":@") || host == "github.com"
}
