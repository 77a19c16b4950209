package plan

import (
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// KindRecord is the kind of bundle.yaml.
const KindRecord = "Bundle"

// Record is bundle.yaml: the plan, and the format that it was written in.
type Record struct {
	spec.Header
	Deployer string `json:"deployer" required:"true"`
	Plan
}

// Record returns the text of bundle.yaml.
func (p *Plan) Record(deployer string) []byte {
	return yml.Marshal(Record{spec.Header{APIVersion: spec.OwnAPIVersion, Kind: KindRecord}, deployer, *p})
}
