package admit

import (
	"sync"
	"sync/atomic"

	apiextensionsfeatures "k8s.io/apiextensions-apiserver/pkg/features"
	apiserverfeatures "k8s.io/apiserver/pkg/features"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/capabilities"
)

// gates is process-wide, because Kubernetes' packages read their feature gates from a variable.
var gates = &versionedGates{MutableVersionedFeatureGate: utilfeature.DefaultMutableFeatureGate}

// The variable has no lock, so it can only be set before anything runs.
func init() { //nolint:gochecknoinits // see above
	utilfeature.DefaultFeatureGate = gates
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
}

// versionedGates answers with the defaults of one Kubernetes version while a [Server] is at work, and otherwise as
// the gate that it wraps. That gate's own emulation reaches back only three versions, and would change client-go too.
type versionedGates struct {
	featuregate.MutableVersionedFeatureGate
	// turn is shared by those who work with the current version, and held alone to change that.
	turn    sync.RWMutex
	current atomic.Pointer[gateDefaults]
	users   atomic.Int32
}

// gateDefaults says which gates are on in Kubernetes 1.minor.
type gateDefaults struct {
	minor   int
	enabled map[string]bool
}

// Enabled implements [featuregate.FeatureGate].
func (g *versionedGates) Enabled(gate featuregate.Feature) bool {
	// Custom resources are validated out of turn, and their result must not depend on what runs beside them.
	isForCustomResources := gate == apiextensionsfeatures.CRDValidationRatcheting ||
		gate == apiserverfeatures.DeclarativeValidationBeta
	if isForCustomResources || g.users.Load() == 0 {
		return g.MutableVersionedFeatureGate.Enabled(gate)
	}
	return g.current.Load().enabled[string(gate)]
}

// emulate runs work with the gates of Kubernetes 1.minor. It must not be called from within work.
func (g *versionedGates) emulate(minor int, work func()) {
	g.turn.RLock()
	if current := g.current.Load(); current != nil && current.minor == minor {
		defer g.turn.RUnlock()
	} else {
		g.turn.RUnlock()
		g.turn.Lock()
		defer g.turn.Unlock()
		g.current.Store(defaultsOf(minor))
	}
	g.users.Add(1)
	defer g.users.Add(-1)
	work()
}

var gateHistory = sync.OnceValue(utilfeature.DefaultMutableFeatureGate.GetAllVersioned)

func defaultsOf(minor int) *gateDefaults {
	history := gateHistory()
	enabled := make(map[string]bool, len(history))
	for gate, stages := range history {
		isOn := false
		for _, stage := range stages { // oldest first
			if stage.Version.Major() == 0 || int(stage.Version.Minor()) <= minor {
				isOn = stage.Default
			}
		}
		enabled[string(gate)] = isOn
	}
	return &gateDefaults{minor: minor, enabled: enabled}
}
