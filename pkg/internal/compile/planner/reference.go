package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	// maxReferenceSize keeps labels and names from multiplying the size of a file without bound.
	maxReferenceSize = 1024
	// maxReferredFileSize is also the most that a ConfigMap or a Secret holds.
	maxReferredFileSize = 1 << 20
)

// References holds what each ${aicr:…} stands for in one bundle, and notes which variables are read.
// It is not safe for concurrent use.
type References struct {
	// texts are what the recipe itself says, by name.
	texts map[string]string
	vars  *variables
	files *catalog.Files
}

// ReferencesOf returns the references of a recipe. A disabled component keeps its own, since the
// cluster is expected to have it there already.
func ReferencesOf(r *resolve.Recipe, bundleName string) References {
	texts := map[string]string{"cluster.name": bundleName}
	for key, value := range r.Criteria.Labels {
		texts["labels."+key] = value
	}
	for _, ref := range r.ComponentRefs {
		texts["components."+ref.Name+".namespace"] = namespaceOf(ref)
		if version := cmp.Or(ref.Version, ref.Tag); version != "" {
			texts["components."+ref.Name+".version"] = version
		}
	}
	return References{texts: texts, vars: newVariables(r), files: r.Catalog.Files}
}

func namespaceOf(ref *spec.Ref) string {
	return cmp.Or(ref.Namespace, strings.ReplaceAll(ref.Name, ".", "-"))
}

// evaluate returns the value of a text, which has the type of its reference if it is just one. It returns
// nil for a value that is left out. What a reference brings in is never searched for more.
func (r References) evaluate(text string, pos diag.Pos, d *diag.List) *yml.Node {
	pieces, valid := parseReferences(text, pos, d)
	if reference, isSole := soleReference(pieces); isSole {
		return r.valueOf(reference, false, pos, d)
	}
	if !valid {
		return yml.Text("", pos)
	}
	return r.join(pieces, pos, d)
}

// evaluateText is evaluate for a place that takes only text.
func (r References) evaluateText(text string, pos diag.Pos, d *diag.List) *yml.Node {
	pieces, _ := parseReferences(text, pos, d)
	return r.join(pieces, pos, d)
}

func parseReferences(text string, pos diag.Pos, d *diag.List) ([]piece, bool) {
	pieces, err := splitReferences(text)
	if err != nil {
		d.Errorf(pos, "%v", err).WithHint("end it with }, or write $%s for the text itself", referenceStart)
	}
	return pieces, err == nil
}

// join returns the pieces as one text, or nil if one of them is left out.
func (r References) join(pieces []piece, pos diag.Pos, d *diag.List) *yml.Node {
	var out strings.Builder
	isLeftOut := false
	for _, p := range pieces {
		if !p.isReference {
			out.WriteString(p.text)
			continue
		}
		value := r.valueOf(p.text, true, pos, d)
		isLeftOut = isLeftOut || value == nil
		out.WriteString(value.Str())
	}
	if isLeftOut {
		return nil
	}
	return yml.Text(out.String(), pos)
}

// valueOf returns what one reference stands for, or nil if it is left out.
func (r References) valueOf(reference string, inText bool, pos diag.Pos, d *diag.List) *yml.Node {
	if rest, isVar := strings.CutPrefix(reference, varPrefix); isVar {
		return r.variable(rest, inText, pos, d)
	}
	if name, isFile := strings.CutPrefix(reference, filePrefix); isFile {
		return r.file(name, pos, d)
	}
	return yml.Text(r.lookup(reference, pos, d), pos)
}

func (r References) variable(text string, inText bool, pos diag.Pos, d *diag.List) *yml.Node {
	ref, err := parseVarReference(text)
	if err != nil {
		d.Errorf(pos, "%v", err).
			WithHint("write %svars.KEY}; after the key may come :text, and then :-FALLBACK or :omit", referenceStart)
		return yml.Text("", pos)
	}
	inText = inText || ref.asText
	value := r.vars.read(ref.path, pos)
	switch {
	case hasValue(value):
	case ref.omit:
		return nil
	case ref.hasFallback:
		return r.fallback(ref.fallback, inText, pos, d)
	case !value.Is(yml.String):
		r.vars.reportMissing(ref.path, pos, d)
		return yml.Text(referenceStart+varPrefix+text+"}", pos)
	}
	if inText && isCollection(value) {
		d.Errorf(pos, "the variable %s is %s, which cannot be part of a text", ref.path, value.Kind).
			WithHint("make the reference the whole value, or name one entry, as in vars.KEY.FIELD or vars.KEY[0]")
		return yml.Text("", pos)
	}
	if inText {
		value = yml.Text(value.Text, pos)
	}
	return r.vars.spend(value, pos, d)
}

// fallback is typed as the value of a --var is, unless it has references of its own.
func (r References) fallback(text string, inText bool, pos diag.Pos, d *diag.List) *yml.Node {
	if inText {
		return r.evaluateText(text, pos, d)
	}
	if strings.Contains(text, referenceStart) {
		return r.evaluate(text, pos, d)
	}
	return yml.ParseSetValue(text, pos)
}

// file returns the text of a file in the catalog. Its path may have references of its own.
func (r References) file(written string, pos diag.Pos, d *diag.List) *yml.Node {
	var problems diag.List
	name := r.evaluateText(written, pos, &problems)
	d.Add(problems)
	if name == nil {
		return nil
	}
	standIn := yml.Text(referenceStart+filePrefix+written+"}", pos)
	if problems.HasErrors() {
		return standIn
	}
	src := r.readFile(name.Text, pos, d)
	if src == nil {
		return standIn
	}
	return r.vars.spend(yml.Text(src.Text, pos), pos, d)
}

