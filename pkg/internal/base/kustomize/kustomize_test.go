package kustomize

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
)

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: v}}"

type tree struct{ fstest.MapFS }

func (tree) Name(path string) string { return path }

// build returns the objects and diagnostics of app/. other is the text of app/other.yaml and of
// base/kustomization.yaml.
func build(kustomization, other string, patches ...string) ([]kube.Object, diag.List) {
	files := tree{fstest.MapFS{
		"app/kustomization.yaml":  {Data: []byte(kustomization)},
		"app/a.yaml":              {Data: []byte(configMap)},
		"app/other.yaml":          {Data: []byte(other)},
		"base/kustomization.yaml": {Data: []byte(other)},
	}}
	var list []Patch
	for i, text := range patches {
		name := fmt.Sprintf("patch-%d.yaml", i)
		list = append(list, Patch{Pos: diag.At(name), Source: &diag.Source{Name: name, Text: text}})
	}
	var d diag.List
	objects := Build(files, "app", list, diag.At("overlay.yaml"), &d)
	return objects, d
}

func TestRemoteReferencesAreRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("fetched %s", r.URL)
	}))
	defer server.Close()
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: \"URL\"}"
	for _, c := range []struct{ kustomization, other, path, file string }{
		{`resources: ["URL"]`, "", "/a.yaml", "app/kustomization.yaml"},
		{`resources: ["URL"]`, "", "/a.yaml?apiVersion=v1", "app/kustomization.yaml"},
		{`transformers: ["URL"]`, "", "/apiVersion.yaml", "app/kustomization.yaml"},
		{`Components: ["URL"]`, "", "/org/repo.git//base?ref=v1", "app/kustomization.yaml"},
		{`patches: [{path: "URL"}]`, "", "/a.yaml", "app/kustomization.yaml"},
		{`configMapGenerator: [{name: a, envs: ["URL"]}]`, "", "/a.env", "app/kustomization.yaml"},
		{"transformers: ['" + plugin + "']", "", "/a.yaml", "app/kustomization.yaml"},
		{"transformers: [other.yaml]", plugin, "/a.yaml", "app/other.yaml"},
		{"resources: [../base]", `resources: ["URL"]`, "/a.yaml", "base/kustomization.yaml"},
	} {
		url := server.URL + c.path
		objects, d := build(strings.ReplaceAll(c.kustomization, "URL", url), strings.ReplaceAll(c.other, "URL", url))
		want := "the kustomization refers to the remote " + url + ", which is never fetched unasked"
		d = d.Sorted()
		if objects != nil || len(d) != 1 || d[0].Message != want || d[0].Pos.File() != c.file || d[0].Pos.Line != 1 {
			t.Errorf("%s gave:\n%s\nwant at %s:1: %s", c.kustomization, d, c.file, want)
		}
	}
}

func TestInlineTransformerApplies(t *testing.T) {
	objects, d := build(`
resources: [a.yaml]
transformers:
  - '{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p},
    prefix: x-, fieldSpecs: [{path: metadata/name}]}'`, "")
	if len(d) > 0 || len(objects) != 1 || objects[0].Name() != "x-a" {
		t.Errorf("got %s%s", d, kube.Encode(objects))
	}
}

func TestDiagnostics(t *testing.T) {
	for _, c := range []struct{ name, kustomization, patch, want string }{
		{
			name:          "outside the catalog",
			kustomization: "resources: [../../a.yaml]",
			patch:         configMap,
			want: `overlay.yaml: error: Kustomize cannot build app: accumulating resources: ` +
				`accumulation err='accumulating resources from '../../a.yaml': open /a.yaml: file does not exist': ` +
				`must build at directory: not a valid directory: open /a.yaml: file does not exist
  app/kustomization.yaml:1:13: note: it is named here
    1 | resources: [../../a.yaml]
      |             ^
  hint: every file that it names must be inside the catalog
`,
		},
		{
			name:          "patch that changes nothing",
			kustomization: "resources: [a.yaml]",
			patch:         configMap,
			want:          "patch-0.yaml: warning: the patch changes nothing\n  hint: check its target\n",
		},
		{
			name:          "patch for nothing",
			kustomization: "resources: [a.yaml]",
			patch:         "{apiVersion: v1, kind: Secret, metadata: {name: b}}",
			want: `patch-0.yaml: error: Kustomize cannot build app: ` +
				`no resource matches strategic merge patch "Secret.v1.[noGrp]/b.[noNs]": ` +
				`no matches for Id Secret.v1.[noGrp]/b.[noNs]; ` +
				`failed to find unique target for patch Secret.v1.[noGrp]/b.[noNs]
  hint: it builds without this patch; check the patch's target and paths
`,
		},
		{
			name:          "patch without a target",
			kustomization: "resources: [a.yaml]",
			patch:         "- {op: remove, path: /data}",
			want: `patch-0.yaml:1:1: error: this patch does not say what it applies to
  1 | - {op: remove, path: /data}
    | ^
  hint: ` + "give it apiVersion, kind and metadata.name, or write a map with `target` and the text `patch`\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, d := build(c.kustomization, "", c.patch); d.String() != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", d, c.want)
			}
		})
	}
}

func TestFailuresArePlaced(t *testing.T) {
	for _, c := range []struct{ kustomization, other, want string }{
		{"namespace: a\nresource: [a.yaml]", "", "app/kustomization.yaml:2:1: note: the field is here"},
		{"resources:\n- a.yaml\n- absent.yaml", "", "app/kustomization.yaml:3:3: note: it is named here"},
		{"resources: [other.yaml]", "data:\n\ta: b", "app/other.yaml:2:1: note: invalid YAML"},
		{"resources: []", "", "overlay.yaml: warning: the kustomization in app builds no object"},
	} {
		if _, d := build(c.kustomization, c.other); !strings.Contains(d.String(), c.want) {
			t.Errorf("%s gave:\n%s\nwant: %s", c.kustomization, d, c.want)
		}
	}
}
