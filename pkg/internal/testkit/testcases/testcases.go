// Package testcases holds small bundles that fail to install, and upgrades that fail or lose data, each
// with a sound twin. One test shows them to the check, and another to a real API server.
package testcases

import "slices"

// Pair is a faulty bundle and its twin.
type Pair struct {
	Name string
	// Code is that of the check's error.
	Code string
	// Says is a regular expression for what Helm, kubectl or the events say.
	Says string
	// OnlyHelm is the one major of Helm that fails, or 0 for both.
	OnlyHelm int
	// Stalls is true if the fault leaves a workload without Pods, so that a wait can only time out.
	Stalls bool
	// Text holds the files, each after a line `-- NAME --`. The first needs none, and is named a.
	//
	//	a              a template of the chart of component a
	//	a/PATH         any other file of that chart
	//	a.pre, a.post  the component's manifests
	//	a.ref, a.entry more fields for the recipe and for the registry
	//	existing       what the cluster has beforehand
	//
	// Components are installed in the order of their names. «X¦Y» is X in the faulty bundle and Y in
	// its twin. NS is the components' namespace, and NOISE(N) is text that compresses to N kB.
	Text string
}

// Existing is the file, among those of a catalog, with the objects that the cluster has beforehand.
const Existing = "existing.txt"

// Pairs returns all cases.
func Pairs() []Pair {
	return slices.Concat(namespaces(), duplicates(), customResources(), builtinKinds(), pods(), charts())
}

// FailsUnder reports whether the faulty bundle fails under a major of Helm, or under either for 0.
func (p Pair) FailsUnder(helm int) bool { return p.OnlyHelm == 0 || helm == 0 || p.OnlyHelm == helm }
