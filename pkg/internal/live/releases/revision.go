package releases

import (
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Some of the statuses that Helm gives a revision.
const (
	StatusDeployed     = "deployed"
	StatusFailed       = "failed"
	StatusSuperseded   = "superseded"
	StatusUninstalled  = "uninstalled"
	StatusUninstalling = "uninstalling"
)

// needsPrefix starts the label of each release that a release needs.
const needsPrefix = "needs.bundle.aicr/"

// Revision is one of Helm's records of a release.
type Revision struct {
	ID
	Number int
	Status string
	// Labels are those of the record: Helm's own, and those that it was given.
	Labels map[string]string
	// UID tells this record from one of the same number, of a release that was installed again.
	UID          string
	Chart        string
	ChartVersion string
	// Description is Helm's, such as "Rollback to 2". That of a failure may quote a secret.
	Description string
	Deployed    time.Time

	// packed is the record as it is stored, at a fraction of the size of its objects.
	packed []byte
	mapper meta.RESTMapper
}

// Bundle returns the name in the release's bundle label, or "".
func (r *Revision) Bundle() string { return r.Labels[kube.OwnerLabel] }

// IsPending reports whether a Helm is at work on the release, or was killed at it.
func (r *Revision) IsPending() bool {
	return strings.HasPrefix(r.Status, "pending-") || r.Status == StatusUninstalling
}

// Needs reports whether the release was installed as one that needs another.
func (r *Revision) Needs(release string) bool { return r.Labels[needsPrefix+release] == "true" }

// Objects returns the objects of the manifest, each in its namespace. It unpacks them at each call.
func (r *Revision) Objects() []kube.Object {
	stored, err := unpack(r.packed)
	if err != nil {
		return nil // only for a Revision that no Store has made
	}
	objects, _ := parseObjects(stored.Manifest, r.Namespace, r.mapper) // what can be read is still of use
	return objects
}

// AllObjects is Objects for a caller that may overlook none, and fails if one cannot be read.
func (r *Revision) AllObjects() ([]kube.Object, error) {
	stored, err := unpack(r.packed)
	if err != nil {
		return nil, err
	}
	return parseObjects(stored.Manifest, r.Namespace, r.mapper)
}

// Hooks is Objects for the hooks of every event.
func (r *Revision) Hooks() []kube.Object {
	stored, err := unpack(r.packed)
	if err != nil {
		return nil
	}
	hooks, _ := parseObjects(stored.hookText(), r.Namespace, r.mapper)
	return hooks
}

// Values returns what Helm was given. They may hold secrets.
func (r *Revision) Values() *yml.Node {
	stored, err := unpack(r.packed)
	if err != nil {
		return nil
	}
	return yml.From(stored.Config)
}

// IDs returns the IDs of Objects.
func (r *Revision) IDs() []kube.ID { return idsOf(r.Objects()) }

// HookIDs returns the IDs of Hooks.
func (r *Revision) HookIDs() []kube.ID { return idsOf(r.Hooks()) }

func idsOf(objects []kube.Object) []kube.ID {
	var ids []kube.ID
	for _, o := range objects {
		if o.Name() != "" { // a hook may have a generated name
			ids = append(ids, o.ID())
		}
	}
	return ids
}

// errUnparsed gives no detail, since that would quote the manifest.
var errUnparsed = errors.New("not all of its objects can be read")

// outputRole is that of the sources in which Helm's objects lie.
const outputRole = "Helm's output"

// IsInOutput reports whether a position lies in what Helm has stored or rendered, whose lines may hold secrets.
func IsInOutput(pos diag.Pos) bool { return pos.Source != nil && pos.Source.Role == outputRole }

// parseObjects returns the objects in Helm's output, each in the namespace that Helm sends it to.
func parseObjects(text, namespace string, mapper meta.RESTMapper) ([]kube.Object, error) {
	var d diag.List
	src := &diag.Source{Name: "manifest", Role: outputRole, Text: text}
	objects := place(kube.ChartObjects(yml.ParseHelmOutput(src, &d), &d), namespace, mapper)
	if d.HasErrors() {
		return objects, errUnparsed
	}
	return objects, nil
}

// place puts objects into a release's namespace, unless they name their own or have none.
func place(objects []kube.Object, namespace string, mapper meta.RESTMapper) []kube.Object {
	placed := make([]kube.Object, len(objects))
	scopes := kube.Scopes{}
	for _, o := range objects {
		scopes.Learn(o.Defines())
	}
	for i, o := range objects {
		kind := schema.GroupKind{Group: kube.Group(o.APIVersion()), Kind: o.Kind()}
		if _, known := scopes[kind]; !known {
			mapping, err := mapper.RESTMapping(kind)
			scopes[kind] = err != nil || mapping.Scope.Name() == meta.RESTScopeNameNamespace
		}
		placed[i] = scopes.Place(o, namespace)
	}
	return placed
}
