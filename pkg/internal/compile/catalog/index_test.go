package catalog

import (
	"slices"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/spec"
)

func TestMatchingFindsWhatASearchWould(t *testing.T) {
	c := load(t, Options{})
	for _, example := range c.Overlays {
		if example.Spec.Criteria == nil {
			continue
		}
		cluster := *example.Spec.Criteria
		cluster.Service = "eks"
		var want []*spec.Overlay
		for _, overlay := range c.Overlays {
			if overlay.Spec.Criteria.Matches(&cluster) {
				want = append(want, overlay)
			}
		}
		if got := c.Matching(&cluster); !slices.Equal(got, want) {
			t.Errorf("%s matches %d overlays, want %d", &cluster, len(got), len(want))
		}
	}
}
