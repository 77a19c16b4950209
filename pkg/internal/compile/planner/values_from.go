package planner

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const defaultSecretKey = "values.yaml"

// valuesFrom returns the sources of the values that only the installer reads.
func (c *component) valuesFrom() []plan.ValueSource {
	var sources []plan.ValueSource
	for i, given := range c.ref.ValuesFrom {
		var found diag.List
		source := c.valueSource(given, i, &found)
		c.d.Add(found)
		if !found.HasErrors() {
			c.checkOverlap(source)
			sources = append(sources, source)
		}
	}
	return sources
}

func (c *component) valueSource(given spec.ValueSource, index int, d *diag.List) plan.ValueSource {
	if slices.ContainsFunc(given.Path, func(step yml.Step) bool { return step.Index >= 0 }) {
		d.Errorf(given.At("path"), "the path %s leads into a list, which Helm replaces whole", given.Path).
			WithHint("put the whole list into a SOPS file, or into a Secret's values file")
	}
	warnUnreplaced(given.Node.Get("path"), "a path", d)
	expanded := c.references.Expand(given.Node.With("path", nil), d)
	if d.HasErrors() {
		return plan.ValueSource{}
	}
	source := plan.ValueSource{Path: given.Path}
	switch {
	case given.Secret != nil:
		source.Kind = plan.FromSecret
		source.Name = expanded.Get("secret", "name").Str()
		source.Key = cmp.Or(expanded.Get("secret", "key").Str(), defaultSecretKey)
		source.Pos = given.At("secret", "name")
		checkSecretKey(source, given, d)
	case given.Env != "":
		source.Kind = plan.FromEnv
		source.Name = expanded.Get("env").Str()
		source.Pos = given.At("env")
		if len(validation.IsCIdentifier(source.Name)) > 0 {
			d.Errorf(source.Pos, "this cannot name an environment variable").
				WithHint("write the bare name, in letters, digits and underscores, without a $")
		}
	default:
		source.Kind = plan.FromSOPS
		source.Name = path.Clean(expanded.Get("sops").Str())
		source.Pos = given.At("sops")
		source.File = c.encryptedValues(source, fmt.Sprintf("secrets/values-%d.sops.yaml", index+1), d)
	}
	return source
}

func checkSecretKey(source plan.ValueSource, given spec.ValueSource, d *diag.List) {
	if !kube.IsSubdomain(source.Name) {
		d.Errorf(source.Pos, "%q cannot name a Secret", source.Name).
			WithHint("use lower-case letters, digits, dashes and dots; the Secret lies in the release's namespace")
	}
	if len(validation.IsConfigMapKey(source.Key)) > 0 {
		d.Errorf(given.At("secret", "key"), "%q cannot be a Secret's key", source.Key).
			WithHint("use letters, digits, dashes, underscores and dots")
	} else if source.Path == nil && path.Ext(source.Key) == "" && !strings.Contains(source.Key, "values") {
		d.Infof(given.At("secret", "key"), "the %s is read as a whole values file", source).
			WithHint("if it holds one value, add the `path` that it sets")
	}
}

// encryptedValues returns a SOPS values file of the catalog, under the name that it has in the bundle.
func (c *component) encryptedValues(source plan.ValueSource, name string, d *diag.List) plan.EncryptedFile {
	src := c.files().Text(source.Name, source.Pos, d)
	if src == nil {
		return plan.EncryptedFile{}
	}
	documents := yml.Parse(src, d)
	switch {
	case d.HasErrors():
	case len(documents) == 0 || !sops.IsEncrypted(documents[0]):
		d.Errorf(source.Pos, "%s is not a YAML or JSON file that SOPS has encrypted", source.Name).
			WithHint("run `sops encrypt --in-place` on it; plain values belong in valuesFiles")
	case len(documents) > 1:
		d.Errorf(documents[1].Pos, "a values file holds one document").
			WithHint("give each its own file, and its own entry in valuesFrom")
	case isSecretManifest(documents[0]):
		d.Errorf(source.Pos, "%s holds a Secret, not values", source.Name).
			WithHint("list it in preManifestFiles, and refer to it here with `secret`")
	case strings.Contains(src.Text, referenceStart):
		warnUnreplaced(documents[0], "an encrypted file", d)
	}
	return plan.EncryptedFile{Name: name, Text: src.Text, Documents: documents}
}

// checkOverlap reports the other uses of a value that the source will replace.
func (c *component) checkOverlap(source plan.ValueSource) {
	name := c.ref.Name
	for _, a := range slices.Concat(c.flags.set[name], c.flags.structured[name], c.flags.dynamic[name]) {
		if replaces(source, a.path) {
			c.d.Warnf(a.pos, "this has no effect: the %s is laid over %s", source, a.path).
				WithNote(source.Pos, "this one wins")
		}
	}
	for _, read := range c.manifestValues() {
		if replaces(source, read) {
			c.d.Errorf(source.Pos, "a manifest of %s reads %s, which the %s sets at install time", name, read, source).
				WithHint("manifests are rendered when the bundle is built; have this one refer to a Secret instead")
		}
	}
}

// replaces reports whether a source is known to set the whole of a value.
func replaces(source plan.ValueSource, value yml.Path) bool {
	if source.Kind != plan.FromSOPS {
		return source.Path != nil && value.HasPrefix(source.Path)
	}
	node := sops.StandIn(source.File.Documents[0])
	for i := range value {
		node = node.Lookup(value[i : i+1])
		if node != nil && !node.Is(yml.Map) {
			return true
		}
	}
	return false
}

// secretMakers holds the release whose manifests declare each Secret so far.
type secretMakers map[kube.ID]string

func (m secretMakers) note(r plan.Release) {
	manifests, _ := r.Manifests()
	objects := manifests.Objects()
	for _, file := range manifests.Encrypted {
		objects = append(objects, file.Secrets()...)
	}
	for _, o := range objects {
		if isSecretManifest(o.Node) {
			m[kube.ID{Kind: "Secret", Namespace: cmp.Or(o.Namespace(), r.Namespace), Name: o.Name()}] = r.Name
		}
	}
}

// link has a release wait for those that make the Secrets of its valuesFrom.
func (m secretMakers) link(r plan.Release) plan.Release {
	chart, ok := r.Chart()
	if !ok || len(chart.ValuesFrom) == 0 {
		return r
	}
	chart.ValuesFrom = slices.Clone(chart.ValuesFrom)
	for i, source := range chart.ValuesFrom {
		if source.Kind == plan.FromSecret {
			maker := m[kube.ID{Kind: "Secret", Namespace: r.Namespace, Name: source.Name}]
			chart.ValuesFrom[i].MadeBy = maker
			r.Needs = addNeed(r.Needs, maker)
		}
	}
	r.Content = chart
	return r
}
