package kube

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// candidateNames returns every way to join three fragments that matter to some rule.
func candidateNames() []string {
	fragments := []string{
		"", "a", "A", "0", "-", ".", "_", "/", "é", " ", "a.b/", strings.Repeat("x", 62), strings.Repeat("x", 252),
	}
	var names []string
	for _, first := range fragments {
		for _, second := range fragments {
			for _, third := range fragments {
				names = append(names, first+second+third)
			}
		}
	}
	return names
}

func TestNamesAgreeWithKubernetes(t *testing.T) {
	for _, rule := range []struct {
		name   string
		ours   func(string) bool
		theirs func(string) []string
	}{
		{name: "IsLabel", ours: IsLabel, theirs: validation.IsDNS1123Label},
		{name: "IsSubdomain", ours: IsSubdomain, theirs: validation.IsDNS1123Subdomain},
		{name: "IsLabelValue", ours: IsLabelValue, theirs: validation.IsValidLabelValue},
		{name: "IsLabelKey", ours: IsLabelKey, theirs: validation.IsQualifiedName},
	} {
		for _, name := range candidateNames() {
			want := len(rule.theirs(name)) == 0
			if got := rule.ours(name); got != want {
				t.Errorf("%s(%q) = %v", rule.name, name, got)
			}
		}
	}
}

func TestObjects(t *testing.T) {
	var d diag.List
	objects := Objects(yml.Parse(&diag.Source{Name: "m", Text: `{}
---
apiVersion: v1
kind: List
items:
  - {data: {}, apiVersion: v1, kind: Namespace, metadata: {name: ops}}
  - {apiVersion: x.io/v1, kind: Namespace, metadata: {name: b, annotations: {helm.sh/hook: "Pre-Install, test"}}}
--- {apiVersion: x.io/v1, kind: AllowList, metadata: {name: c}, items: [1]}
--- {replicas: 1}
--- {apiVersion: v1, kind: Pod, metadata: {generateName: p}}
--- {apiVersion: v1, kind: List, items: {kind: Pod}}
`}, &d), &d)
	testcatalog.Expect(t, d, `
m:9:5: error: this is not a Kubernetes object: it needs apiVersion and kind
m:10:43: error: this Pod has no metadata.name
m:11:41: error: items must be a list, not a map`)
	if len(objects) != 3 || !objects[0].IsNamespace() || objects[1].IsNamespace() || objects[2].Name() != "c" {
		t.Fatalf("got:\n%s", Encode(objects))
	}
	if got := objects[1].Hooks(); !slices.Equal(got, []string{"pre-install", "test"}) {
		t.Errorf("hooks: %q", got)
	}
	annotated := objects[0].WithAnnotation(PolicyAnnotation, "keep")
	testcatalog.Equal(t, string(Encode([]Object{annotated, objects[0]})), `
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: ops
data: {}
---
apiVersion: v1
kind: Namespace
metadata:
  name: ops
data: {}`)
}
