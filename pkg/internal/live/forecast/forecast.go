// Package forecast describes the upgrade that a sync is about to make, for a caller that can predict its outcome.
package forecast

import (
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Predictor returns the dangers of an upgrade. An error among them refuses the sync.
type Predictor func(context.Context, Upgrade) diag.List

// Overruled marks a predicted failure that the user has chosen to risk, and that is therefore a warning.
const Overruled diag.ID = "overruled"

// IsFailure reports whether a finding says that the upgrade fails, or is refused.
func IsFailure(finding *diag.Diagnostic) bool {
	return finding.Severity == diag.Error || finding.ID == Overruled
}

// Upgrade is what a sync is about to change. Its objects may hold secrets.
type Upgrade struct {
	// From are the installed releases that change, with those of their objects that exist. To are what they
	// become, and the new ones.
	From, To []Release
	// Live are the objects that change, as the server stores them.
	Live []kube.Object
	// Accepted are the objects of To that the server has taken in a dry run, or that do not change.
	Accepted []kube.ID
	// Helm is the major version of the user's, or 0.
	Helm   int
	Prunes bool
	// Server answers what else a prediction needs to know.
	Server Server
}

// Release is a release with its objects.
type Release struct {
	plan.Release
	// Objects include the hooks, and CRDs are those of crds/ folders.
	Objects, CRDs []kube.Object
	// IsUnrendered is true if Helm has failed to render it.
	IsUnrendered bool
}

// Concerns reports whether a finding is about an object.
func Concerns(finding *diag.Diagnostic, id kube.ID) bool { return finding.Subject == Subject(id) }

// Subject is how a finding names an object.
func Subject(id kube.ID) string { return id.Kind + "/" + id.Name }

// IsRefuted reports whether the server has taken the object that a finding is about. That proves
// nothing if the upgrade first changes the object's CRD.
func (u Upgrade) IsRefuted(finding *diag.Diagnostic) bool {
	at := slices.IndexFunc(u.To, func(r Release) bool { return r.Name == finding.Release })
	if at < 0 {
		return false
	}
	namesakes := slices.DeleteFunc(slices.Clone(u.To[at].Objects), func(o kube.Object) bool {
		return !Concerns(finding, o.ID())
	})
	isInDoubt := func(o kube.Object) bool { return !slices.Contains(u.Accepted, o.ID()) || u.redefines(o.ID()) }
	return len(namesakes) > 0 && !slices.ContainsFunc(namesakes, isInDoubt)
}

func (u Upgrade) redefines(id kube.ID) bool {
	definesIt := func(o kube.Object) bool {
		spec := o.Node.Get("spec")
		return o.IsCRD() && spec.Get("group").Str() == id.Group && spec.Get("names", "kind").Str() == id.Kind
	}
	return slices.ContainsFunc(u.To, func(r Release) bool {
		return slices.ContainsFunc(r.Objects, definesIt) || r.OwnsCRDs && slices.ContainsFunc(r.CRDs, definesIt)
	})
}
