package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// hookedChart has what Helm 4 shows a post-renderer and Helm 3 does not: a hook twice, and one that repeats a template.
func (s site) hookedChart() testcluster.Chart {
	const hook = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME, " +
		"annotations: {'helm.sh/hook': EVENT, helm.sh/hook-delete-policy: POLICY}}}\n"
	newHook := func(name, event, policy string) string {
		return strings.NewReplacer("NAME", name, "EVENT", event, "POLICY", policy).Replace(hook)
	}
	chart := s.deployCRDChart("one")
	chart.Files["templates/hooks.yaml"] = newHook("both", "pre-install", "hook-succeeded") +
		newHook("twice", "pre-install", "hook-succeeded") + newHook("twice", "post-install", "before-hook-creation")
	chart.Files["templates/more.yaml"] = configMap("text", "note: |\n    helm.sh/hook: none\n    a: |-") +
		"---\n" + configMap("folded", "note: >\n    one\n    two") +
		"---\n" + configMap("spaced", "note: |\n    one \n    two") +
		"---\n" + configMap("bare", "note: |-\n    one") +
		"---\n" + configMap("unwanted", "a: b") +
		"---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: both}}\n"
	return chart
}

// patchBundle builds a patched release with no chart at hand, so that only the scripts can judge the patches.
func (s site) patchBundle(source, patches string) {
	s.t.Helper()
	files := s.deployCatalog(source, deployComponent{name: "app", ref: "patches: [patches.yaml]"})
	files["patches.yaml"] = patches
	s.bundle("out", files, "--offline", "--name", s.namespace)
}

func TestPatchesGiveTheSameObjectsUnderEachHelm(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.patchBundle(testcluster.ServeCharts(t, s.hookedChart()), `
{apiVersion: v1, kind: ConfigMap, metadata: {name: app, labels: {first: done}}}
---
target: {labelSelector: first=done}
patch: '[{op: replace, path: /data/greeting, value: "007"}]'
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: unwanted}, $patch: delete}`)
		s.Run("chmod", "-R", "a-x,a+X", "out")

		s.Run("bash", "out/deploy.sh")
		s.wantGreeting("007")
		s.wantAbsent(s.namespace, "configmaps/unwanted")
		s.object(s.namespace, "serviceaccounts/twice")
		s.object(s.namespace, "serviceaccounts/both")
		want := map[string]string{
			"text": "helm.sh/hook: none\na: |-\n", "folded": "one two\n", "spaced": "one \ntwo\n", "bare": "one",
		}
		got := map[string]string{}
		for name := range want {
			got[name] = s.object(s.namespace, "configmaps/"+name).Data["note"]
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("texts that no patch is for (-want +got):\n%s", diff)
		}
	})
}

func TestAPatchIsNeverSkipped(t *testing.T) {
	const label = "\npatch: '[{op: add, path: /metadata/labels, value: {a: b}}]'"
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		source := testcluster.ServeCharts(t, s.hookedChart())
		s.patchBundle(source, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: both, labels: {a: b}}}\n---\n"+
			"target: {kind: CustomResourceDefinition}"+label)
		wantFailure(t, s.Try("out/001-app/install.sh"),
			"patch 1 of 001-app/patches.yaml reaches a hook", "patch 2 of 001-app/patches.yaml reaches")

		s.patchBundle(source, "target: {kind: ConfigMap}"+label+"\n---\ntarget: {kind: Deployment}"+label)
		result := s.Try("out/deploy.sh")
		wantFailure(t, result, "patch 2 of 001-app/patches.yaml matches no object")
		deployWantRetries(t, result, 0)
		s.wantReleases(s.namespace)

		s.patchBundle(testcluster.ServeCharts(t, appChart()),
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, $patch: delete}")
		s.Run("out/001-app/install.sh")
		s.wantAbsent(s.namespace, "configmaps/app")
	})
}
