package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// ContentLabel is the label of a Helm release that holds its ContentHash.
const ContentLabel = "bundle.aicr/content"

// ContentHash stands for what a release installs that neither a chart's name and version nor its values tell:
// a chart in the bundle, manifests, patches and encrypted Secrets. It is "" if the release has none of those.
// A plan and the bundle that was written from it give the same hash.
func (r Release) ContentHash(charts Charts) string {
	var parts []string
	switch content := r.Content.(type) {
	case Chart:
		if content.InBundle() {
			parts = append(parts, charts[r.Name].Digest())
		}
		if len(content.Patches) > 0 {
			patches, _ := json.Marshal(content.Patches) // They hold only strings.
			parts = append(parts, Digest(patches))
		}
	case Manifests:
		parts = content.digests()
	}
	if len(parts) == 0 {
		return ""
	}
	const size = 16 // A label's value has at most 63 characters.
	sum := sha256.Sum256(fmt.Append(nil, parts))
	return fmt.Sprintf("%x", sum[:size])
}

// digests returns one for each file. They are sorted, since a bundle does not keep the order of its files.
func (m Manifests) digests() []string {
	var digests []string
	for _, file := range m.Files {
		digests = append(digests, Digest(kube.Encode(file.Objects)))
	}
	for _, file := range m.Encrypted {
		digests = append(digests, Digest([]byte(file.Text)))
	}
	slices.Sort(digests)
	return digests
}
