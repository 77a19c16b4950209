package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestVendoredBundleNeedsNoRepository(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		owned := "own-" + s.namespace
		owner := testcluster.Chart{Name: "owner", Version: "1.0.0", Files: testcluster.Files{
			"templates/namespace.yaml": "apiVersion: v1\nkind: Namespace\n" +
				"metadata:\n  name: {{ .Release.Namespace }}\n  labels: {team: ml}\n",
		}}
		repository := stoppable(t, testcluster.ServeCharts(t, appChart(), owner))
		const app = "\n  componentRefs:\n    - {name: app, overrides: {greeting: offline}}"
		s.bundle("remote", catalog(repository.URL, s.namespace, app), "--name", s.namespace)
		both := app + `
    - {name: owner, source: "` + repository.URL + `", version: 1.0.0, namespace: ` + owned + `}`
		s.bundle("vendored", catalog(repository.URL, s.namespace, both), "--name", s.namespace, "--vendor-charts")
		objects := func() string { return s.Run("helm", "get", "manifest", "app", "-n", s.namespace).Stdout }

		s.Run("remote/deploy.sh", "--retries", "0")
		want := objects()
		s.Run("helm", "uninstall", "app", "-n", s.namespace)
		s.wantAbsent(s.namespace, "configmaps/app")
		repository.Close()

		s.Run("vendored/deploy.sh", "--retries", "0")
		s.wantGreeting("offline")
		if diff := cmp.Diff(want, objects()); diff != "" {
			t.Errorf("objects (-remote +vendored):\n%s", diff)
		}
		if got := s.object(owned, "").Metadata.Labels["team"]; got != "ml" {
			t.Errorf("the chart's Namespace has team=%q, want ml", got)
		}
	})
}

// stoppable puts a server that the test can stop in front of another.
func stoppable(t *testing.T, address string) *httptest.Server {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(server.Close)
	return server
}
