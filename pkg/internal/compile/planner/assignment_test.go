package planner

import (
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestAssignments(t *testing.T) {
	const aliased = "components: [{name: app, valueOverrideKeys: [first, second]}]"
	var items []string
	for i := range 11 {
		items = append(items, fmt.Sprintf("app:l[%d]=%d", i, i))
	}
	run(t, showValues, []fixture{
		{
			name: "each source beats the one before",
			refs: "name: app, valuesFile: v.yaml, overrides: {c: 3, d: 3, e: 3, f: 3}, " + remote,
			files: testcluster.Files{
				"components/app/values.yaml": "{a: 1, b: 1}",
				"v.yaml":                     "{b: 2, c: 2}",
				"file.yaml":                  "5",
			},
			flags: settings.Settings{
				Set:     []string{"app:d=4", "app:e=4", "app:f=4"},
				SetFile: []string{"app:e=c/file.yaml"},
				SetJSON: []string{"app:f=6"},
			},
			want: `
--set app:e=4: warning: this has no effect: --set-file applies later and sets the same value
  --set-file app:e=c/file.yaml: note: this one wins
--set app:f=4: warning: this has no effect: --set-json applies later and sets the same value
  --set-json app:f=6: note: this one wins
{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6}`,
		},
		{
			name: "a file's text is taken whole, quoted or as a block",
			files: testcluster.Files{
				"a": "token\n",
				"b": "# b\n'x y'",
				"c": "---\n|\n  #!/bin/sh\n  true\n",
			},
			flags: settings.Settings{SetFile: []string{"app:a=c/a", "app:b=c/b", "app:c=c/c"}},
			want:  `{"a": "token", "b": "x y", "c": "#!/bin/sh\ntrue\n"}`,
		},
		{
			name:     "a scalar from --set stays at a scheduling path",
			registry: scheduled,
			flags:    settings.Settings{Set: []string{"app:tol=x", "app:gpuTol=y"}},
			want:     `{"gpuTol": "y", "tol": "x"}`,
		},
		{
			name:  "no file is read without valuesFile",
			files: testcluster.Files{"components/app/values.yaml": "a: 1"},
			want:  "{}",
		},
		{
			name: "typing and paths",
			refs: overriding("{gone: {a: 1}, l: [{k: 1}]}"),
			flags: settings.Settings{Set: []string{
				"app:a=1.10",
				"app:b=007",
				"app:c=true",
				"app:d=",
				`app:e\.f=x=y,z`,
				"app:gone=null",
				"app:l[0].k=2",
			}},
			want: `{"a": "1.10", "b": "007", "c": true, "d": "", "e.f": "x=y,z", "gone": null, "l": [{"k": 2}]}`,
		},
		{
			name:     "name beats aliases, and the last repeat wins",
			registry: aliased,
			flags: settings.Settings{Set: []string{
				"app:a=0",
				"app:a=1",
				"first:a=2",
				"first:b=2",
				"second:b=3",
				"second:c=3",
			}},
			want: `
--set first:a=2: warning: this has no effect: its alias ranks below the name in an earlier --set
  --set app:a=1: note: this one wins
  hint: write app in both, so that the later one wins
--set second:b=3: warning: this has no effect: its alias ranks below the name in an earlier --set
  --set first:b=2: note: this one wins
  hint: write app in both, so that the later one wins
{"a": 1, "b": 2, "c": 3}`,
		},
		{
			name:  "JSON merges, shallowest first",
			refs:  overriding("{m: {a: 1, b: 1}}"),
			flags: settings.Settings{SetJSON: []string{"app:m.c=3", `app:m={"b":null,"c":2}`}},
			want:  `{"m": {"a": 1, "b": null, "c": 3}}`,
		},
		{
			name:  "JSON list items apply by number",
			flags: settings.Settings{SetJSON: items},
			want:  `{"l": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}`,
		},
		{
			name: "JSON beats a file",
			flags: settings.Settings{
				SetJSON: []string{"app:a=1"},
				SetFile: []string{"app:a=c/cm.yaml"},
			},
			want: `
--set-file app:a=c/cm.yaml: warning: this has no effect: another flag sets the same path
  --set-json app:a=1: note: this one wins
{"a": 1}`,
		},
		{
			name: "malformed",
			flags: settings.Settings{
				Set:     []string{"a=1", "app:a..b=1", "ap:a=1", "app:enabled=maybe"},
				SetJSON: []string{"app:a={", "app:enabled=true"},
				SetFile: []string{"app:a=absent.yaml"},
				Dynamic: []string{"app:a=1"},
			},
			want: `
--dynamic app:a=1: error: --dynamic needs COMPONENT:PATH
  hint: the recipe's components are app
--set a=1: error: --set needs COMPONENT:PATH=VALUE
  hint: the recipe's components are app
--set ap:a=1: error: the recipe has no component "ap"
  hint: did you mean "app"?
--set app:a..b=1: error: "a..b" is not a path into values: it has an empty key
  hint: write keys as a.b, a key with a dot as a\.b, and a list item as l[0]
--set app:enabled=maybe: error: enabled switches a component and must be true or false
--set-json app:a={: error: invalid JSON: unexpected end of JSON input
  hint: text needs double quotes, and the shell single quotes around those: '"text"'
--set-json app:enabled=true: error: enabled switches a component and cannot be given to --set-json
  hint: use --set app:enabled=false
absent.yaml: error: cannot read the --set-file value: no such file or directory`,
		},
		{
			name:  "shape",
			refs:  overriding("{l: [1], s: x}"),
			flags: settings.Settings{Set: []string{"app:l=1", "app:l[2]=1", "app:s.k=1"}},
			want: `
--set app:l=1: error: l is a list, and --set would replace it with a number
  c/overlays/base.yaml:5:32: note: it is set here
    5 |   - {name: app, overrides: {l: [1], s: x}, source: oci://r.invalid, version: 1.0.0}
      |                                ^
  hint: name one of its entries, or use --set-json 'app:l=JSON'
--set app:l[2]=1: error: cannot reach l[2]: the catalog's l has length 1
  hint: a list replaces the chart's own whole, so give its items in order from [0], or use --set-json
--set app:s.k=1: error: cannot reach s.k: s is text
  c/overlays/base.yaml:5:40: note: it is set here
    5 |   - {name: app, overrides: {l: [1], s: x}, source: oci://r.invalid, version: 1.0.0}
      |                                        ^
  hint: to change its shape, use --set-json 'app:s=JSON'`,
		},
		{
			name:  "disabled",
			refs:  lines(overriding("{enabled: false}"), "name: db, "+remote),
			flags: settings.Settings{Set: []string{"app:enabled=true", "db:enabled=false", "db:a=1"}},
			want: `
error: the recipe has no enabled component, so there is nothing to install
  hint: enable one, or give criteria that select an overlay; aicr recipe list shows them
--set app:enabled=true: error: the recipe disables app, and a flag cannot enable it again
  c/overlays/base.yaml:5:38: note: disabled here
    5 |   - {name: app, overrides: {enabled: false}, source: oci://r.invalid, version: 1.0.0}
      |                                      ^
  hint: enable it in an overlay, so that it is ordered and checked
--set db:a=1: error: db is disabled, so this would have no effect
  --set db:enabled=false: note: disabled here
  hint: remove the flag`,
		},
		{
			name:  "nothing reads it",
			refs:  "name: app, manifestFiles: [cm.yaml]",
			flags: settings.Settings{Set: []string{"app:a=1"}},
			want: `
--set app:a=1: error: app has no chart and no templated manifest, so nothing reads its values
  hint: change its manifests, or patch them`,
		},
	})
}
