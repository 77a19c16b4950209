package fleet_test

import (
	"testing"

	"github.com/aicr/aicr/pkg/fleet"
)

func TestDiffGroupsEqualChanges(t *testing.T) {
	s := newSite(t, threeSites)
	s.build("out", fleet.BuildOptions{})
	s.edit("c/overlays/all.yaml", "size: 2", "size: 3")
	reach := s.diff()
	if len(reach.Groups) != 1 {
		t.Fatalf("got %+v", reach)
	}
	contains(t, reach.Groups[0].Changes.Text(), "size: 2 -> 3")
	equal(t, reach.Groups[0].Clusters, []string{"a", "b"})
	equal(t, reach.Unchanged, []string{"c"})
}

func TestDiffShowsAllAndOnlyWhatChanges(t *testing.T) {
	s := newSite(t, `  defaults: {criteria: {service: lab}, labels: {site: fra}, repo: "https://git.example.com/old"}
  clusters: [{name: a, deployer: argocd}, {name: b, deployer: flux}]`)
	s.declareNamespace("name: app")
	s.build("out", fleet.BuildOptions{})
	s.edit("fleet.yaml", "/old", "/new")
	reach := s.diff()
	equal(t, len(reach.Groups), 2)
	const moved = `~ spec.source.repoURL: "https://git.example.com/old" -> "https://git.example.com/new"`
	contains(t, reach.Groups[0].Changes.Text(), "~ file app-of-apps.yaml\n    "+moved)
	contains(t, reach.Groups[1].Changes.Text(), "- file sources/gitrepo-git-example-com-old.yaml")
	for _, group := range reach.Groups {
		contains(t, group.Changes.Text(), "Releases: 0 added, 0 removed, 0 moved, 0 changed.")
	}
	equal(t, len(reach.Root), 1)
	equal(t, reach.Root[0].Path, "_fleet/argocd/applicationset.yaml")
}

func TestDiffShowsAChangeToTheEntryPointsAlone(t *testing.T) {
	s := newSite(t, `  defaults: {criteria: {service: lab}, labels: {site: fra}}
  clusters:
    - name: a
      deployer: omni
      talosVersion: v1.13.9
      kubeVersion: v1.34.3
      machinePools:
        - {name: cp, role: controlplane, labels: {pool: cp}}
        - {name: gpu, role: worker, labels: {pool: a100}}`)
	s.build("out", fleet.BuildOptions{})
	equal(t, len(s.diff().Root), 0)
	s.edit("fleet.yaml", "a100", "h100")
	reach := s.diff()
	equal(t, reach.Unchanged, []string{"a"})
	equal(t, len(reach.Root), 2)
	equal(t, reach.Root[1].Path, "_fleet/omni/sites/a/machineclasses.yaml")
	contains(t, reach.Root[1].Diff, `"pool = a100, site = fra" -> "pool = h100, site = fra"`)
}

func TestMarkdownGroupsClustersThatDifferByTheirLabels(t *testing.T) {
	s := newSite(t, `  defaults: {criteria: {service: lab}}
  clusters: [{name: one, labels: {site: osl}}, {name: two, labels: {site: fra}}]`)
	s.build("out", fleet.BuildOptions{})
	s.edit("c/overlays/all.yaml", `labels.site}"`, `labels.site}.example"`)
	s.edit("c/app/Chart.yaml", "1.0.0", "1.1.0")
	reach := s.diff()
	equal(t, len(reach.Groups), 2)
	got := reach.Markdown()
	contains(t, got, "2 clusters: <code>one</code>, <code>two</code>")
	contains(t, got, `~ where: "<labels.site>" -> "<labels.site>.example"`)
	contains(t, got, "| `app` | `app` | `1.0.0` | `1.1.0` | `one`, `two` |")
}

func TestADangerOfManyClustersIsSaidOnce(t *testing.T) {
	s := newSite(t, threeSites)
	const class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: gpu}, value: 1}"
	s.write("c/app/templates/class.yaml", class)
	s.build("out", fleet.BuildOptions{})
	s.edit("c/app/templates/class.yaml", "value: 1", "value: 2")
	reach := s.diff()
	equal(t, len(reach.Groups), 1)
	got := reach.Markdown()
	contains(t, got, "**the upgrade will fail**, in 3 clusters (`a`, `b`, `c`):\n\n- `app, PriorityClass/gpu: ")
	contains(t, got, "  - At `<cluster>/")
}
