package releases

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

func tree(t *testing.T, text string) *yml.Node {
	t.Helper()
	var d diag.List
	n := yml.ParseOneForHelm(&diag.Source{Text: text}, &d)
	if d.HasErrors() {
		t.Fatalf("%s: %v", text, d)
	}
	return n
}

func config(t *testing.T, text string) map[string]any {
	t.Helper()
	stored, _ := tree(t, text).ForHelm().(map[string]any)
	return stored
}

func liveObject(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	if err := u.UnmarshalJSON(yml.Merge(tree(t, "{apiVersion: v1, kind: Any}"), tree(t, text)).SentJSON()); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestWhichChartVersionsAreTheWantedOne(t *testing.T) {
	for _, test := range []struct{ name, version, installed, want string }{
		{"app", "1.2.0", "v1.2.0", ""},
		{"team/app@sha256:00", "v1.2.0", "1.2.0", ""},
		{"app", "1.2.0_b1", "1.2.0+b1", ""},
		{"app", "^1.2", "1.9.0", ""},
		{"app", "^1.2", "2.0.0", "chart 2.0.0 to ^1.2"},
		{"app", "1.3.0", "1.2.0", "chart 1.2.0 to 1.3.0"},
		{"app", "1.2.0", "1.2.0-rc.1", "chart 1.2.0-rc.1 to 1.2.0"},
		{"app", "1.2.0+b2", "1.2.0+b1", "chart 1.2.0+b1 to 1.2.0+b2"},
		{"other", "1.2.0", "1.2.0", "chart app 1.2.0 to other 1.2.0"},
	} {
		wanted := plan.ChartRef{Name: test.name, Version: test.version}
		if got := versionChange(wanted, chartMetadata{Name: "app", Version: test.installed}); got != test.want {
			t.Errorf("%v: got %q", test, got)
		}
	}
}

func TestValuesAreComparedAsHelmStoresThem(t *testing.T) {
	for _, test := range []struct{ wanted, stored, want string }{
		{"{a: 1.0, b: 1e3, c: yes}", "{a: 1, b: 1000, c: true}", ""},
		{"{}", "{}", ""},
		{"{a: null}", "{}", "values: a"},
		{"{a: {}}", "{}", "values: a"},
		{"{a: '1'}", "{a: 1}", "values: a"},
		{"{a: {b: 1, c: [2]}}", "{a: {b: 1, c: [3]}, d: {e: x}}", "values: a.c, d.e"},
		{"{a: {b: 1}}", "{a: null}", "values: a"},
	} {
		if got := valuesChange(tree(t, test.wanted), config(t, test.stored)); got != test.want {
			t.Errorf("%v: got %q", test, got)
		}
	}
}

func TestEachFileOfAChartCounts(t *testing.T) {
	stored := func(name, content string) storedChart {
		files := helm.Files{"Chart.yaml": []byte("{apiVersion: v2, name: a, version: 1.0.0}"), "templates/empty": nil}
		files[name] = []byte(content)
		loaded, err := helm.Load(files)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := loaded.Stored()
		var chart storedChart
		if err := json.Unmarshal(text, &chart); err != nil {
			t.Fatal(err)
		}
		return chart
	}
	for _, name := range []string{"values.yaml", "values.schema.json", "templates/a.yaml", "crds/a.yaml"} {
		installed := stored(name, `{"a": 1, "b": 1}`)
		if got := filesChange(stored(name, `{"a": 1, "b": 1}`), installed); got != "" {
			t.Errorf("the same %s: %s", name, got)
		}
		if got := filesChange(stored(name, `{"a": 1}`), installed); got != "chart files: "+name {
			t.Errorf("another %s: %q", name, got)
		}
	}
}

func TestAManifestTellsWhetherItWasPatched(t *testing.T) {
	const (
		source   = "---\n# Source: a/templates/a.yaml\n"
		sorted   = "apiVersion: v1\ndata:\n  a: b\nkind: ConfigMap\nmetadata:\n  finalizers:\n  - x\n  name: a\n"
		unsorted = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: b\n"
	)
	for name, test := range map[string]struct {
		manifest, patch string
		labelled, want  bool
	}{
		"by Helm 3":           {manifest: sorted, patch: "{op: replace, path: /data/a, value: b}"},
		"by Helm 4":           {manifest: source + sorted, patch: "{op: replace, path: /data/a, value: b}"},
		"with an append":      {manifest: source + sorted, patch: "{op: add, path: /metadata/finalizers/-, value: x}"},
		"with a removal":      {manifest: source + sorted, patch: "{op: remove, path: /data/gone}"},
		"not, and unsorted":   {manifest: source + unsorted, patch: "{op: remove, path: /data/a}", want: true},
		"not, but sorted":     {manifest: source + sorted, patch: "{op: replace, path: /data/a, value: c}", want: true},
		"never":               {manifest: source + sorted},
		"no more, Helm 3":     {manifest: sorted, want: true},
		"no more, Helm 4":     {manifest: source + sorted, labelled: true, want: true},
		"no more, and redone": {manifest: source + unsorted, labelled: true},
	} {
		var chart plan.Chart
		if test.patch != "" {
			chart.Patches = []plan.Patch{{Target: &plan.PatchTarget{Name: "a"}, Text: "- " + test.patch}}
		}
		objects := []kube.Object{{Node: tree(t, test.manifest)}}
		got := patchChange(plan.Release{Content: chart}, test.manifest, objects, test.labelled)
		if (got != "") != test.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhichFieldsAreLeftToControllers(t *testing.T) {
	const (
		hook   = `{webhooks: [{name: a, failurePolicy: Ignore, clientConfig: {caBundle: ""}}]}`
		filled = `webhooks: [{name: a, failurePolicy: Fail, clientConfig: {caBundle: Y2E=}}]`
		fields = `fieldsV1: {"f:webhooks": {'k:{"name":"a"}': {"f:failurePolicy": {}}}}`
	)
	webhook := kube.ID{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}
	by := func(manager, fields, rest string) string {
		return "{metadata: {managedFields: [{manager: " + manager + ", " + fields + "}]}, " + rest + "}"
	}
	for name, test := range map[string]struct {
		id           kube.ID
		wanted, live string
		isDrift      bool
	}{
		"a webhook, by its operator": {id: webhook, wanted: hook, live: by("istiod", fields, filled)},
		"a webhook, by hand":         {id: webhook, wanted: hook, live: by("kubectl", fields, filled), isDrift: true},
		"an aggregated role": {
			id: kube.ID{Kind: "ClusterRole"}, wanted: "{aggregationRule: {}, rules: []}", live: "{rules: [{a: b}]}",
		},
		"an empty list, by a controller": {wanted: "{l: []}", live: by("op", `fieldsV1: {"f:l": {}}`, "l: [a]")},
		"an empty list, by hand": {
			wanted: "{l: []}", live: by("kubectl-patch", `fieldsV1: {"f:l": {}}`, "l: [a]"), isDrift: true,
		},
		"a value, by any tool": {wanted: "{v: a}", live: by("k9s", `fieldsV1: {"f:v": {}}`, "v: b"), isDrift: true},
	} {
		wanted := liveObject(t, test.wanted)
		live := liveObject(t, test.live)
		yieldToControllers(test.id, wanted, live)
		if contains(live.Object, wanted.Object) == test.isDrift {
			t.Errorf("%s: the manifest became %v", name, wanted.Object)
		}
	}
}

func TestDriftIsGuessedWhereTheServerCannotBeAsked(t *testing.T) {
	const live = "{spec: {added: 1, items: [{name: injected}, {name: a, cpu: 500m, port: 80}], args: [a, b]}}"
	for wanted, isDrift := range map[string]bool{
		"{spec: {flag: false, none: [], empty: {}, items: [{name: a, cpu: 0.5}]}}": false,
		"{spec: {items: [{name: a, port: 81}]}}":                                   true,
		"{spec: {items: [{name: b}]}}":                                             true,
		"{spec: {args: [a]}}":                                                      true,
		"{spec: {removed: true}}":                                                  true,
	} {
		manifest := liveObject(t, wanted).Object
		current := liveObject(t, live).Object
		if differIn(manifest, current, overlaid(current, manifest)) != isDrift {
			t.Errorf("%s: drift is not %v", wanted, isDrift)
		}
	}
}

func TestNoSecretIsLeftInAnObject(t *testing.T) {
	var hidden secrets
	now := values{
		plain:      tree(t, "{image: 'web:2', token: overlaid, open: plain}"),
		referenced: tree(t, `{token: NewSecret1, pin: "42", key: "first-line\nsecond-line\n"}`),
	}
	hidden.addReferenced(now.referenced)
	hidden.addOldValues(config(t, "{image: 'web:1', token: OldSecret1, dropped: GoneSecret, open: WasSecret9}"), now)
	encoded := base64.StdEncoding.EncodeToString([]byte("u:NewSecret1"))
	before := tree(t, "{image: 'web:1', a: OldSecret1, b: GoneSecret, c: EditedByHand, same: pin=42}")
	after := tree(t, "{image: 'web:2', a: xNEWSECRET1x, c: Basic "+encoded+", d: '  second-line', same: pin=42}")
	before, after = hidden.finder().maskObjects(kube.ID{}, before, after)
	const want = `{"a":"(masked)","b":"(masked)","c":"(masked)","image":"web:1","same":"(masked)"}` +
		`{"a":"(masked, new)","c":"(masked, new)","d":"(masked)","image":"web:2","same":"(masked)"}`
	if got := string(after.AppendJSON(before.AppendJSON(nil))); got != want {
		t.Errorf("got %s", got)
	}
	got := hidden.maskMessage(`bad "NewSec..." WasSecret9 or ` + encoded + " in web:1")
	if got != "bad (masked) (masked) or (masked) in web:1" {
		t.Errorf("got %s", got)
	}
}

func TestWhatAnEarlierStepBringsIsNoRefusal(t *testing.T) {
	cat := schema.GroupKind{Group: "a.test", Kind: "Cat"}
	refused := func(lacks need) Object {
		lacks.instead = Created
		return Object{Action: Refused, lacks: lacks}
	}
	states := []State{
		{Phase: Missing, Objects: []Object{refused(need{kind: cat, isUnknown: true}), refused(need{namespace: "a"})}},
		{Objects: []Object{{ID: kube.NamespaceID("a"), Action: Created}, {Action: Updated, defines: cat}}},
		{Phase: Missing, Objects: []Object{refused(need{kind: cat}), refused(need{namespace: "a"}), refused(need{})}},
	}
	excuse(states)
	var got []string
	for _, state := range states {
		for _, o := range state.Objects {
			got = append(got, o.Action)
		}
	}
	if strings.Join(got, " ") != "refused refused created updated created created refused" {
		t.Errorf("got %v", got)
	}
}

func TestAMaskerHidesTheValuesThatAreNotOpen(t *testing.T) {
	const message = "nginx:1.27 was refused correct-horse"
	for want, m := range map[string]*Masker{
		"nginx:1.27 was refused (masked)": {open: tree(t, "{image: 'nginx:1.27', db: {word: default}}")},
		"(masked) was refused (masked)":   {},
	} {
		m.learn(config(t, "{image: 'nginx:1.27', db: {word: correct-horse}}"))
		if got := m.Mask(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := (State{}).Masker().Mask(message); got != message {
		t.Errorf("without a value by reference, got %q", got)
	}
}

func TestAReleasesNameIsNoQuotationOfASecret(t *testing.T) {
	c := comparison{State: State{ID: ID{Name: "broker"}}}
	c.hideOldValues(map[string]any{"nameOverride": "broker", "url": "nats://broker:4222/Sesame77"})
	got := c.Mask("StatefulSet/broker has no broker-Sesame")
	if want := "StatefulSet/broker has no (masked)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
