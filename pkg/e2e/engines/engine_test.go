// Package engines runs one life cycle under every engine that installs a bundle: the scripts,
// aicr sync, helmfile, Argo CD and Flux. The table is in lifecycle_test.go.
//
// The tests run only under make test-engines, which provides the programs and a network with
// loopback alone.
package engines

import (
	"net"
	"os"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func drivers() []driver {
	return []driver{
		scriptDriver(),
		syncDriver(),
		helmfileDriver(),
		argoDriver("argocd"),
		argoDriver("argocd-helm"),
		fluxDriver(),
	}
}

// driver is what the table knows of an engine.
type driver struct {
	name string
	// start sets the engine up on a new control plane, for as long as t runs.
	start func(t *testing.T, cluster *testcluster.Cluster) engine
	// limits are the promises that the engine cannot keep, each with a text that aicr bundle or
	// aicr check --from must print of it. The text is empty only where nothing is at stake.
	limits map[promise]string
	// reconciles is true of an engine that keeps running, and so has to come to rest.
	reconciles bool
	// standIn, if set, makes up for the operators of the real charts, none of which runs. It is
	// called before they are delivered.
	standIn func(*site)
	// rows are stories that only this engine has.
	rows []row
}

// engine installs the bundles of many sites at once.
type engine interface {
	// bundleFlags are those of aicr bundle for this engine.
	bundleFlags(s *site) []string
	// deliver makes the cluster follow the bundle in s.bundle, and does not wait.
	deliver(s *site)
	// fleetDefaults stand for bundleFlags in a fleet file.
	fleetDefaults(s *site) map[string]string
	// deliverFleet is deliver by way of the entry point of the fleet in fleetFolder. Its one
	// cluster has the site's name, so the bundle is in s.bundle again.
	deliverFleet(s *site)
	// await returns once the engine has settled on what was last delivered. If it has given up or
	// is only retrying, the result says what has failed, in the engine's words.
	await(s *site) (failed []string)
	// revisions has, for each release by name, a text that changes exactly when it is upgraded.
	revisions(s *site) map[string]string
}

// promise is a part of the life cycle that some engine may be unable to keep.
type promise string

const (
	upgradesOnlyChanges promise = "upgrades only the releases that have changed"
	ordersUpgrades      promise = "upgrades a release only once those that it needs are ready"
	holdsWhenUnrendered promise = "holds the dependants of a release that fails to render"
	timesOut            promise = "gives up on a release that never gets ready"
	prunes              promise = "removes a release that has left the bundle"
	prunesMoved         promise = "removes the old release of a component that moves to another namespace"
	keepsDroppedData    promise = "keeps the claims and CRDs of a dropped component"
	keepsMovedData      promise = "keeps the claims of a component that moves to another namespace"
	keepsMarkedData     promise = "keeps a claim that has helm.sh/resource-policy: keep"
	movesCRDs           promise = "moves a component with a CRD among its templates to another namespace"
	handsOverCRDs       promise = "hands a CRD from one release to another"
	readsSecrets        promise = "reads values from a Secret"
	waitsForGates       promise = "waits for readiness gates"
)

// program returns the aicr under test.
func program() string { return os.Getenv("AICR_BINARY") }

// startCluster starts a control plane for one engine.
func startCluster(t *testing.T, options testcluster.Options) *testcluster.Cluster {
	t.Helper()
	if program() == "" {
		t.Skip("the engines run under make test-engines")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			need.MissingTool(t, "the engines need a network with loopback alone, from unshare and ip")
		}
	}
	return testcluster.Start(t, options)
}
