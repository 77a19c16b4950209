package admit

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func TestUpdateCRD(t *testing.T) {
	const v2 = "{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}"
	const v1 = "{name: v1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}"
	const conversion = "{strategy: Webhook, webhook: {clientConfig: {caBundle: Cg==}}}"
	for _, c := range []change{
		{crd, "spec.scope", "Cluster", "immutable-field $"},
		{crd, "spec.names.kind", "Gadget", "immutable-field $"},
		{crd, "spec.names.shortNames", "[w]", ""},
		{crd, "spec.versions", "[" + v2 + "]", "immutable-field $"},
		{crd, "spec.versions", "[" + v1 + "," + v2 + "]", ""},
		{crd, "spec.conversion", conversion, "immutable-field $.webhook.clientConfig.caBundle"},
	} {
		got := summarize(UpdateCRD(parse(t, crd), c.object(t)))
		if want := strings.ReplaceAll(c.want, "$", c.path); got != want {
			t.Errorf("%s: %s\n got %s\nwant %s", c.path, c.value, got, want)
		}
		if faults := UpdateCRD(c.object(t), c.object(t)); faults != nil {
			t.Errorf("%s, unchanged: %v", c.path, faults)
		}
	}

	stored := change{crd, "status.storedVersions", "[v1beta1, v1]", ""}.object(t)
	if faults := UpdateCRD(stored, parse(t, crd)); len(faults) != 1 || !strings.Contains(faults[0].Message, "v1beta1") {
		t.Errorf("a version in the status was dropped: got %v", faults)
	}
}

func TestUpdateCustomResource(t *testing.T) {
	definition := server134.NewDefinition(change{crd, schemaRoot + ".properties.spec", `{type: object, properties: {
		size: {type: integer, maximum: 5},
		zone: {type: string, default: a, x-kubernetes-validations: [{rule: self == oldSelf, message: is fixed}]},
		name: {type: string, x-kubernetes-validations: [{rule: self != 'old'}]},
		mode: {type: string,
			x-kubernetes-validations: [{rule: "self != 'old' || oldSelf.hasValue()", optionalOldSelf: true}]}
	}}`, ""}.object(t))
	withSpec := func(spec string) kube.Object { return change{widget, "spec", spec, ""}.object(t) }
	for _, c := range []struct{ stored, next, want string }{
		{"{zone: b}", "{zone: c}", "immutable-field spec.zone"},
		{"{}", "{zone: c}", "immutable-field spec.zone"},
		{"{}", "{zone: a}", ""},
		{"{size: 9, name: old}", "{size: 9, name: old, mode: new}", ""},
		{"{size: 9}", "{size: 8}", "invalid-resource spec.size"},
		{"{name: new}", "{name: old}", "invalid-resource spec.name"},
		{"{mode: new}", "{mode: old}", ""},
		{"{}", "{mode: old}", "invalid-resource spec.mode"},
	} {
		if got := summarize(definition.Update(withSpec(c.stored), withSpec(c.next))); got != c.want {
			t.Errorf("%s to %s\n got %s\nwant %s", c.stored, c.next, got, c.want)
		}
	}
}

func TestDefaultCustomResource(t *testing.T) {
	o := change{widget, "spec", "{size: 1, sise: 2, tags: null, open: {any: [1.5]}}", ""}.object(t)
	stored := server134.NewDefinition(parse(t, crd)).Default(o)
	const want = `{"limit":5,"open":{"any":[1.5]},"size":1}`
	if got := string(stored.Node.Get("spec").AppendJSON(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if size := yml.Keys("spec", "size"); stored.Node.Lookup(size) != o.Node.Lookup(size) {
		t.Error("a value lost its position")
	}
}

func TestEmbeddedObjectsMetadata(t *testing.T) {
	const embedded = "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}"
	definition := server134.NewDefinition(change{crd, schemaRoot + ".properties.spec", embedded, ""}.object(t))
	for metadata, want := range map[string]string{
		"{labels: {a: b}}": "",
		"{lables: {a: b}}": "unknown-field/4 spec.metadata.lables",
		"{labels: [a]}":    "invalid-resource spec.metadata",
	} {
		o := change{widget, "spec", "{apiVersion: v1, kind: Pod, metadata: " + metadata + "}", ""}.object(t)
		if got := summarize(definition.Validate(o)); got != want {
			t.Errorf("%s: got %s, want %s", metadata, got, want)
		}
	}
}

var server134 = Server{Minor: 34}

func TestANumbersFormatCountsFrom136(t *testing.T) {
	schema := change{crd, schemaRoot + ".properties.spec", "{type: integer, format: int32}", ""}.object(t)
	o := change{widget, "spec", "2147483648", ""}.object(t)
	for minor, want := range map[int]int{35: 0, 36: 1} {
		if got := (Server{Minor: minor}).NewDefinition(schema).Validate(o); len(got) != want {
			t.Errorf("1.%d: got %v, want %d faults", minor, got, want)
		}
	}
}
