package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// deployChart is the app chart with two switches: hold adds a Pod that never
// gets ready, and broken an object that the server rejects.
func deployChart() testcluster.Chart {
	chart := appChart()
	chart.Files["templates/held.yaml"] = `{{ if .Values.hold }}
apiVersion: v1
kind: Pod
metadata: {name: {{ .Release.Name }}, annotations: {` + testcluster.HoldAnnotation + `: "true"}}
spec: {containers: [{name: c, image: app}]}
{{ end }}`
	chart.Files["templates/broken.yaml"] = "{{ if .Values.broken }}\n" + configMap("Bad_Name", "a: b") + "{{ end }}"
	return chart
}

// deployComponent installs the chart app. Its registry entry and its reference get more fields in flow style.
type deployComponent struct{ name, entry, ref string }

// chartDefaults returns the helm field of a registry entry.
func chartDefaults(source, chart, namespace string) string {
	const format = "{defaultRepository: %q, defaultChart: %s, defaultVersion: 1.0.0, defaultNamespace: %s}"
	return fmt.Sprintf(format, source, chart, namespace)
}

func (s site) deployCatalog(source string, components ...deployComponent) testcluster.Files {
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	refs := "\n  componentRefs:"
	for _, c := range components {
		chart := chartDefaults(source, "app", s.namespace)
		registry += fmt.Sprintf("  - {name: %s, helm: %s, %s}\n", c.name, chart, c.entry)
		refs += fmt.Sprintf("\n    - {name: %s, %s}", c.name, c.ref)
	}
	files := catalog(source, s.namespace, refs)
	files["registry.yaml"] = registry
	return files
}

func (s site) deployBundle(components ...deployComponent) {
	s.t.Helper()
	s.bundle("out", s.deployCatalog(testcluster.ServeCharts(s.t, deployChart()), components...), "--name", s.namespace)
}

// deploySite is for behaviour that is the script's own, and so the same under both majors.
func deploySite(t *testing.T) site {
	t.Helper()
	t.Parallel()
	return newSite(t, testcluster.Helm4)
}

func (s site) deployValues(folder, values string) {
	s.t.Helper()
	testcluster.Files{"out/" + folder + "/cluster-values.yaml": values + "\n"}.Write(s.t, s.Dir)
}

// deployResume runs the command that a failed run printed last.
func (s site) deployResume(failed testcluster.Result) testcluster.Result {
	s.t.Helper()
	_, command, found := strings.Cut(failed.Stderr, "resume with:\n")
	if !found {
		s.t.Fatalf("no resume command in:\n%s", failed.Stderr)
	}
	return s.Run("bash", "-c", command)
}

func deployWantRetries(t *testing.T, result testcluster.Result, want int) {
	t.Helper()
	if got := strings.Count(result.Stderr, "failed; retry "); got != want {
		t.Errorf("%d retries, want %d:\n%s", got, want, result.Stderr)
	}
}

