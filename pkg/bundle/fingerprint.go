package bundle

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
)

// Fingerprint is equal for two bundles that install the same, whatever their names, and for which
// Check therefore finds the same.
func (b *Bundle) Fingerprint() string {
	hash := sha256.New()
	add := func(data []byte) { _, _ = fmt.Fprintf(hash, "%d:%s", len(data), data) } // a hash does not fail
	add([]byte(b.plan.KubeVersion() + " " + check.DefaultPodSecurity(b.plan)))
	releases := b.plan.Releases
	if b.charted != nil {
		releases = slices.Concat(releases, b.charted.Releases)
	}
	for _, r := range releases {
		add(yml.Marshal(r, r.Values, r.ClusterValues))
		add(kube.Encode(unowned(r.Namespaces)))
		for _, m := range r.Manifests {
			if r.Rendered != nil {
				m.Objects = unowned(m.Objects)
			}
			add(m.YAML())
		}
		if r.Chart != nil {
			add([]byte(r.Chart.FilesDigest()))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// unowned returns rendered objects without the label that holds their bundle's name.
func unowned(objects []kube.Object) []kube.Object {
	out := make([]kube.Object, len(objects))
	for i, o := range objects {
		out[i].Node = o.Node.Delete(yml.Keys("metadata", "labels", kube.OwnerLabel))
	}
	return out
}
