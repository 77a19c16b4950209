package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Run is run.json: what one sync or rollback did to a bundle's Helm releases. It refers to Helm's own
// records, and holds no value and no object.
type Run struct {
	APIVersion string `json:"apiVersion"`
	Number     int    `json:"number"`
	Kind       string `json:"kind"`
	// To is the run whose result a rollback returns to, or 0 for the state before the first.
	To      int       `json:"to,omitempty"`
	Status  string    `json:"status"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// LeftOut names the releases that a rollback was told not to undo.
	LeftOut []string `json:"leftOut,omitempty"`
	// HandedOver are the UIDs of the objects that it has given to another release. That proves them to be
	// the bundle's while that release is not installed.
	HandedOver []string `json:"handedOver,omitempty"`
	// Changes has one entry a release, in the order in which they were begun.
	Changes []*RunChange `json:"changes"`
}

// RunChange is what a Run did to one release. It is stored before the release is touched.
type RunChange struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Action is what the run set out to do, and Failed says that it did not succeed.
	Action string `json:"action"`
	Failed bool   `json:"failed,omitempty"`
	// Before is the latest revision that the run found, and After the latest that it is known to have
	// left. Either is nil for a release that is not installed.
	Before *RunRevision `json:"before,omitempty"`
	After  *RunRevision `json:"after,omitempty"`
	// Undo is the revision that undoes the change: Before, or the last good one if that had failed.
	Undo *RunRevision `json:"undo,omitempty"`
	// CopyOf is the revision that After repeats, if a rollback made it.
	CopyOf *RunRevision `json:"copyOf,omitempty"`
	// Doing is the operation that was last begun, until its result is known, and Limit is the highest
	// revision that it can make. After a kill, they tell the run's own revisions from later ones.
	Doing string `json:"doing,omitempty"`
	Limit int    `json:"limit,omitempty"`
	// NoWait and Timeout are the release's own, for a rollback that has no bundle to read them from.
	NoWait  bool          `json:"noWait,omitempty"`
	Timeout spec.Duration `json:"timeout,omitempty"`
	// ByReference is true if the release had values by reference, which a rollback must not print.
	ByReference bool `json:"byReference,omitempty"`
	// Lasting says in sentences which effects of the change no rollback undoes.
	Lasting []string `json:"lasting,omitempty"`
}

// RunRevision names one revision of a release.
type RunRevision struct {
	Number int    `json:"number"`
	Status string `json:"status"`
	// Made is Helm's time for it. Numbers alone would repeat when a release is installed anew.
	Made time.Time `json:"made"`
}

// EncodeRun returns the text of a run.
func EncodeRun(run Run) []byte {
	run.APIVersion = spec.OwnAPIVersion
	text, _ := json.Marshal(run) // it holds only strings, numbers and times that were read as JSON
	return text
}

// DecodeRun returns a run, none of whose changes is nil.
func DecodeRun(text []byte) (*Run, error) {
	var run Run
	if err := json.Unmarshal(text, &run); err != nil {
		return nil, err
	}
	if run.APIVersion != spec.OwnAPIVersion {
		return nil, fmt.Errorf("its format %q is not one that this aicr reads", run.APIVersion)
	}
	if run.To < 0 || run.To >= run.Number || slices.Contains(run.Changes, nil) {
		return nil, fmt.Errorf("the record of run %d is damaged", run.Number)
	}
	return &run, nil
}
