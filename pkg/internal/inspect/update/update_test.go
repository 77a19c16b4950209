package update

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// notInstalled is the outcome under a method that refuses the old manifest.
const notInstalled = "not installed"

func methods() map[string]Method {
	return map[string]Method{"helm3": HelmPatch, "helm4": HelmApply, "sync": SyncApply, "kubectl": KubectlApply}
}

func parse(t *testing.T, texts ...string) kube.Object {
	t.Helper()
	var n *yml.Node
	for _, text := range texts {
		if text == "" {
			continue
		}
		var d diag.List
		n = yml.Merge(n, yml.ParseOne(&diag.Source{Name: "test.yaml", Text: strings.ReplaceAll(text, "\t", " ")}, &d))
		if d.HasErrors() {
			t.Fatal(d)
		}
	}
	return kube.Object{Node: n}
}

func (u upgrade) change(t *testing.T, method Method, name string) Change {
	t.Helper()
	metadata := "{metadata: {namespace: default, name: " + name + "}}"
	c := Change{
		Method:       method,
		Server:       admit.Server{Minor: 34},
		Old:          parse(t, u.base, u.old, metadata),
		New:          parse(t, u.base, u.new, metadata),
		StorageClass: parse(t, u.class),
	}
	if u.base == aWidget {
		c.Definition = c.Server.NewDefinition(parse(t, widgetCRD))
	}
	return c
}

func (u upgrade) wantUnder(method Method) string {
	switch method {
	case SyncApply:
		return cmp.Or(u.sync, u.serverSide, u.want)
	case HelmApply:
		return cmp.Or(u.serverSide, u.want)
	}
	return u.want
}

// outcome describes a result in the words of the table.
func outcome(r Result) string {
	switch {
	case r.Replaced:
		return replaced
	case len(r.Faults) == 0:
		return ok
	case r.Faults[0].Tolerated:
		return "lost " + r.Faults[0].Path.String()
	case r.Faults[0].Code == MergeConflict:
		return "conflict " + r.Faults[0].Path.String()
	}
	return "immutable " + r.Faults[0].Path.String()
}

func TestUpgrades(t *testing.T) {
	for _, u := range upgrades() {
		for name, method := range methods() {
			want := u.wantUnder(method)
			if want == notInstalled {
				continue
			}
			r := Play(u.change(t, method, "app"))
			if !strings.HasPrefix(outcome(r), want) {
				t.Errorf("%s, %s: got %s, want %s\n%v", u.name, name, outcome(r), want, r.Faults)
			}
			for _, f := range r.Faults {
				if f.Hint == "" {
					t.Errorf("%s, %s: no way through for %v", u.name, name, f)
				}
			}
		}
	}
}

func TestHintsGiveTheCommandToRun(t *testing.T) {
	for name, want := range map[string]string{
		"service of a set": ": kubectl delete statefulset app -n default --cascade=orphan",
		"zone of a Widget": ": kubectl delete widget.example.com app -n default",
		"blank volume":     ": kubectl get persistentvolumeclaim app -n default -o yaml",
		"Recreate from no strategy": ": kubectl patch deployment app -n default --type=json -p " +
			`'[{"op":"replace","path":"/spec/strategy","value":{"type":"Recreate"}}]'`,
	} {
		i := slices.IndexFunc(upgrades(), func(u upgrade) bool { return u.name == name })
		faults := Play(upgrades()[i].change(t, HelmApply, "app")).Faults
		if len(faults) != 1 || !strings.HasSuffix(faults[0].Hint, want) {
			t.Errorf("%s: got %v, want one hint that ends in %s", name, faults, want)
		}
	}
}

