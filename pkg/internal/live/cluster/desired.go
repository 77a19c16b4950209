package cluster

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// hashBytes is how much of a manifest's SHA-256 the inventory keeps.
const hashBytes = 8

// desired is an object of the bundle.
type desired struct {
	kube.Object
	release *release
	id      kube.ID
	// hash tells one version of the manifest from another. An upgrade hook's stands for its whole release.
	hash string
}

func newDesired(r *release, o kube.Object) desired {
	d := desired{Object: o, release: r, id: o.ID(), hash: hashOf(o)}
	if d.isUpgradeHook() {
		d.hash = hashOf(append(r.content(), o)...)
	}
	return d
}

func hashOf(objects ...kube.Object) string {
	var text []byte
	for _, o := range objects {
		text = o.Node.AppendJSON(text)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:hashBytes])
}

func (o desired) isJob() bool { return o.id.Group == "batch" && o.id.Kind == "Job" }

// isHookRun reports whether the object is a hook that runs to its end: a Job or a Pod. It is run
// once for each version of its manifest, even if it has since been cleaned up.
func (o desired) isHookRun() bool {
	return o.Annotation(steps.HookAnnotation) != "" && (o.isJob() || isCore(o.id, "Pod"))
}

// isUpgradeHook reports whether the object is a hook Job or Pod that Helm would not run in an install.
func (o desired) isUpgradeHook() bool { return o.isHookRun() && steps.IsUpgradeOnly(o.Object) }

// hasTTL reports whether the object is a Job that is meant to vanish once it has run.
func (o desired) hasTTL() bool {
	return o.isJob() && o.Node.Get("spec", "ttlSecondsAfterFinished") != nil
}

// isImplied reports whether the object is a Namespace that nothing declares. Any release may need it.
func (o desired) isImplied() bool { return o.Annotation(steps.ImpliedAnnotation) != "" }

func (o desired) isOneTime() bool { return o.release.mode == spec.SyncOneTime }

// mustPersist reports whether it is drift for the object to be deleted once it has been applied.
func (o desired) mustPersist() bool { return !o.isOneTime() && !o.isHookRun() && !o.hasTTL() }

// isGenerated tells what aicr has added from what the user's components hold.
func (o desired) isGenerated() bool {
	isOurQuota := o.id.Kind == "ResourceQuota" && o.id.Name == steps.CriticalPodsQuota
	return o.IsNamespace() || isOurQuota
}

// isCore reports whether an object is of one of the given kinds of the core API group.
func isCore(id kube.ID, kinds ...string) bool {
	return id.Group == "" && slices.Contains(kinds, id.Kind)
}

// isCustom reports whether an object's kind is an operator's.
func isCustom(id kube.ID) bool { return kube.IsCustomGroup(id.Group) }
