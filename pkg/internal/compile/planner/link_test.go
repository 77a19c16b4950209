package planner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestNamespacesAndNeeds(t *testing.T) {
	longName := strings.Repeat("a", 50)
	run(t, func(r plan.Release) string {
		return fmt.Sprintf("%s in %s create=%t declares=%v needs=%v",
			r.Folder, r.Namespace, r.CreateNamespace, r.Declares, r.Needs)
	}, []fixture{
		{
			name: "dependants wait for the last release",
			refs: lines(
				"name: db, preManifestFiles: [cm.yaml], manifestFiles: [cm.yaml], "+remote,
				"name: app, dependencyRefs: [db], "+remote,
				"name: x.y, "+remote,
			),
			want: `
001-db-pre in db create=true declares=[] needs=[]
002-db in db create=true declares=[] needs=[db-pre]
003-db-post in db create=true declares=[] needs=[db]
004-app in app create=true declares=[] needs=[db-post]
005-x.y in x-y create=true declares=[] needs=[]`,
		},
		{
			name: "only folders before the declaration create it",
			refs: lines(
				"name: a, namespace: ops, "+remote,
				"name: b, namespace: ops, preManifestFiles: [ns.yaml], "+remote,
				"name: c, namespace: ops, "+remote,
			),
			want: `
001-a in ops create=true declares=[] needs=[]
002-b-pre in ops create=false declares=[ops] needs=[]
003-b in ops create=false declares=[] needs=[b-pre]
004-c in ops create=false declares=[] needs=[b-pre]`,
		},
		{
			name: "another Namespace in a manifest",
			refs: "name: a, manifestFiles: [ns.yaml]",
			want: `001-a in a create=true declares=[ops] needs=[]`,
		},
		{
			name: "a Namespace of another group",
			refs: "name: a, preManifestFiles: [m.yaml], " + remote,
			files: testcluster.Files{
				"m.yaml": "{apiVersion: example.com/v1, kind: Namespace, metadata: {name: other}}",
			},
			want: `
001-a-pre in a create=true declares=[] needs=[]
002-a in a create=true declares=[] needs=[a-pre]`,
		},
		{
			name: "drift",
			refs: "name: a, namespace: web, preManifestFiles: [ns.yaml], " + remote,
			want: `
c/ns.yaml:3:18: error: the pre-manifest declares Namespace ops, but a is installed into web
  3 | metadata: {name: ops, labels: {a: b}}
    |                  ^
  c/overlays/base.yaml:5:26: note: the component's namespace is set here
    5 |   - {name: a, namespace: web, preManifestFiles: [ns.yaml], source: oci://r.invalid, version: 1.0.0}
      |                          ^
  hint: write name: "{{ .Release.Namespace }}", so that the two cannot drift apart`,
		},
		{
			name: "drift in a rendered list",
			refs: "name: a, namespace: web, preManifestFiles: [m.yaml], " + remote,
			files: testcluster.Files{
				"m.yaml": `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: {{ .Release.Name }} }}`,
			},
			want: `
c/m.yaml:4:54: error: the pre-manifest declares Namespace a-pre, but a is installed into web
  4 | - {apiVersion: v1, kind: Namespace, metadata: {name: {{ .Release.Name }} }}
    |                                                      ^
  c/overlays/base.yaml:5:26: note: the component's namespace is set here
    5 |   - {name: a, namespace: web, preManifestFiles: [m.yaml], source: oci://r.invalid, version: 1.0.0}
      |                          ^
  hint: write name: "{{ .Release.Namespace }}", so that the two cannot drift apart`,
		},
		{
			name: "two declarations disagree",
			refs: lines("name: a, manifestFiles: [ns.yaml]", "name: b, manifestFiles: [m.yaml]"),
			files: testcluster.Files{
				"m.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: ops, labels: {a: c}}",
			},
			want: `
c/m.yaml:3:35: error: Namespace ops is declared twice, with different values for a
  3 | metadata: {name: ops, labels: {a: c}}
    |                                   ^
  c/ns.yaml:3:35: note: the other is here
    3 | metadata: {name: ops, labels: {a: b}}
      |                                   ^
  hint: give each component a namespace of its own, or make the two agree`,
		},
		{
			name:  "a disabled dependency",
			refs:  lines("name: db, "+remote, "name: app, dependencyRefs: [db], "+remote),
			flags: settings.Settings{Set: []string{"db:enabled=false"}},
			want: `
--set db:enabled=false: warning: db is disabled, but app depends on it
  c/overlays/base.yaml:6:34: note: the dependency is dropped
    6 |   - {name: app, dependencyRefs: [db], source: oci://r.invalid, version: 1.0.0}
      |                                  ^
  hint: make sure that the cluster already has it
001-app in app create=true declares=[] needs=[]`,
		},
		{
			name: "name collision",
			refs: lines("name: db, manifestFiles: [cm.yaml], "+remote, "name: db-post, "+remote),
			want: `
c/overlays/base.yaml:6:12: error: components db and db-post both need the release name db-post
  6 |   - {name: db-post, source: oci://r.invalid, version: 1.0.0}
    |            ^
  c/overlays/base.yaml:5:12: note: the other is here
    5 |   - {name: db, manifestFiles: [cm.yaml], source: oci://r.invalid, version: 1.0.0}
      |            ^
  hint: rename one; -pre and -post name the releases of a component's manifests`,
		},
		{
			name: "name too long with its suffix",
			refs: "name: " + longName + ", preManifestFiles: [cm.yaml], " + remote,
			want: `
c/overlays/base.yaml:5:12: error: the release name ` + longName + `-pre has 54 characters, ` +
				`over Helm's limit of 53
  5 |   - {name: ` + longName + `, preManifestFiles: [cm.yaml], source: oci://r.invalid, version: 1.0.0}
    |            ^
  hint: shorten the component's name`,
		},
		{
			name:  "bundle name",
			flags: settings.Settings{Name: "Prod"},
			want: `
--name Prod: error: "Prod" cannot name a bundle
  hint: use up to 63 lower-case letters, digits and dashes`,
		},
	})
}

func TestLimitCountsFolders(t *testing.T) {
	const preAndPost = "preManifestFiles: [cm.yaml], manifestFiles: [cm.yaml]"
	var refs []string
	for i := range 333 {
		refs = append(refs, fmt.Sprintf("name: c%03d, %s, %s", i, preAndPost, remote))
	}
	t.Chdir(t.TempDir())
	r := fixture{refs: strings.Join(refs, "\n") + "\nname: last, " + remote}.recipe(t, "c")
	p, _, d := makePlan(r, settings.Settings{Set: []string{"last:enabled=false"}})
	if len(d) > 0 || p.Releases[998].Folder != "999-c332-post" {
		t.Errorf("999 folders: %s", d)
	}
	const want = `c/overlays/base.yaml:338:12: error: the bundle needs 1000 folders, over the limit of 999
  338 |   - {name: last, source: oci://r.invalid, version: 1.0.0}
      |            ^
  hint: pre and post manifests take a folder each; split the recipe
`
	if _, _, d := makePlan(r, settings.Settings{}); d.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", d, want)
	}
}
