// Package releases reads what Helm has stored in a cluster, and says how each release of a bundle
// compares with it. Only Repair and the steps of a hand-over change anything.
//
// What counts as a difference is decided by plain functions in the files named *_rules.go, which need
// no cluster.
package releases

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Bundle is a bundle of Helm releases.
type Bundle struct {
	Plan   plan.Plan
	Charts plan.Charts
	// Dir is the verified bundle on disk.
	Dir string
	// Env is the installer's environment, as NAME=VALUE.
	Env []string
}

// ID names a release in a cluster.
type ID struct{ Namespace, Name string }

// IDOf returns the ID of a bundle's release.
func IDOf(r plan.Release) ID { return ID{Namespace: r.Namespace, Name: r.Name} }

// String returns NAMESPACE/NAME.
func (id ID) String() string { return id.Namespace + "/" + id.Name }

// The phases in which a release is found.
const (
	// InSync needs no new revision.
	InSync = "in-sync"
	// Missing is not installed.
	Missing = "missing"
	// Changed was installed from something else, or its last revision did not succeed.
	Changed = "changed"
	// Drifted is what Helm has stored, but its live objects differ.
	Drifted = "drifted"
	// Foreign is another bundle's, or has no label.
	Foreign = "foreign"
	// Stale has the bundle's label, and has left the bundle.
	Stale = "stale"
)

// State is how one release compares with the bundle. Nothing in it holds a secret, but for the
// objects of Stored and Contents.
type State struct {
	ID
	// Release is empty for a stale one.
	Release plan.Release
	Phase   string
	// Reason says in words why the release is not in sync.
	Reason string
	// Stored is the latest revision, or nil if there is none.
	Stored *Revision
	// Pending is true if a Helm is at work on the release, or was killed.
	Pending bool
	// Unlabelled is true if the release exists without any bundle's label.
	Unlabelled bool
	// Unread are the values by reference that could not be read. An installed release is then changed.
	Unread []Unread
	// Objects are those that have drifted, or with Options.Diff all that a sync would touch.
	Objects []Object
	// Contents is set with Options.Diff for a release that is stale, or has been rendered.
	Contents *Contents
	// Unrepairable tells of the objects that differ and that no sync can put back. They are no drift.
	Unrepairable []string
	// Error says why the release could not be compared or rendered.
	Error string
	// Health has a report for each object and gate, with Options.Health.
	Health []health.Report

	secrets secrets
}

// Contents are a release's objects on both sides of a sync.
type Contents struct {
	// Held are those that Helm takes for the release's now.
	Held []kube.Object
	// Wanted, Hooks and CRDs, those of crds/, are as the user's Helm renders them.
	Wanted, Hooks, CRDs []kube.Object
	// Accepted are those of Wanted that the server has taken in a dry run.
	Accepted []kube.ID
}

// Mask returns a message about the release without its secret values, whole or in part.
func (s State) Mask(message string) string { return s.secrets.maskMessage(message, s.Name) }

func (s *State) addReason(reason string) { s.Reason = joinReasons(s.Reason, reason) }

func joinReasons(reasons ...string) string {
	return strings.Join(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), "; ")
}

// Unread is a value by reference that could not be read.
type Unread struct {
	Problem string
	// NotYet is true for a Secret that an earlier step may still make.
	NotYet bool
}

// What a sync would do to an object.
const (
	Created = "created"
	Updated = "updated"
	Deleted = "deleted"
	// Kept leaves the release, and stays in the cluster.
	Kept = "kept"
	// Hook is run.
	Hook = "hook"
	// Refused is what the server or Helm would not take.
	Refused = "refused"
)

// Object is what a sync would do to one object.
type Object struct {
	kube.ID
	Action string
	Reason string
	// Live and Wanted are set for Updated, with secrets masked.
	Live, Wanted *yml.Node

	// lacks is what a refused object would need, and an earlier step may bring.
	lacks need
	// heldBy is another of the bundle's releases, which must give the object up.
	heldBy ID
	// defines is the kind of a CRD.
	defines schema.GroupKind
}

// Options say how much Observe finds out.
type Options struct {
	// Only chooses the releases. Nil means all. Stale ones are reported either way.
	Only func(plan.Release) bool
	// Diff renders what is missing or changed with the user's Helm, and fills in Objects.
	Diff   bool
	Health bool
	// Adopt takes a release without a label for changed, and not for foreign.
	Adopt bool
	// HandedOver is as in Owner.
	HandedOver []string
}
