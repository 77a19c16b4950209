package fleet_test

import (
	"slices"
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
	for _, group := range reach.Groups {
		if !group.Changes.Empty() {
			t.Errorf("%s: %s", group.Clusters, group.Changes.Text())
		}
	}
	equal(t, reach.Groups[0].Files, []string{
		"001-app-pre/application.yaml",
		"002-app/application.yaml",
		"003-app-post/application.yaml",
		"README.md",
		"app-of-apps.yaml",
	})
	equal(t, slices.Contains(reach.Groups[1].Files, "sources/gitrepo-git-example-com-old.yaml"), true)
}
