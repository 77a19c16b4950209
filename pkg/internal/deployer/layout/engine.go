package layout

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// EditableConfigMapFile holds a release's --dynamic values for an engine that reads them from the cluster.
const EditableConfigMapFile = "configmap-values.yaml"

// Git is where a bundle will be committed.
type Git struct{ URL, Revision, Path string }

// Check reports what is wrong with the settings. needed says why the output cannot do without a
// repository, or is empty if it can.
func (g Git) Check(needed string, d *diag.List) {
	if u, err := url.Parse(g.URL); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		d.Errorf(diag.At("--repo"), "the address holds credentials, which would be written into the bundle").WithHint("give them to the engine instead")
	} else if g.URL == "" && needed != "" {
		d.Errorf(diag.Pos{}, "--repo is required: %s", needed).WithHint("name the Git repository that the bundle will be committed to")
	}
	if !fs.ValidPath(path.Clean(g.Path)) {
		d.Errorf(diag.At("--repo-path "+g.Path), "the path must lead from the top of the repository to the bundle").WithHint("write it as in clusters/prod")
	}
}

// Join returns the path in the repository of a file or folder of the bundle.
func (g Git) Join(parts ...string) string {
	return path.Join(append([]string{".", g.Path}, parts...)...)
}

// Header starts an object that a format generates.
type Header struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   Metadata `json:"metadata"`
}

// Metadata is that of a generated object.
type Metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Finalizers  []string          `json:"finalizers,omitempty"`
}

// NewHeader returns the header of an object that is marked as the plan's.
func NewHeader(p *plan.Plan, apiVersion, kind, namespace, name string) Header {
	return Header{apiVersion, kind, Metadata{Name: name, Namespace: namespace, Labels: map[string]string{kube.OwnerLabel: p.Name}}}
}

// ConfigMap holds one text for an engine.
type ConfigMap struct {
	Header
	Data map[string]string `json:"data"`
}

// MaxConfigMapData leaves room in a ConfigMap's 1 MiB for its key.
const MaxConfigMapData = 1<<20 - 1024

// ValuesConfigMap returns a ConfigMap with values as text, in which a null survives any engine.
func ValuesConfigMap(header Header, r *plan.Release, tree *yml.Node, d *diag.List) ConfigMap {
	text := yml.Encode(tree)
	if len(text) > MaxConfigMapData {
		d.Errorf(r.At(), "the values of %s take %d KiB, more than a ConfigMap holds", r.Name, len(text)>>10)
	}
	return ConfigMap{header, map[string]string{ValuesFile: string(text)}}
}

// Embedded returns the documents in the text at a key of a ConfigMap, with their lines in its file.
func Embedded(configMap kube.Object, key string, d *diag.List) []*yml.Node {
	return ParseBlock(configMap.Node.Get("data", key), d)
}

// ParseBlock returns the documents in a block of text, with their lines in its file.
func ParseBlock(text *yml.Node, d *diag.List) []*yml.Node {
	if text == nil {
		return nil
	}
	lines := make([]int32, strings.Count(text.Text, "\n")+1)
	for i := range lines {
		lines[i] = text.Pos.Line + 1 + int32(i)
	}
	return yml.ParseRendered(text.Pos.Source, text.Text, lines, d)
}

// EmbeddedValues returns the values in the ConfigMaps of a file, or nil if the bundle does not have it.
func (s Stored) EmbeddedValues(name string, d *diag.List) *yml.Node {
	var merged *yml.Node
	for _, configMap := range s.Objects(name, d) {
		for _, doc := range Embedded(configMap, ValuesFile, d) {
			merged = yml.Merge(merged, doc)
		}
	}
	return merged
}

// Kustomization returns a kustomization.yaml that lists files.
func Kustomization(resources []string) []byte {
	return yml.Marshal(struct {
		APIVersion string   `json:"apiVersion"`
		Kind       string   `json:"kind"`
		Resources  []string `json:"resources"`
	}{"kustomize.config.k8s.io/v1beta1", "Kustomization", resources})
}

// Shorten returns a name that fits a label value, and that differs wherever the given names do.
func Shorten(name string) string {
	const limit, digits = 63, 8
	if len(name) <= limit {
		return name
	}
	return strings.TrimRight(name[:limit-digits-1], "-.") + "-" + Fingerprint(name)[:digits]
}

// Fingerprint returns hexadecimal digits that stand for a text.
func Fingerprint(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// EngineVersion returns a chart's version as Argo CD and Flux want it: a tag of a registry as it
// is, and a version of an index without its v.
func EngineVersion(c *plan.Chart) string {
	if c.IsOCI() {
		return c.Version
	}
	return strings.TrimPrefix(c.Version, "v")
}

// Annotated returns objects with one more annotation.
func Annotated(objects []kube.Object, key, value string) []kube.Object {
	out := make([]kube.Object, len(objects))
	for i, o := range objects {
		out[i] = o.WithAnnotation(key, value)
	}
	return out
}

// MergedNamespaces returns each of the plan's Namespaces once, for an engine in which an object has one owner.
func MergedNamespaces(p *plan.Plan) []kube.Object {
	var all []kube.Object
	for _, r := range p.Releases {
		all = append(all, r.Namespaces...)
	}
	merged, _ := plan.MergeNamespaces(all)
	return merged
}

// NamespacesOnce returns a plan in which only the first release to declare a Namespace holds it,
// with what all the releases say of it.
func NamespacesOnce(p *plan.Plan) *plan.Plan {
	out := p.Clone()
	unheld := MergedNamespaces(p)
	for _, r := range out.Releases {
		r.Namespaces = nil
		for len(unheld) > 0 && slices.Contains(r.Declares, unheld[0].Name()) {
			r.Namespaces = append(r.Namespaces, unheld[0])
			unheld = unheld[1:]
		}
	}
	return out
}

// RefuseDynamic reports each release with --dynamic values, which a format cannot leave to the cluster.
func RefuseDynamic(p *plan.Plan, hint string, d *diag.List) {
	for _, r := range p.Releases {
		if !r.ClusterValues.IsEmpty() {
			d.Errorf(diag.At("--dynamic"), "this deployer has no place for the dynamic values of %s", r.Name).WithHint("%s", hint)
		}
	}
}
