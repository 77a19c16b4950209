package spec

import "github.com/aicr/aicr/pkg/internal/base/yml"

// Snapshot is readings taken from a cluster.
type Snapshot struct {
	yml.Origin
	Header
	// Where and when the readings were taken.
	Metadata map[string]string `json:"metadata,omitempty"`
	// The readings, by type.
	Measurements []Measurement `json:"measurements" required:"true"`
}

// Measurement is the readings of one type.
type Measurement struct {
	// K8s, GPU, OS, SystemD, NodeTopology or NetworkTopology.
	Type string `json:"type" required:"true"`
	// Groups of readings.
	Subtypes []Subtype `json:"subtypes"`
}

// Subtype is one group of readings.
type Subtype struct {
	// The group's name.
	Subtype string `json:"subtype" required:"true"`
	Readings
	// Readings that repeat, such as one set per device.
	Items []Readings `json:"items,omitempty"`
}

// Readings map keys to scalars.
type Readings struct {
	// The readings.
	Data map[string]*yml.Node `json:"data,omitempty"`
	// What the readings are about.
	Context map[string]*yml.Node `json:"context,omitempty"`
}

// Get returns the reading of that key, or else its context, or nil.
func (r Readings) Get(key string) *yml.Node {
	if n := r.Data[key]; n != nil {
		return n
	}
	return r.Context[key]
}

// Subtype returns the first group of readings with that type and name, or an empty one.
func (s *Snapshot) Subtype(measurementType, name string) Subtype {
	for _, measurement := range s.Measurements {
		for _, subtype := range measurement.Subtypes {
			if measurement.Type == measurementType && subtype.Subtype == name {
				return subtype
			}
		}
	}
	return Subtype{}
}