// deployCRDChart has two CRDs, in files that do not start with a separator.
func (s site) deployCRDChart(revision string) testcluster.Chart {
	chart := appChart()
	for _, kind := range []string{"Cat", "Dog"} {
		chart.Files["crds/"+kind+".yaml"] = fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.%[2]s.test, labels: {revision: %[4]q}}
spec:
  group: %[2]s.test
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`,
			strings.ToLower(kind), s.namespace, kind, revision)
	}
	return chart
}

// deployWantCRDs checks both CRDs of deployCRDChart; "" means absent.
func (s site) deployWantCRDs(revision string) {
	s.t.Helper()
	for _, plural := range []string{"cats", "dogs"} {
		name := plural + "." + s.namespace + ".test"
		crd, _ := s.cluster.Object(s.t, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"+name)
		if got := crd.Metadata.Labels["revision"]; got != revision {
			s.t.Errorf("%s has revision %q, want %q", plural, got, revision)
		}
	}
}

// deployFullBundle uses every command that changes a cluster: it declares a namespace and owns CRDs.
func (s site) deployFullBundle(out, revision string) {
	s.t.Helper()
	const manifest = "components/app/manifests/namespace.yaml"
	files := s.deployCatalog(testcluster.ServeCharts(s.t, s.deployCRDChart(revision)), deployComponent{
		name:  "app",
		entry: "ownsCRDs: true",
		ref:   "overrides: {greeting: " + revision + "}, preManifestFiles: [" + manifest + "]",
	})
	files[manifest] = privilegedNamespace(s.namespace) + "    revision: " + revision + "\n"
	s.bundle(out, files, "--name", s.namespace)
}

// deployDecoy writes the kubeconfig "config", whose current context is a server that must get no request.
func (s site) deployDecoy() testcluster.Shell {
	s.t.Helper()
	decoy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.t.Errorf("the context that was not chosen got %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	}))
	s.t.Cleanup(decoy.Close)
	config, err := os.ReadFile(s.cluster.Kubeconfig)
	if err != nil {
		s.t.Fatal(err)
	}
	testcluster.Files{"config": string(config)}.Write(s.t, s.Dir)
	desk := s.With("KUBECONFIG=" + filepath.Join(s.Dir, "config"))
	desk.Run("kubectl", "config", "set-cluster", "decoy", "--server", decoy.URL)
	desk.Run("kubectl", "config", "set-context", "decoy", "--cluster", "decoy")
	desk.Run("kubectl", "config", "use-context", "decoy")
	return desk
}

func TestDeployChosenContextAndCRDUpgrade(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.deployDecoy()
		desk := s.With("KUBECONFIG=" + filepath.Join(s.Dir, "absent"))
		for _, revision := range []string{"old", "new"} {
			s.deployFullBundle(revision, revision)
			result := desk.Run(revision+"/deploy.sh", "--kubeconfig", "config", "--context", testcluster.Context,
				"--retries", "0")
			want := "context " + testcluster.Context + ", server https://127.0.0.1:"
			if !strings.Contains(result.Stderr, want) {
				t.Errorf("stderr lacks %q:\n%s", want, result.Stderr)
			}
			s.wantGreeting(revision)
			s.deployWantCRDs(revision)
		}
	})
}

func TestDeployDryRun(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		desk := s.deployDecoy()
		s.deployFullBundle("it's old", "old")
		plan := s.Run("it's old/deploy.sh", "--dry-run", "--kubeconfig", "config", "--context", testcluster.Context)
		s.wantAbsent(s.namespace, "")
		s.deployWantCRDs("")

		desk.Dir = t.TempDir()
		for command := range strings.Lines(plan.Stdout) {
			desk.Run("bash", "-c", command)
		}
		s.wantReleases(s.namespace, "app", "app-pre")
		s.wantGreeting("old")
		s.wantPrivileged(s.namespace)

		state := func() string {
			objects := s.Run("kubectl", "get", "-o", "yaml", "-n", s.namespace, "secrets,configmaps",
				"--field-selector", "metadata.name!=kube-root-ca.crt")
			namespace := s.Run("kubectl", "get", "-o", "yaml", "namespace", s.namespace)
			return objects.Stdout + namespace.Stdout
		}
		before := state()
		s.deployFullBundle("new", "new")
		s.Run("new/deploy.sh", "--dry-run", "--adopt", "--recover", "--prune")
		s.With("DRY_RUN_FLAG=--dry-run").Run("new/deploy.sh")
		if diff := cmp.Diff(before, state()); diff != "" {
			t.Errorf("a dry run changed the cluster (-before +after):\n%s", diff)
		}
		s.deployWantCRDs("old")
	})
}

func TestDeployWaits(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		const hold = "overrides: {hold: true}"
		s.deployBundle(
			deployComponent{name: "a", entry: "install: {wait: false}", ref: hold},
			deployComponent{name: "b", entry: "install: {timeout: 1s, retries: 0}", ref: hold},
			deployComponent{name: "c", entry: "install: {timeout: 1h}", ref: hold})

		// A wait that ignored these settings would outlast the shell's own limit.
		result := s.Try("out/deploy.sh")
		wantFailure(t, result, "step 002-b failed", "deadline")
		deployWantRetries(t, result, 0)
		wantFailure(t, s.Try("out/deploy.sh", "--only", "c", "--timeout", "1", "--retries", "0"), "step 003-c failed",
			"deadline")
		s.Run("out/deploy.sh", "--only", "c", "--no-wait", "--retries", "0")
	})
}

func TestDeployChoosesSteps(t *testing.T) {
	s := deploySite(t)
	s.deployBundle(deployComponent{name: "a"}, deployComponent{name: "b"}, deployComponent{name: "c"},
		deployComponent{name: "d"})
	wantFailure(t, s.Try("out/deploy.sh", "--only", "b,e"), "there is no step 'e'")
	s.wantAbsent(s.namespace, "")
	s.Run("out/deploy.sh", "--only", "b")
	s.wantReleases(s.namespace, "b")
	s.Run("out/deploy.sh", "--from", "003-c", "--skip", "4")
	s.wantReleases(s.namespace, "b", "c")
}

func TestDeployRetriesAPassingFault(t *testing.T) {
	s := deploySite(t)
	charts, err := url.Parse(testcluster.ServeCharts(t, appChart()))
	if err != nil {
		t.Fatal(err)
	}
	var requests atomic.Int32
	flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		httputil.NewSingleHostReverseProxy(charts).ServeHTTP(w, r)
	}))
	defer flaky.Close()
	files := s.deployCatalog(flaky.URL, deployComponent{name: "app", entry: "install: {retries: 0}"})
	s.bundle("out", files, "--name", s.namespace)
	deployWantRetries(t, s.Run("out/deploy.sh", "--retries", "2"), 1)
	s.wantGreeting("default")
}

func TestDeployStopsAndResumes(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		desk := s
		desk.Shell = s.deployDecoy()
		s.deployBundle(deployComponent{name: "a"}, deployComponent{name: "b"}, deployComponent{name: "c"})
		s.deployValues("002-b", "broken: true")
		result := desk.Try("out/deploy.sh", "--context", testcluster.Context, "--retries", "1")
		wantFailure(t, result, "Bad_Name", "step 002-b failed")
		deployWantRetries(t, result, 0)
		s.wantReleases(s.namespace, "a", "b")

		s.deployValues("002-b", "broken: false")
		desk.deployResume(result)
		s.object(s.namespace, "configmaps/c")
		s.wantAbsent(s.namespace, "secrets/sh.helm.release.v1.a.v2")
	})
}

func TestDeployBestEffort(t *testing.T) {
	s := deploySite(t)
	s.deployBundle(deployComponent{name: "a"}, deployComponent{name: "b", ref: "dependencyRefs: [a]"},
		deployComponent{name: "c"})
	s.deployValues("001-a", "broken: true")
	result := s.Try("out/deploy.sh", "--best-effort")
	wantFailure(t, result, "is skipped: it needs a", "failed or skipped: a b.")
	s.wantReleases(s.namespace, "a", "c")

	s.deployValues("001-a", "broken: false")
	s.deployResume(result)
	s.wantReleases(s.namespace, "a", "b", "c")
}

func TestDeployRefusalsChangeNothing(t *testing.T) {
	s := deploySite(t)
	source := testcluster.ServeCharts(t, appChart())
	files := s.deployCatalog(source, deployComponent{name: "a"}, deployComponent{name: "b"})
	for _, out := range []string{"out", "edited"} {
		s.bundle(out, files, "--name", s.namespace)
	}

	s.Run("bash", "-c", `mkdir few && for tool in bash dirname helm sha256sum shasum grep cut find; do
  if path=$(command -v $tool); then ln -s "$path" few/; fi
done`)
	wantFailure(t, s.Try("env", "PATH="+filepath.Join(s.Dir, "few"), "out/deploy.sh"), "kubectl is not on PATH")

	testcluster.Files{"edited/002-b/values.yaml": "greeting: edited\n"}.Write(t, s.Dir)
	wantFailure(t, s.Try("edited/deploy.sh"), "002-b/values.yaml", "does not match checksums.txt")

	files["overlays/lab.yaml"] += "  constraints: [{name: K8s.server.version, value: '>= 1.99'}]\n"
	s.bundle("future", files, "--name", s.namespace)
	wantFailure(t, s.Try("future/deploy.sh"), "needs Kubernetes >= 1.99")
	s.wantAbsent(s.namespace, "")

	s.Run("helm", "install", "b", "app", "--repo", source, "-n", s.namespace, "--create-namespace")
	wantFailure(t, s.Try("out/deploy.sh"), "release b", "--adopt takes it over")
	s.wantReleases(s.namespace, "b")
}

// deployKill kills a deploy, with its Helm, while that waits for the Pod of release app.
func (s site) deployKill() {
	s.t.Helper()
	s.deployValues("001-app", "hold: true")
	s.Run("bash", "-c", `set -m
out/deploy.sh --retries 0 --timeout 2m &
until kubectl get pod/app -n "$0" >/dev/null 2>&1; do kill -0 $! || exit; sleep 0.5; done
kill -KILL -- -$!`, s.namespace)
}

func TestDeployKilledAndRecovered(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.deployBundle(deployComponent{name: "app"})
		for _, state := range []string{"pending-install", "pending-upgrade"} {
			s.deployKill()
			if s.Run("kubectl", "get", "secrets", "-n", s.namespace, "-l", "status="+state, "-o", "name").Stdout == "" {
				t.Fatalf("no release is %s", state)
			}
			s.deployValues("001-app", "greeting: "+state)
			wantFailure(t, s.Try("out/deploy.sh"), "is pending", "--recover", "nothing was changed")
			s.Run("out/deploy.sh", "--recover", "--retries", "0")
			s.wantGreeting(state)
			s.wantAbsent(s.namespace, "pods/app")
		}
	})
}

// deployHolder installs by hand a release that holds the site's namespace, with the restricted level.
func (s site) deployHolder(release string) {
	s.t.Helper()
	testcluster.Files{
		"holder/Chart.yaml":        "apiVersion: v2\nname: holder\nversion: 1.0.0\n",
		"holder/templates/ns.yaml": strings.ReplaceAll(privilegedNamespace(s.namespace), "privileged", "restricted"),
	}.Write(s.t, s.Dir)
	s.Run("kubectl", "create", "namespace", s.namespace)
	s.Run("helm", "install", release, "./holder", "-n", s.namespace, "--take-ownership")
}

func TestDeployLeavesAnUndeclaredNamespace(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		s.deployHolder("holder")
		before := s.object(s.namespace, "")
		s.deployBundle(deployComponent{name: "app"})
		s.Run("out/deploy.sh", "--retries", "0")
		s.wantGreeting("default")
		if diff := cmp.Diff(before, s.object(s.namespace, "")); diff != "" {
			t.Errorf("the namespace changed (-before +after):\n%s", diff)
		}
	})
}

// The holder is either the step that declares the namespace, or a later one.
func TestDeployAdoptsANamespaceHolder(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		for _, holder := range []string{"app-pre", "app"} {
			t.Run(holder, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, helm)
				s.deployHolder(holder)
				before := s.object(s.namespace, "")
				files := s.deployCatalog(testcluster.ServeCharts(t, appChart()),
					deployComponent{name: "app", ref: "preManifestFiles: [components/app/manifests/namespace.yaml]"})
				files["components/app/manifests/namespace.yaml"] = privilegedNamespace(s.namespace)
				s.bundle("out", files, "--name", s.namespace)

				s.Run("out/deploy.sh", "--adopt", "--retries", "0")
				labels := s.object(s.namespace, "secrets/sh.helm.release.v1."+holder+".v2").Metadata.Labels
				if labels["bundle.aicr/name"] != s.namespace {
					t.Errorf("the adopted release has the labels %v", labels)
				}
				s.wantPrivileged(s.namespace)
				if s.object(s.namespace, "").Metadata.UID != before.Metadata.UID {
					t.Error("the namespace was replaced")
				}
			})
		}
	})
}
