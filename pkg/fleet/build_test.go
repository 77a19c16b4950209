package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/fleet"
)

func TestBundlesEqualSingleBuilds(t *testing.T) {
	const clusters = 40
	s := newSite(t, manySites(clusters, `, set: ["app:me=${aicr:cluster.name}"]`))
	equal(t, len(s.build("out", fleet.BuildOptions{}).Changed), clusters)
	for i := range clusters {
		name := fmt.Sprint("c", i)
		place := fmt.Sprint("s", i)
		set := []string{"app:me=${aicr:cluster.name}", fmt.Sprint("app:size=", i%7)}
		s.buildSingle(place, bundle.Options{Settings: bundle.Settings{Name: name, Set: set}})
		want := fmt.Sprintf("me: %s\nsize: %d\nwhere: %s\n", name, i%7, place)
		equal(t, s.read("out/"+name+"/001-app/values.yaml"), want)
	}
	equal(t, s.tree("out"), s.tree("single"))
	equal(t, len(s.build("out", fleet.BuildOptions{}).Unchanged), clusters)
}

// Clusters share renderings here: each pair of them differs in some of what a template can see, or in none.
func TestRenderedBundlesEqualSingleBuilds(t *testing.T) {
	const clusters = 24
	const template = "c/app/templates/version.yaml"
	spec := "  defaults: {criteria: {service: lab}, labels: {site: fra}, deployer: manifests}\n  clusters:\n"
	for i := range clusters {
		spec += fmt.Sprintf("    - {name: c%d, kubeVersion: v1.3%d.0, set: [app:size=%d]}\n", i, i%2, i%3)
	}
	s := newSite(t, spec)
	s.write(template, "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Capabilities.KubeVersion }} } }")
	equal(t, s.build("out", fleet.BuildOptions{Check: true}).Checks, 6)
	for i := range clusters {
		s.buildSingle("fra", bundle.Options{
			Settings:    bundle.Settings{Name: fmt.Sprint("c", i), Set: []string{fmt.Sprint("app:size=", i%3)}},
			Deployer:    "manifests",
			KubeVersion: fmt.Sprintf("v1.3%d.0", i%2),
		})
	}
	equal(t, s.tree("out"), s.tree("single"))

	s.edit(template, ".Capabilities.KubeVersion", "uuidv4")
	built, d := s.tryBuild(fleet.BuildOptions{})
	equal(t, len(built.Failed), clusters)
	contains(t, d.String(), "differs between two renders")
}

func TestShardsAddUpToTheWhole(t *testing.T) {
	s := newSite(t, manySites(10, `, deployer: flux, repo: "https://git.example.com/r", repoPath: clusters`))
	whole := s.build("whole", fleet.BuildOptions{})
	var built []string
	for i := 1; i <= 3; i++ {
		built = append(built, s.build("parts", shard(i, 3)).Changed...)
	}
	slices.Sort(built)
	equal(t, built, whole.Changed)
	equal(t, s.tree("parts"), s.tree("whole"))
	contains(t, s.read("whole/_fleet/flux/c3/aicr.yaml"), `path: "./clusters/c3"`)
	equal(t, s.build("some", selecting("site in (s1,s4),bundle.aicr/cluster!=c4")).Changed, []string{"c1"})
}

func TestAnApplicationSetThatIsTooLargeIsReported(t *testing.T) {
	repo := "https://git.example.com/" + strings.Repeat("r", 300)
	s := newSite(t, manySites(3000, `, deployer: argocd, repo: "`+repo+`"`))
	options := shard(1, 3000)
	_, d := s.tryBuild(options)
	s.mustPass(d)
	contains(t, d.String(), "the ApplicationSet of 3000 clusters takes")

	options.Strict = true
	_, d = s.tryBuild(options)
	equal(t, d.HasErrors(), true)
}

func TestAFailingClusterKeepsItsBundle(t *testing.T) {
	s := newSite(t, threeSites)
	equal(t, s.build("out", fleet.BuildOptions{Check: true}).Checks, 2)
	before := s.tree("out/b")
	s.edit("fleet.yaml", "name: b,", "name: b, set: [ap:x=1],")
	s.edit("c/overlays/all.yaml", "size: 2", "size: 3")
	built, d := s.tryBuild(fleet.BuildOptions{})
	equal(t, built, &fleet.Built{Changed: []string{"a"}, Unchanged: []string{"c"}, Failed: []string{"b"}})
	equal(t, s.tree("out/b"), before)
	equal(t, d[len(d)-1].Pos.String(), "fleet.yaml:7:23")
}

