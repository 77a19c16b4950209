package admit

import (
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/client-go/util/cert"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// UpdateCRD returns what the API server refuses in next only because it replaces stored, an established
// CustomResourceDefinition. [Builtin] has what it would refuse in a new one too.
func UpdateCRD(stored, next kube.Object) []Fault {
	v := &validator{code: ImmutableField}
	spec := (&field{Node: next.Node}).child("spec")
	for _, keys := range [][]string{{"scope"}, {"group"}, {"names", "kind"}, {"names", "plural"}} {
		old := stored.Node.Get("spec").Get(keys...).Str()
		if f := spec.child(keys...); f.Str() != old {
			v.fail(f, "cannot change from %q to %q", old, f.Str()).
				withHint("keep it, or define the new kind under another name: " +
					"deleting a CustomResourceDefinition deletes all its resources")
		}
	}
	v.validateStoredVersions(stored, spec.child("versions"))

	// A new definition may have a placeholder, for a controller to replace.
	caBundle := spec.child("conversion", "webhook", "clientConfig", "caBundle")
	if !isCABundle(caBundle.Node) && isCABundle(stored.Node.Lookup(caBundle.path())) {
		v.fail(caBundle, "must hold certificates in PEM form, once the definition is established").
			withHint("leave it out if a controller injects it")
	}
	return v.result()
}

func (v *validator) validateStoredVersions(stored kube.Object, versions *field) {
	for _, name := range storedVersions(stored) {
		if slices.ContainsFunc(versions.List(), func(n *yml.Node) bool { return n.Get("name").Str() == name }) {
			continue
		}
		v.fail(versions, "lacks %s, in which resources may be stored", name).withHint(fmt.Sprintf(
			"upgrade in two steps: keep %[1]s with storage: false, write every resource again, "+
				"and remove %[1]s from status.storedVersions of %[2]s; then drop it", name, stored.Name()))
	}
}

// storedVersions returns those in the status, if there is one, and the storage version.
func storedVersions(crd kube.Object) []string {
	names := stringsOf(crd.Node.Get("status", "storedVersions"))
	for _, version := range crd.Node.Get("spec", "versions").List() {
		if name := version.Get("name").Str(); version.Get("storage").IsTrue() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// isCABundle is true for an absent one too.
func isCABundle(n *yml.Node) bool {
	pem, err := base64.StdEncoding.DecodeString(n.Str())
	if err != nil || len(pem) == 0 {
		return true // not base64 is a fault of its type
	}
	_, err = cert.ParseCertsPEM(pem)
	return err == nil
}
