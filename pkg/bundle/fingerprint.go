package bundle

import (
	"crypto/sha256"
	"fmt"

	"github.com/aicr/aicr/pkg/internal/check"
	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/values"
)

// Fingerprint is equal for two bundles that install the same, whatever their names, and for which
// Check therefore finds the same.
func (b *Bundle) Fingerprint() string {
	hash := sha256.New()
	add := func(data []byte) { _, _ = fmt.Fprintf(hash, "%d:%s", len(data), data) } // a hash does not fail
	add([]byte(b.plan.KubeVersion() + " " + check.DefaultPodSecurity(b.plan)))
	for _, r := range b.plan.Releases {
		add(values.Marshal(r, r.Values, r.ClusterValues))
		add(kube.Encode(r.Namespaces))
		for _, m := range r.Manifests {
			add(m.YAML())
		}
		if r.Chart != nil {
			add(fmt.Append(nil, r.Chart.Files)) // maps print sorted
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
