package bundle

import (
	"cmp"
	"slices"

	"github.com/aicr/aicr/pkg/internal/live/cluster"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/live/releases"
)

// Report is what a status, a sync or a rollback found and did. Credentials are masked in all of it.
type Report struct {
	// Bundle is the bundle's name.
	Bundle string `json:"bundle"`
	// Rendered is true for a bundle of rendered manifests, whose every object is in Objects.
	Rendered bool `json:"rendered"`
	DryRun   bool `json:"dryRun"`
	// Run is the number under which History lists the run, or 0 if none was recorded.
	Run      int             `json:"run,omitempty"`
	Releases []ReleaseStatus `json:"releases"`
	Objects  []ObjectStatus  `json:"objects"`
	// Kept is the data that stays in the cluster, although its release has gone or gone back.
	Kept []string `json:"kept,omitempty"`
	// NotUndone is what could not be rolled back.
	NotUndone []string `json:"notUndone,omitempty"`
}

// ReleaseStatus is one release as a run found it, and what the run did.
type ReleaseStatus struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Phase is in-sync, missing, changed, drifted, foreign or stale, and Reason says why. A rendered
	// release has the phase of its gravest object, which may also be failed.
	Phase  string `json:"phase,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Action is what a run did to a Helm release, or a dry run would do: unchanged, installed, upgraded,
	// handed-over, repaired, pruned, failed, skipped, rolled-back or removed.
	Action string `json:"action,omitempty"`
	// Revision is Helm's.
	Revision int    `json:"revision,omitempty"`
	Error    string `json:"error,omitempty"`
	// Health is that of the least healthy object or gate. Only Status gives it.
	Health string `json:"health,omitempty"`
	// Objects are those that differ or are not healthy.
	Objects []ObjectStatus `json:"objects"`
}

// ObjectStatus is one object as a sync found or left it.
type ObjectStatus struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Release   string `json:"release"`
	// Mode is "full" or "one-time".
	Mode string `json:"mode"`
	// Phase is in-sync, missing, drifted, foreign, stale, kept or failed; after a real sync also
	// created, updated or pruned. In a Helm release it can be changed, and hook for one that would run.
	// Reason explains foreign, kept, and what Diff does not show.
	Phase      string `json:"phase"`
	Reason     string `json:"reason,omitempty"`
	LastError  string `json:"lastError,omitempty"`
	LastChange string `json:"lastChange,omitempty"`
	// Diff has a line for each field that has drifted, with Secrets' values masked.
	Diff string `json:"diff,omitempty"`
	// Health is healthy, settled, unknown, progressing, absent or failed. Only Status gives it.
	Health        string `json:"health,omitempty"`
	HealthMessage string `json:"healthMessage,omitempty"`
}

// OutOfSync reports whether the object is not as the bundle wants it.
func (o ObjectStatus) OutOfSync() bool {
	switch o.Phase {
	case cluster.Missing, cluster.Drifted, cluster.Foreign, cluster.Stale, cluster.Failed, releases.Changed:
		return true
	}
	return o.LastError != ""
}

// OutOfSync reports whether the release was not as the bundle wants it.
func (r ReleaseStatus) OutOfSync() bool { return r.Phase != releases.InSync || r.Error != "" }

// Health returns that of the least healthy release, or "" if it was not looked at.
func (r *Report) Health() string {
	least := ""
	for _, release := range r.Releases {
		least = lessHealthy(least, release.Health)
	}
	return least
}

func lessHealthy(a, b string) string {
	order := []health.State{
		health.Settled, health.Healthy, health.Unknown, health.Progressing, health.Absent, health.Failed,
	}
	return slices.MaxFunc([]string{a, b}, func(a, b string) int {
		return cmp.Compare(slices.Index(order, health.State(a)), slices.Index(order, health.State(b)))
	})
}

func (o ObjectStatus) isUnhealthy() bool {
	return lessHealthy(o.Health, string(health.Healthy)) != string(health.Healthy)
}
