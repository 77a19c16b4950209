package testcases

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Outcome is how an upgrade ends. It is empty under an installer that a case is not tried with.
type Outcome string

// The outcomes.
const (
	Passes Outcome = "passes"
	Fails  Outcome = "fails"
	// Loses is a success that deletes data, drops replicas or leaves a CRD as it was.
	Loses Outcome = "loses"
)

// Installer is a way to upgrade.
type Installer int

// The installers, in the order of Outcomes.
const (
	Helm3        Installer = iota // the scripts with Helm 3
	Helm4                         // the scripts with Helm 4
	RenderedSync                  // aicr sync of a manifests bundle
	HelmSync                      // aicr sync of a helm bundle, with Helm 4
)

// Installers returns all of them.
func Installers() []Installer { return []Installer{Helm3, Helm4, RenderedSync, HelmSync} }

func (i Installer) String() string {
	return [...]string{"helm3", "helm4", "rendered-sync", "helm-sync"}[i]
}

// BundleFlags are the flags of aicr bundle for the installer.
func (i Installer) BundleFlags() []string {
	if i == RenderedSync {
		return []string{"--deployer", "manifests", "--kube-version", "1.34"}
	}
	return nil
}

// CheckFlags are the flags of aicr check for the installer and the tests' API server.
func (i Installer) CheckFlags() []string {
	own := [...]string{Helm3: "--helm 3", Helm4: "--helm 4", HelmSync: "--helm 4 --with-sync"}
	return strings.Fields("--format json --kube-version 1.34 --pod-security baseline " + own[i])
}

// Outcomes has an outcome for each Installer.
type Outcomes [4]Outcome

// UpgradePair is a harmful upgrade and its harmless twin.
type UpgradePair struct {
	Name string
	// Want is how the harmful one ends, as seen on a real API server. The twin always passes.
	Want Outcomes
	// Says is a regular expression for what the scripts print when they fail, or for what is lost.
	Says string
	// Quick puts the pair among the few that every run of the cluster tests has.
	Quick bool
	// Alone is true if deploy.sh refuses the whole bundle, so that no other case can share it.
	Alone bool
	// InPlace is true if the server alone decides, by taking or refusing the objects of one release.
	InPlace bool
	// Text is as Pair.Text. Besides, ‹X→Y› is X before the upgrade and Y after it, and NUM is a
	// number of two digits that no other case has. Component b needs a.
	Text string
}

// UpgradePairs returns all pairs.
func UpgradePairs() []UpgradePair {
	updates := slices.Concat(workloadUpdates(), serviceUpdates(), configUpdates(), storageUpdates(), policyUpdates(),
		defaultsInTheWay(), definitionUpdates(), resourceUpdates())
	for i, pair := range updates {
		updates[i].InPlace = !strings.Contains(pair.Text, file("b"))
	}
	return slices.Concat(updates, crdsFolders(), ownerChanges(),
		upgradeHooks(), upgradeTemplates(), hookLosses(), scalingLosses())
}

// Upgrade is one side of a pair under one installer.
type Upgrade struct {
	Pair    UpgradePair
	Harmful bool
	Want    Outcome
	// ID is its namespace, and a part of the name of each of its releases and cluster-wide objects.
	ID     string
	number int
}

// Upgrades returns both sides of each pair that is tried with an installer.
func Upgrades(installer Installer) []Upgrade {
	const numbersPerInstaller = 18 // all four stay within the node ports that the server does not hand out
	number := 10 + int(installer)*numbersPerInstaller
	var all []Upgrade
	for _, pair := range UpgradePairs() {
		if pair.Want[installer] == "" {
			continue
		}
		for _, u := range []Upgrade{{Harmful: true, Want: pair.Want[installer]}, {Want: Passes}} {
			u.Pair = pair
			u.ID = fmt.Sprintf("up%d%03d", installer, len(all))
			u.number = number
			if strings.Contains(pair.Text, "NUM") {
				number++
			}
			all = append(all, u)
		}
	}
	return all
}

// Name is the name of the upgrade's subtest.
func (u Upgrade) Name() string {
	if u.Harmful {
		return u.Pair.Name + "/harmful"
	}
	return u.Pair.Name + "/twin"
}

// UpgradeCatalogs returns the catalogs, for the service "lab", from before and after some upgrades.
// Their releases are independent of each other.
func UpgradeCatalogs(upgrades ...Upgrade) (before, after map[string]string) {
	return upgradeCatalog(upgrades, true), upgradeCatalog(upgrades, false)
}

func upgradeCatalog(upgrades []Upgrade, before bool) map[string]string {
	c := newCatalog()
	for _, u := range upgrades {
		text := choose(expand(u.Pair.Text, u.Harmful, u.ID), `‹([^→]*)→([^›]*)›`, before)
		text = strings.ReplaceAll(text, "NUM", strconv.Itoa(u.number))
		c.addAll(u.ID+"-", u.ID, file("a")+text)
		if second := c.components[u.ID+"-b"]; second != nil {
			second.recipeFields += ", dependencyRefs: [" + u.ID + "-a]"
		}
	}
	c.addDefinitions()
	return c.files
}

// Prediction is what aicr check --from says of one upgrade.
type Prediction struct {
	Outcome Outcome
	// Findings has a line for each error and warning.
	Findings string
}

// Predictions reads the JSON report of aicr check, and returns the prediction for each upgrade's ID.
func Predictions(report string, upgrades []Upgrade) (map[string]Prediction, error) {
	var parsed struct {
		Findings []struct{ Level, Code, Release, Msg string }
	}
	if err := json.Unmarshal([]byte(report), &parsed); err != nil {
		return nil, fmt.Errorf("the check gave no report: %w", err)
	}
	predictions := map[string]Prediction{}
	for _, u := range upgrades {
		predictions[u.ID] = Prediction{Outcome: Passes}
	}
	// These warn of how a bundle is rendered, whatever the cluster has.
	aboutRendering := []string{"plain-secret", "lookup"}
	for _, f := range parsed.Findings {
		if f.Level != "error" && f.Level != "warning" || slices.Contains(aboutRendering, f.Code) {
			continue
		}
		id, _, _ := strings.Cut(f.Release, "-")
		p, known := predictions[id]
		if !known {
			return nil, fmt.Errorf("a finding names no release of the bundle: %+v", f)
		}
		p.Findings += fmt.Sprintf("%s[%s]: %s\n", f.Level, f.Code, f.Msg)
		if f.Level == "error" {
			p.Outcome = Fails
		} else if p.Outcome == Passes {
			p.Outcome = Loses
		}
		predictions[id] = p
	}
	return predictions, nil
}