func (r References) readFile(name string, pos diag.Pos, d *diag.List) *diag.Source {
	if name == "" {
		d.Errorf(pos, "the reference names no file").WithHint("write %sfile:PATH}", referenceStart)
		return nil
	}
	var problems diag.List
	src := r.files.Text(name, pos, &problems)
	for _, problem := range problems {
		if problem.Pos != pos { // binary data, whose line is of no use to anyone
			d.Errorf(pos, "%s is not UTF-8 text, so YAML cannot hold it", problem.Pos.File()).
				WithHint("save it as UTF-8; encode binary data, for example as base64")
			return nil
		}
	}
	d.Add(problems)
	if src != nil && len(src.Text) > maxReferredFileSize {
		d.Errorf(pos, "%s is over the limit of %d MiB for a reference", src.Name, maxReferredFileSize>>20).
			WithHint("no ConfigMap, Secret or Helm release would hold it; split the file")
		return nil
	}
	return src
}

func (r References) lookup(name string, pos diag.Pos, d *diag.List) string {
	value, known := r.texts[name]
	if len(value) > maxReferenceSize {
		d.Errorf(pos, "%s%s} is over the limit of %d bytes", referenceStart, name, maxReferenceSize).
			WithHint("write a long text in the values themselves")
		return ""
	}
	if known {
		return value
	}
	if strings.Contains(name, ":-") && !diag.IsTypo(firstWord(name), "vars") {
		d.Errorf(pos, "only a variable takes a fallback").WithHint("write %svars.KEY:-FALLBACK}", referenceStart)
		return ""
	}
	if key, isLabel := strings.CutPrefix(name, "labels."); isLabel {
		d.Errorf(pos, "the cluster has no label %s", key).
			WithID(diag.UnknownLabel).
			WithHint("give it with --label %s=VALUE", key)
		return ""
	}
	r.reportUnknown(name, pos, d)
	return ""
}

func (r References) reportUnknown(name string, pos diag.Pos, d *diag.List) {
	e := d.Errorf(pos, "unknown reference %s%s}", referenceStart, name)
	word := firstWord(name)
	for _, prefix := range []string{varPrefix, filePrefix} {
		meant := firstWord(prefix)
		if word != name && (word == meant || diag.IsTypo(word, meant)) {
			e.WithHint("did you mean %s%s%s}?", referenceStart, prefix, name[len(word)+1:])
			return
		}
	}
	e.WithChoices(name, append(slices.Collect(maps.Keys(r.texts)), varPrefix+"KEY", filePrefix+"PATH"))
}

// firstWord returns a text up to its first dot or colon.
func firstWord(text string) string { return text[:strings.IndexAny(text+".", ".:")] }

// warnMisspelt reports a known reference whose start is not quite ${aicr:, so that it stays as text.
func (r References) warnMisspelt(n *yml.Node, d *diag.List) {
	for _, rest := range strings.Split(n.Text, "${")[1:] {
		written, _, closed := strings.Cut(rest, "}")
		prefix := firstWord(written)
		if closed && r.vars.all.Get(prefix) != nil && !strings.HasPrefix(written, varPrefix) {
			// Only a remark, since the text may be meant for a shell or for the application.
			d.Infof(n.Pos, "${%s} stays as text, though there is a variable %s", shorten(written), prefix).
				WithHint("for its value, write %s%s%s}", referenceStart, varPrefix, prefix)
			continue
		}
		if !closed || prefix == written || strings.HasPrefix("${"+written, referenceStart) {
			continue
		}
		name := strings.TrimSpace(written[len(prefix)+1:])
		prefix = strings.TrimSpace(prefix)
		lacksStart := prefix+"." == varPrefix
		if lacksStart {
			name = varPrefix + name
		}
		if (lacksStart || prefix == "aicr" || diag.IsTypo(prefix, "aicr")) && r.knows(name) {
			d.Warnf(n.Pos, "${%s} is not a reference, so it stays as text", shorten(written)).
				WithHint("write %s%s}", referenceStart, name)
		}
	}
}

// knows reports whether a reference would have a value.
func (r References) knows(name string) bool {
	if rest, isVar := strings.CutPrefix(name, varPrefix); isVar {
		ref, err := parseVarReference(rest)
		return err == nil && r.vars.all.Lookup(ref.path) != nil
	}
	if file, isFile := strings.CutPrefix(name, filePrefix); isFile {
		_, err := r.files.Stat(file)
		return err == nil
	}
	_, known := r.texts[name]
	return known
}

// warnUnreplaced reports each reference in a tree that is taken as it is. where names the kind of place.
func warnUnreplaced(root *yml.Node, where string, d *diag.List) {
	root.Walk(func(_ yml.Path, n *yml.Node) bool {
		WarnIfReference(n.Text, n.Pos, where, d)
		for _, f := range n.Fields {
			WarnIfReference(f.Key, f.Pos, where, d)
		}
		return true
	})
}

// WarnIfReference reports a reference in a text that is taken as it is. where names the kind of place.
func WarnIfReference(text string, pos diag.Pos, where string, d *diag.List) {
	_, rest, found := strings.Cut(text, referenceStart)
	if !found {
		return
	}
	name := rest[:strings.IndexAny(rest+"}", "} \n")]
	d.Warnf(pos, "%s%s} is not replaced in %s", referenceStart, shorten(name), where).
		WithHint("write the value itself; references work in values, and in manifests other than *.raw.yaml")
}