func TestANameStaysTextInACommand(t *testing.T) {
	binding := parse(t, aBinding, `{metadata: {name: "it's $(x)"}}`)
	const want = `kubectl delete rolebinding 'it'\''s $(x)'`
	if got := kubectl("delete", binding); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatOnlyTheClusterKnowsIsACaveat(t *testing.T) {
	const noClass = `{spec: {storageClassName: null}}`
	for _, u := range []upgrade{
		{name: "grows in an unknown class", base: aClaim, new: `{spec: {resources: {requests: {storage: 3Gi}}}}`},
		{name: "names what may be the default class", base: aClaim, old: noClass},
		{name: "names what may be its volume", base: aClaim, new: `{spec: {volumeName: mine}}`},
		{
			name: "a Job that is probably gone", base: aJob,
			old: `{spec: {ttlSecondsAfterFinished: 60}}`, new: container(`args: [a]`),
		},
	} {
		for _, method := range []Method{HelmPatch, HelmApply} {
			if r := Play(u.change(t, method, "app")); len(r.Faults) != 0 || len(r.Caveats) != 1 {
				t.Errorf("%s: got the faults %v and the caveats %v, want one caveat", u.name, r.Faults, r.Caveats)
			}
		}
	}
}

func TestReplicasThatLeaveTheManifest(t *testing.T) {
	const scaled = `{spec: {replicas: 7}, metadata: {managedFields: [
		{manager: helm, fieldsV1: {"f:spec": {"f:selector": {}}}},
		{manager: autoscaler, subresource: scale, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}}`
	for _, test := range []struct {
		method     Method
		live, want string
	}{
		{method: HelmPatch, want: "1"},
		{method: HelmApply, want: "1"},
		{method: HelmPatch, live: scaled, want: "1"},
		{method: HelmApply, live: scaled, want: "7"},
	} {
		c := upgrade{base: aDeployment, old: `{spec: {replicas: 3}}`}.change(t, test.method, "app")
		c.New.Node = c.New.Node.Delete(yml.Keys("spec", "replicas"))
		if test.live != "" {
			c.Live.Node = yml.Merge(c.Old.Node, parse(t, test.live).Node)
		}
		if got := Play(c).After.Node.Get("spec", "replicas").Str(); got != test.want {
			t.Errorf("%+v: got %s replicas", test, got)
		}
	}
}

func TestDriftCountsBetweenEqualManifests(t *testing.T) {
	c := upgrade{base: aClaim}.change(t, HelmPatch, "app")
	const grown = `{spec: {resources: {requests: {storage: 5Gi}}}, status: {phase: Bound, capacity: {storage: 5Gi}}}`
	c.Live.Node = yml.Merge(c.Old.Node, parse(t, grown).Node)
	const want = "immutable spec.resources.requests.storage"
	if got := outcome(Play(c)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultsOfTheManifestItselfAreLeftOut(t *testing.T) {
	u := upgrade{base: aDeployment, new: container(`volumeMounts: [{name: none, mountPath: /a}], colour: red`)}
	for name, method := range methods() {
		if faults := Play(u.change(t, method, "app")).Faults; len(faults) != 0 {
			t.Errorf("%s: got %v", name, faults)
		}
	}
}

func TestAnUnknownFieldHidesNoImmutableOne(t *testing.T) {
	u := upgrade{base: aSet, old: `{spec: {colour: red}}`, new: `{spec: {serviceName: b}}`}
	for name, method := range methods() {
		const want = "immutable spec.serviceName"
		if got := outcome(Play(u.change(t, method, "app"))); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestTheVersionsOfACRDAreReplaced(t *testing.T) {
	// In the program, Helm has done this.
	if err := apiextensionsv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	for name, method := range methods() {
		c := Change{
			Method: method,
			Server: admit.Server{Minor: 34},
			Old:    parse(t, widgetCRD),
			New:    parse(t, strings.Replace(widgetCRD, "name: v1", "name: v2", 1)),
		}
		const want = "immutable spec.versions"
		if got := outcome(Play(c)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAPathFollowsAnItemByItsName(t *testing.T) {
	from := parse(t, `{items: [{name: a}, {name: b, size: 1}]}`).Node
	path := yml.Path{yml.Key("items"), yml.Index(1), yml.Key("size")}
	for to, want := range map[string]string{`{items: [{name: b}]}`: "items[0].size", `{items: [{name: a}]}`: "items"} {
		if got := follow(path, from, parse(t, to).Node).String(); got != want {
			t.Errorf("in %s: got %s, want %s", to, got, want)
		}
	}
}
