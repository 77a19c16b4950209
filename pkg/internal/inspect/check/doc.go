// Package check predicts what would go wrong in the install or upgrade of a plan, without a cluster.
//
// [Install] simulates the install against a model of the cluster (cluster.go). install.go lists the steps of one
// release in Helm's order, and each step calls the rules that apply at that moment. apply.go does the same for a
// rendered bundle, which is applied server-side. [Advise] warns of what installs, but is not what its author meant.
//
// [Upgrade] first puts the old bundle into the model, unjudged (upgrade_past.go), and then takes the same steps. Where
// a step meets something of the old bundle, a rule of upgrade_*.go takes over. Each chart is rendered again at its
// turn if it could tell the difference (upgrade_render.go), and each [Installer] has its own rules for hooks, crds/,
// ownership and pruning.
//
// # Adding a rule
//
// Choose its place by what it has to look at:
//
//	one object alone, as the API server does     package admit
//	a release's chart, values or size            install_chart.go
//	the kinds that are served by then            install_kinds.go
//	namespaces                                   install_namespaces.go
//	the objects that exist by then               install_objects.go
//	who owns an object of a rendered bundle      apply.go
//	Helm hooks                                   install_hooks.go
//	what Pods need in order to start             install_pods.go
//	the Secrets of valuesFrom                    install_secrets.go
//	the update of one object                     package update, and upgrade_objects.go for what it loses
//	crds/ and served versions in an upgrade      upgrade_crds.go
//	objects that change owner, or meet a hook    upgrade_owners.go
//	objects and releases that leave              upgrade_removals.go
//	volume claims and other data                 upgrade_data.go
//	something that does not fail the install     a new advice_*.go, called from Advise
//
// Give it a code in codes.go, unless one there fits. If it can be a warning, add the code to warningCodes too, so that
// components can waive it. Give the code a row in docs/reference/diagnostics.md.
//
// Report with objectError or releaseError, or newWarning in advice (finding.go), and add a hint. For an upgrade, use
// upgradeError or upgradeWarning (upgrade_cause.go), which find the value that has caused it, and a code of
// upgradeCodes.
//
// Test a rule for an error with a pair in testkit/testcases: a faulty catalog and its corrected twin, which the
// end-to-end tests also install on a real API server. Upgrades have such pairs too, and upgrade_test.go has the
// installers that those tests do not run.
package check
