package planner

import (
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// planWithVars plans the chart app with overrides, in which <a> stands for ${aicr:a}, over a values file.
func planWithVars(t *testing.T, vars, overrides string, flags ...string) (plan.Plan, diag.List) {
	t.Helper()
	references := strings.NewReplacer("<", referenceStart, ">", "}")
	f := fixture{
		refs: overriding(references.Replace(overrides)) + ", valuesFile: v.yaml",
		files: testcluster.Files{
			"v.yaml":        references.Replace("{under: {a: 1}, inherited: '<vars.inherited:omit>'}"),
			"certs/ams.pem": "line 1\r\n${aicr:x}\n",
			"binary":        "\xff\x00\x01",
			"large":         strings.Repeat("x", 1<<20+1),
		},
	}
	var d diag.List
	given := yml.ParseOne(&diag.Source{Name: "vars.yaml", Text: references.Replace(vars)}, &d)
	if d.HasErrors() {
		t.Fatal(d)
	}
	p, _, d := makePlan(f.recipe(t, t.TempDir()).WithVars(given), settings.Settings{Set: flags})
	return p, d
}

func TestVariablesGiveValues(t *testing.T) {
	for _, c := range []struct{ name, vars, value, want string }{
		{"types", "{a: 3, b: false, c: '007', d: [1]}", "['<vars.a>', '<vars.b>', '<vars.c>', '<vars.d>']",
			`[3, false, "007", [1]]`},
		{"in text", "{a: 1.10, b: {c: [x, z]}}", "'<vars.a>/<vars.b.c[1]>'", `"1.10/z"`},
		{"as text", "{a: 12}", "['<vars.a:text>', '<vars.b:text:-3>']", `["12", "3"]`},
		{"typed fallbacks", "{}", "['<vars.a:-2>', '<vars.a:-true>', '<vars.a:-007>', '<vars.a:->', '<vars.a:-{x,1}>']",
			`[2, true, "007", "", ["x", 1]]`},
		{"fallback with colons", "{}", "'<vars.a:-https://h:1/a:-b>'", `"https://h:1/a:-b"`},
		{"what is no value", "{a: null, b: '', c: 0, d: false, e: []}",
			"['<vars.a:-x>', '<vars.b:-x>', '<vars.b>', '<vars.c:-x>', '<vars.d:-x>', '<vars.e:-x>']",
			`["x", "x", "", 0, false, []]`},
		{"nested fallback", "{b: [1]}", "['<vars.a:-<vars.b>>', '<vars.a:-<cluster.name>-1>']", `[[1], "default-1"]`},
		{"unused fallback", "{a: 1}", "'<vars.a:-<vars.missing>>'", "1"},
		{"omit", "{b: 1}", "{l: ['<vars.a:omit>', '<vars.b:omit>'], m: {k: 'x<vars.a:omit>'}, e: {}}",
			`{"e": {}, "l": [1]}`},
		{"file", "{site: ams}", "'<file:certs/<vars.site>.pem>'", `"line 1\n${aicr:x}\n"`},
		{"escaped", "{}", "'$<vars.a>'", `"${aicr:vars.a}"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, d := planWithVars(t, c.vars, "{v: "+c.value+"}")
			if len(d) > 0 {
				t.Fatal(d)
			}
			if got := flow(p.Releases[0].ChartValues().Get("v")); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestVariablesMergeAsIfWritten(t *testing.T) {
	for _, c := range []struct {
		name, vars, overrides string
		flags                 []string
		want                  string
	}{
		{"over a map", "{m: {b: 2}}", "{under: '<vars.m>'}", nil, `{"under": {"a": 1, "b": 2}}`},
		{"under a map", "{inherited: {a: 1, b: 1}}", "{inherited: {b: 2}}", nil,
			`{"inherited": {"a": 1, "b": 2}, "under": {"a": 1}}`},
		{"under a flag", "{l: [1, 2]}", "{l: '<vars.l>'}", []string{"app:l[1]=3"}, `{"l": [1, 3], "under": {"a": 1}}`},
		{"appended to", "{l: [1]}", "{l: '<vars.l>', o: '<vars.o:omit>'}, append: {l: [2]}", []string{"app:o.a=1"},
			`{"l": [1, 2], "o": {"a": 1}, "under": {"a": 1}}`},
		{"omit leaves the earlier value", "{}", "{under: {a: '<vars.a:omit>'}}", nil, `{"under": {"a": 1}}`},
		{"overridden needs no value", "{}", "{b: '<vars.a>'}", []string{"app:b=1"}, `{"b": 1, "under": {"a": 1}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, d := planWithVars(t, c.vars, c.overrides, c.flags...)
			if len(d) > 0 {
				t.Fatal(d)
			}
			if got := flow(p.Releases[0].ChartValues()); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestVariableTextIsNotExpandedAgain(t *testing.T) {
	p, d := planWithVars(t, "{a: '<vars.a>', l: ['$<vars.l>']}", "{v: ['<vars.a>', '<vars.l>']}")
	const want = `["${aicr:vars.a}", ["$${aicr:vars.l}"]]`
	if got := flow(p.Releases[0].ChartValues().Get("v")); got != want || d.Count(diag.Warning) != 2 {
		t.Errorf("got %s, want %s and two warnings:\n%s", got, want, d)
	}
}

func TestVariableMistakes(t *testing.T) {
	many := "[" + strings.Repeat("'<vars.l>', ", 2000) + "]"
	for _, c := range []struct{ vars, value, want string }{
		{"{}", "'<vars.a>'", "the variable a has no value"},
		{"{a: null}", "'<vars.a>'", "the variable a has no value"},
		{"{a: 1}", "'<vars.a.b>'", "the variable a.b has no value"},
		{"{a: [1]}", "'x<vars.a>'", "the variable a is a list, which cannot be part of a text"},
		{"{}", "'<vars.>'", `"" cannot name a variable`},
		{"{a: v1}", "'<vars.a#v>'", `"a#v" cannot name a variable`},
		{"{a: v1}", "'<vars.a/v/w:-b>'", `"a/v/w" cannot name a variable`},
		{"{}", "'<vars.a:=b>'", "the reference to a has an unknown option"},
		{"{}", "'<vars.a:omit:-b>'", "the reference to a has both"},
		{"{}", "'<var.a:-b>'", "unknown reference"},
		{"{}", "'<labels.a:-b>'", "only a variable takes a fallback"},
		{"{}", "'" + strings.Repeat("<vars.a:-", 20) + strings.Repeat(">", 20) + "'", "16 levels of braces"},
		{"{}", "'<file:>'", "the reference names no file"},
		{"{}", "'<file:../x>'", "leaves the catalog"},
		{"{p: /etc/hosts}", "'<file:<vars.p>>'", "leaves the catalog"},
		{"{}", "'<file:certs>'", "not a regular file"},
		{"{}", "'<file:certs/fra.pem>'", "the catalog has no certs/fra.pem"},
		{"{}", "'<file:binary>'", "is not UTF-8 text"},
		{"{}", "'<file:large>'", "over the limit of 1 MiB"},
		{"{l: [" + strings.Repeat("1, ", 1000) + "]}", many, "more than the limit of 32 MiB"},
	} {
		_, d := planWithVars(t, c.vars, "{v: "+c.value+"}")
		if !d.HasErrors() || len(d) != 1 || !strings.Contains(d[0].Message, c.want) || d[0].Pos.Line != 5 {
			t.Errorf("%.60s: got %s, want %s at line 5", c.value, d, c.want)
		}
	}
}

func TestUnreadVariables(t *testing.T) {
	const vars = "{a: 1, db: {host: h, prot: 1}, whole: {x: 1}, l: [1, 2], idle: {x: 1}}"
	const overrides = "{v: ['<vars.a>', '<vars.db.host>', '<vars.db.port:-1>', '<vars.whole>', '<vars.l[0]>']}"
	p, d := planWithVars(t, vars, overrides)
	var unread []string
	for _, warning := range d {
		unread = append(unread, warning.Subject)
	}
	if !slices.Equal(unread, []string{"db.prot", "idle"}) || d[0].Hint != `did you mean "port"?` {
		t.Errorf("got %s", d)
	}
	const want = `{"a": 1, "db": {"host": "h"}, "l": [1, 2], "whole": {"x": 1}}`
	if got := flow(p.Recipe.Get("vars")); got != want {
		t.Errorf("the recipe records %s, want %s", got, want)
	}
}

func TestReferenceWithoutItsStartWarns(t *testing.T) {
	_, d := planWithVars(t, "{a: 1}", "{v: ['<vars.a>', '${vars.a}', '${aicr.vars.a}', '${vars.other}']}")
	if len(d) != 2 || d[0].Hint != "write ${aicr:vars.a}" || d[1].Hint != d[0].Hint {
		t.Errorf("got %s", d)
	}
}
