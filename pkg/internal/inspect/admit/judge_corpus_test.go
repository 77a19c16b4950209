package admit_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const crdKind = "CustomResourceDefinition"

// maxCRDBytes keeps a run short: the server takes most of a second for each request with a larger one.
const maxCRDBytes = 100_000

// corpus holds the sound objects.
type corpus struct {
	// byKind has the built-in kinds.
	byKind map[string][]kube.Object
	// resources are the custom ones, by group and kind.
	resources map[string][]kube.Object
	// withResources are the CRDs that have any.
	withResources []kube.Object
	// donors are the values that the objects have under each key.
	donors map[string][]*yml.Node
}

func readCorpus(t *testing.T, dirs []string, j *judge) *corpus {
	c := &corpus{
		byKind: map[string][]kube.Object{}, resources: map[string][]kube.Object{}, donors: map[string][]*yml.Node{},
	}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			manifests, err := readManifests(filepath.Join(dir, entry.Name()), j.admit.Minor)
			if err != nil {
				t.Logf("%s: %.200v", entry.Name(), err)
				j.leftOut["files that do not render with their default values"]++
			}
			for _, manifest := range manifests {
				var d diag.List
				documents := yml.ParseHelmOutput(&diag.Source{Name: entry.Name(), Text: manifest}, &d)
				for _, o := range kube.ChartObjects(documents, &d) {
					c.add(o, j)
				}
			}
		}
	}
	for _, crd := range c.byKind[crdKind] {
		if len(c.resources[definedBy(crd)]) > 0 {
			c.withResources = append(c.withResources, crd)
		}
	}
	return c
}

func readManifests(path string, minor int) ([]string, error) {
	if !slices.Contains([]string{".tgz", ".gz", ".yaml", ".yml", ".json"}, filepath.Ext(path)) {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	switch filepath.Ext(path) {
	case ".tgz":
		return renderChart(data, minor)
	case ".gz":
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		data, err = io.ReadAll(reader)
		return []string{string(data)}, err
	}
	return []string{string(data)}, nil
}

func renderChart(archive []byte, minor int) ([]string, error) {
	files, err := helm.Unpack(archive)
	if err != nil {
		return nil, err
	}
	chart, err := helm.Load(files)
	if err != nil {
		return nil, err
	}
	served := slices.DeleteFunc(kube.BuiltinAPIs(), func(api kube.API) bool { return !api.ServedBy(minor) })
	output, err := chart.Render(helm.Request{
		Release: "judge", Namespace: "judge", Values: yml.NewMap(diag.Pos{}), IgnoreFail: true, ForMissing: "missing",
		KubeVersion: "1." + strconv.Itoa(minor) + ".0", APIVersions: kube.Discovery(served),
	})
	if err != nil {
		return nil, err
	}
	var manifests []string
	for _, file := range output.Files {
		if !strings.HasSuffix(file.Name, ".txt") {
			manifests = append(manifests, file.Text)
		}
	}
	return manifests, nil
}

func (c *corpus) add(o kube.Object, j *judge) {
	o.Node = literal(string(o.Node.SentJSON())).Delete(yml.Keys("status"))
	isBuiltin := slices.ContainsFunc(kube.BuiltinAPIs(), func(api kube.API) bool {
		return api.APIVersion == o.APIVersion() && api.Kind == o.Kind() && api.ServedBy(j.admit.Minor)
	})
	if o.Kind() == crdKind {
		o.Node = withoutDescriptions(o.Node)
		if len(o.Node.AppendJSON(nil)) > maxCRDBytes {
			j.leftOut["CRDs of over 100 kB without their descriptions"]++
			return
		}
	}
	if isBuiltin {
		c.byKind[o.Kind()] = append(c.byKind[o.Kind()], o)
	} else {
		key := kube.Group(o.APIVersion()) + "/" + o.Kind()
		c.resources[key] = append(c.resources[key], o)
	}
	c.addDonors(o.Node)
}

func withoutDescriptions(n *yml.Node) *yml.Node {
	kept := *n
	kept.Fields = nil
	kept.Items = nil
	for _, item := range n.List() {
		kept.Items = append(kept.Items, withoutDescriptions(item))
	}
	for _, entry := range n.Entries() {
		if entry.Key != "description" || !entry.Value.Is(yml.String) {
			entry.Value = withoutDescriptions(entry.Value)
			kept.Fields = append(kept.Fields, entry)
		}
	}
	return &kept
}

func (c *corpus) addDonors(n *yml.Node) {
	for _, item := range n.List() {
		c.addDonors(item)
	}
	for _, entry := range n.Entries() {
		if entry.Key != "openAPIV3Schema" {
			c.donors[entry.Key] = append(c.donors[entry.Key], entry.Value)
			c.addDonors(entry.Value)
		}
	}
}

// rotation returns the order in which kinds take turns. CRDs and custom resources get a sixth of the turns each.
func (c *corpus) rotation(only string) []string {
	var kinds []string
	for i, kind := range slices.Sorted(maps.Keys(c.byKind)) {
		if i%4 == 0 && len(c.byKind[crdKind]) > 0 {
			kinds = append(kinds, crdKind, "custom")
		}
		if kind != crdKind {
			kinds = append(kinds, kind)
		}
	}
	isUnwanted := func(kind string) bool { return only != "" && !slices.Contains(strings.Split(only, ","), kind) }
	return slices.DeleteFunc(kinds, isUnwanted)
}

func definedBy(crd kube.Object) string {
	return crd.Node.Get("spec", "group").Str() + "/" + crd.Node.Get("spec", "names", "kind").Str()
}

// resourceOf returns a resource of a CRD. A generated one may be invalid.
func (c *corpus) resourceOf(crd kube.Object, m *mutator, mustGenerate bool) kube.Object {
	if resources := c.resources[definedBy(crd)]; len(resources) > 0 && !mustGenerate {
		return pick(m.random, resources)
	}
	spec := crd.Node.Get("spec")
	version := pick(m.random, spec.Get("versions").List()).Get("name").Str()
	o := kube.New(spec.Get("group").Str()+"/"+version, spec.Get("names", "kind").Str(), "generated", diag.Pos{})
	if schema := schemaOf(crd.Node, version).Get("properties", "spec"); schema != nil {
		o.Node = o.Node.With("spec", m.generate(shapeOfSchema(schema), "spec", 0))
	}
	return o
}

func schemaOf(crd *yml.Node, version string) *yml.Node {
	for _, v := range crd.Get("spec", "versions").List() {
		if v.Get("name").Str() == version {
			return v.Get("schema", "openAPIV3Schema")
		}
	}
	return nil
}
