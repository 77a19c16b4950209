package plan

import (
	"github.com/aicr/aicr/pkg/internal/catalog"
	"github.com/aicr/aicr/pkg/internal/values"
)

// KindRecord is the kind of bundle.yaml.
const KindRecord = "Bundle"

// Record is bundle.yaml: the plan, and the format that it was written in.
type Record struct {
	catalog.Header
	Deployer string `json:"deployer" required:"true"`
	Plan
}

// Record returns the text of bundle.yaml.
func (p *Plan) Record(deployer string) []byte {
	return values.Marshal(Record{catalog.Header{APIVersion: catalog.OwnAPIVersion, Kind: KindRecord}, deployer, *p})
}
