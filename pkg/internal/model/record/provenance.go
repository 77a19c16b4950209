package record

import (
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// ProvenanceFile says where a bundle's vendored charts came from.
const ProvenanceFile = "provenance.yaml"

type provenance struct {
	spec.Header
	Charts []vendoredChart `json:"charts"`
}

type vendoredChart struct {
	Release string `json:"release"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  string `json:"source"`
	Digest  string `json:"digest"`
	Path    string `json:"path"`
}

// Provenance returns the text of provenance.yaml, or nil if no chart is vendored.
func Provenance(p plan.Plan) []byte {
	doc := provenance{Header: spec.Header{APIVersion: spec.OwnAPIVersion, Kind: "Provenance"}}
	for _, r := range p.Releases {
		chart, ok := r.Chart()
		if !ok || chart.FromCatalog() || !chart.InBundle() || chart.Prerendered {
			continue
		}
		doc.Charts = append(doc.Charts, vendoredChart{
			Release: r.Name,
			Name:    chart.Name,
			Version: chart.Version,
			Source:  chart.Source(),
			Digest:  chart.Digest,
			Path:    r.Folder + "/" + chart.Path,
		})
	}
	if doc.Charts == nil {
		return nil
	}
	return yml.Marshal(doc)
}