func TestEachClusterIsCheckedAgainstItsOwnObjects(t *testing.T) {
	s := newSite(t, threeSites)
	s.edit("fleet.yaml", "name: b,", "name: b, existing: [b.yaml],")
	s.write("b.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: app}}")
	built, _ := s.tryBuild(fleet.BuildOptions{Check: true})
	equal(t, built.Changed, []string{"a", "c"})
	equal(t, built.Failed, []string{"b"})
}

func TestExistingObjectsAreCheckedUnderEachName(t *testing.T) {
	s := newSite(t, threeSites)
	s.edit("fleet.yaml", "service: lab}", "service: lab}, existing: [there.yaml]")
	s.declareNamespace("name: app, labels: {tier: new}")
	s.write("there.yaml", `apiVersion: v1
kind: Namespace
metadata: {name: app, labels: {tier: old}, annotations: {bundle.aicr/made-by: a}}`)
	built, _ := s.tryBuild(fleet.BuildOptions{Check: true})
	equal(t, built.Failed, []string{"b", "c"})
}

func TestClustersThatShareACheckKeepTheirOwnLines(t *testing.T) {
	s := newSite(t, strings.ReplaceAll(threeSites, "{site: ams}", "{site: ams}, helm: 5"))
	_, d := s.tryBuild(fleet.BuildOptions{Check: true})
	contains(t, d.String(), "fleet.yaml:6:44: error: Helm's major version is 3 or 4")
	contains(t, d.String(), "fleet.yaml:7:44: error: Helm's major version is 3 or 4")
}

func TestAnUnknownHelmIsNamedWithoutACheck(t *testing.T) {
	s := newSite(t, strings.ReplaceAll(threeSites, "{site: ams}", "{site: ams}, helm: 5"))
	built, d := s.tryBuild(fleet.BuildOptions{})
	equal(t, len(built.Failed), 0)
	contains(t, d.String(), "fleet.yaml:6:44: warning: Helm's major version is 3 or 4")
}

func TestDroppedClustersGoOnlyOnPrune(t *testing.T) {
	s := newSite(t, threeSites)
	s.build("out", fleet.BuildOptions{})
	s.write("out/b/notes.txt", "mine")
	s.write("out/mine/bundle.yaml", "mine")
	s.write("out/c/001-app/cluster-values.yaml", "a: 1")
	s.edit("fleet.yaml", "    - {name: b, labels: {site: ams}}\n    - {name: c, labels: {site: fra}}\n", "")
	before := s.tree("out")
	equal(t, s.build("out", fleet.BuildOptions{}).Dropped, []string{"b", "c"})
	equal(t, s.tree("out"), before)

	built, d := s.tryBuild(fleet.BuildOptions{Prune: true})
	equal(t, built.Pruned, []string{"b"})
	equal(t, s.tree("out/b"), map[string]string{"notes.txt": "mine"})
	equal(t, d[len(d)-1].Pos.String(), "out/c/001-app/cluster-values.yaml")
	equal(t, s.read("out/c/bundle.yaml"), before["c/bundle.yaml"])
}

func TestAFailureRemovesNothing(t *testing.T) {
	s := newSite(t, omniSites)
	s.build("out", fleet.BuildOptions{})
	before := s.tree("out")
	s.edit("fleet.yaml", "name: osl-1,", "name: osl-2, criteria: {service: lbb},")
	for _, shards := range []int{1, 3} { // the first of three does not build osl-2
		options := shard(1, shards)
		options.Prune = true
		built, d := s.tryBuild(options)
		equal(t, d.HasErrors(), true)
		equal(t, built.Dropped, []string{"osl-1"})
		equal(t, s.tree("out"), before)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	s := newSite(t, threeSites)
	defer func() { equal(t, fmt.Sprint(recover()), "broken") }()
	options := fleet.Options{Progress: func(int, int, string) { panic("broken") }}
	s.build("out", fleet.BuildOptions{Options: options})
}
