package update

import (
	"bytes"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// All field managers come to two: the client, and those whose fields it leaves alone.
const (
	client = "client"
	others = "others"
)

// apply is server-side apply. A field goes only if the client set it and nobody else did, so a default stays.
func (c Change) apply(t trio) (*yml.Node, error) {
	merged, err := c.applyBySchema(t)
	if err != nil {
		// A manifest breaks the schema, which is a fault of its own. A patch still finds the immutable fields.
		return c.patch(t)
	}
	return merged, nil
}

func (c Change) applyBySchema(t trio) (*yml.Node, error) {
	converter := converterFor(c.New)
	stored, err := toTyped(converter, t.stored, typed.AllowDuplicates)
	if err != nil {
		return nil, err
	}
	manifest, err := toTyped(converter, c.asSent(t.new))
	if err != nil {
		return nil, err
	}
	managers, err := c.managers(converter, t.old)
	if err != nil {
		return nil, err
	}
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, _, err := updater.Apply(stored, manifest, "", managers, client, true)
	if err != nil {
		return nil, err
	}
	return yml.From(merged.AsValue().Unstructured()), nil
}

// converterFor parses the built-in schemas on first use. A custom resource does without its schema, in which all
// lists are replaced whole: with one manager, and defaults filled in again, that comes to the same.
func converterFor(o kube.Object) managedfields.TypeConverter {
	// Helm adds CRDs to this scheme, but the converter has no schema for them.
	if scheme.Scheme.Recognizes(gvkOf(o)) && !o.IsCRD() {
		return applyconfigurations.NewTypeConverter(scheme.Scheme)
	}
	return managedfields.NewDeducedTypeConverter()
}

func toTyped(
	converter managedfields.TypeConverter, n *yml.Node, options ...typed.ValidationOptions,
) (*typed.TypedValue, error) {
	u, err := toUnstructured(n)
	if err != nil {
		return nil, err
	}
	return converter.ObjectToTyped(u, options...)
}

func toUnstructured(n *yml.Node) (*unstructured.Unstructured, error) {
	u := &unstructured.Unstructured{}
	return u, json.Unmarshal(n.SentJSON(), &u.Object)
}

// asSent returns a manifest as the client sends it. aicr sync folds a Secret's stringData itself, so that a key
// which leaves the manifest leaves the Secret too.
func (c Change) asSent(manifest *yml.Node) *yml.Node {
	if c.Method != SyncApply || kindOf(kube.Object{Node: manifest}) != secret {
		return manifest
	}
	folded := c.Server.Default(kube.Object{Node: manifest}).Node
	return manifest.With("stringData", folded.Get("stringData")).With("data", folded.Get("data"))
}

// managers returns who has set which field: by the live object's record, or else the client, by its old manifest.
func (c Change) managers(converter managedfields.TypeConverter, old *yml.Node) (fieldpath.ManagedFields, error) {
	sets := map[string]*fieldpath.Set{client: fieldpath.NewSet(), others: fieldpath.NewSet()}
	for _, entry := range c.Live.Node.Get("metadata", "managedFields").List() {
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(bytes.NewReader(entry.Get("fieldsV1").AppendJSON(nil))); err != nil {
			return nil, err
		}
		manager := others
		if c.isClient(entry) {
			manager = client
		}
		sets[manager] = sets[manager].Union(fields)
	}
	if sets[client].Empty() {
		manifest, err := toTyped(converter, withoutControllersFields(c.asSent(old)), typed.AllowDuplicates)
		if err != nil {
			return nil, err
		}
		sets[client], err = manifest.ToFieldSet()
		if err != nil {
			return nil, err
		}
	}
	return fieldpath.ManagedFields{
		client: fieldpath.NewVersionedSet(sets[client], "", true),
		others: fieldpath.NewVersionedSet(sets[others], "", false),
	}, nil
}

// isClient reports whether an entry of managedFields is the client's, or one that it takes over first, as Helm 4
// does with Helm 3's.
func (c Change) isClient(entry *yml.Node) bool {
	manager := entry.Get("manager").Str()
	switch {
	case entry.Get("subresource").Str() != "":
		return false
	case c.Method == HelmApply:
		return manager == "helm"
	case c.Method == SyncApply:
		isManual := manager == "helm" || (strings.HasPrefix(manager, "kubectl") && manager != "kubectl-rollout")
		return strings.HasPrefix(manager, "aicr/") || (isManual && !keepsManualFields(c.New))
	}
	return false
}

// keepsManualFields is true for the kinds in which aicr sync leaves what was added by hand.
func keepsManualFields(o kube.Object) bool {
	kind := kindOf(o)
	return kind == secret || kind == claim || kind == volume || o.IsCRD() || o.IsNamespace()
}

// oneVersion is the converter of objects that all have the same version.
type oneVersion struct{}

func (oneVersion) Convert(object *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return object, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }
