package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// installsWithHelmAndHelmfile checks that the app chart in source reaches the cluster under both.
func (s site) installsWithHelmAndHelmfile(source string, flags ...string) {
	s.t.Helper()
	flags = append(flags, "--name", s.namespace, "--check", "--strict")
	s.bundle("scripts", s.appCatalog(source), flags...)
	s.Run("scripts/deploy.sh", "--retries", "0")
	s.wantGreeting("hello")

	s.Run("kubectl", "delete", "configmap/app", "-n", s.namespace)
	s.bundle("out", s.appCatalog(source), append(flags, "-d", "helmfile")...)
	s.helmfileSync()
	s.wantGreeting("hello")
}

func TestChartBehindAStoredLogin(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		open, err := url.Parse(testcluster.ServeCharts(t, appChart()))
		if err != nil {
			t.Fatal(err)
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "sesame" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			httputil.NewSingleHostReverseProxy(open).ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		s.Run("helm", "repo", "add", "private", server.URL+"/", "--username", "me", "--password", "sesame")
		s.installsWithHelmAndHelmfile(server.URL)
	})
}

func TestChartWithAnUntrustedCertificate(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		source, _ := s.ServeOCI(appChart())
		s.installsWithHelmAndHelmfile(source, "--insecure-tls")
	})
}

// The registry is on loopback, so aicr needs no --plain-http. The recipe's version has no v.
func TestChartWithoutTLSUnderATagWithV(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		t.Cleanup(server.Close)
		source := "oci://" + server.Listener.Addr().String() + "/charts"
		chart := appChart()
		chart.Version = "v" + chart.Version
		testcluster.Files{"app.tgz": string(chart.Archive(t))}.Write(t, s.Dir)
		s.Run("helm", "push", "app.tgz", source, "--plain-http")
		s.installsWithHelmAndHelmfile(source)
	})
}
