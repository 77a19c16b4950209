package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const gitopsDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: c, image: agent}]}
`

const gitopsKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: lab, namespace: flux-system}
spec: {interval: 10m, path: ./clusters/lab, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`

// gitopsCatalog has every kind of release, on two levels, in one privileged namespace.
func (s site) gitopsCatalog(repository, registry string) testcluster.Files {
	files := catalog(repository, s.namespace, `
  componentRefs:
    - name: driver
      overrides: {hook: null}
      preManifestFiles: [components/driver/manifests/namespace.yaml]
      manifestFiles: [components/driver/manifests/policy.yaml]
    - {name: app, source: "`+registry+`", overrides: {greeting: hello}, dependencyRefs: [driver]}
    - {name: local, namespace: `+s.namespace+`, source: "file://charts/local", dependencyRefs: [driver]}
    - name: agent
      namespace: `+s.namespace+`
      manifestFiles: [components/agent/manifests/agent.yaml]
      dependencyRefs: [driver]`)
	files["components/driver/manifests/namespace.yaml"] = privilegedNamespace(s.namespace)
	files["components/driver/manifests/policy.yaml"] = configMap("policy", "mode: strict")
	files["components/agent/manifests/agent.yaml"] = gitopsDeployment
	files["charts/local/Chart.yaml"] = "apiVersion: v2\nname: local\nversion: 1.0.0\n"
	files["charts/local/templates/cm.yaml"] = configMap("local", "a: b")
	return files
}

// gitopsEngines gives the cluster the engines' namespaces and CRDs, with one of Argo CD's.
func (s site) gitopsEngines(argoKind string) {
	s.t.Helper()
	schemas := need.SharedData(s.t, "schemas")
	var crds []string
	for _, path := range []string{"argocd/" + argoKind + "-crd.yaml", "flux", "sveltos"} {
		crds = append(crds, "-f", filepath.Join(schemas, path))
	}
	s.Run("kubectl", append([]string{"apply", "--server-side"}, crds...)...)
	s.AwaitCRDs(crds...)
	for _, name := range []string{"argocd", "flux-system", "projectsveltos"} {
		if _, found := s.cluster.Object(s.t, corePath(name, "")); !found {
			s.cluster.Create(s.t, "/api/v1/namespaces", `{"metadata": {"name": "`+name+`"}}`)
		}
	}
}

func (s site) gitopsDryRun(objects string) testcluster.Result {
	s.t.Helper()
	testcluster.Files{"objects.yaml": objects}.Write(s.t, s.Dir)
	return s.Try("kubectl", "apply", "--server-side", "--dry-run=server", "--validate=strict",
		"-o", "name", "-f", "objects.yaml")
}

// gitopsWantAccepted counts the objects by kind, so that an empty render cannot pass.
func (s site) gitopsWantAccepted(objects string, want map[string]int) {
	s.t.Helper()
	result := s.gitopsDryRun(objects)
	if result.Status != 0 || result.Stderr != "" {
		s.t.Errorf("kubectl exited %d:\n%s", result.Status, result.Stderr)
	}
	got := map[string]int{}
	for name := range strings.FieldsSeq(result.Stdout) {
		got[name[:strings.IndexAny(name, "./")]]++
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("accepted objects (-want +got):\n%s\n%s", diff, result.Stdout)
	}
}

// gitopsRead joins the files that the patterns match into one stream.
func (s site) gitopsRead(patterns ...string) string {
	s.t.Helper()
	var documents []string
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(s.Dir, pattern))
		if len(paths) == 0 {
			s.t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				s.t.Fatal(err)
			}
			documents = append(documents, string(text))
		}
	}
	return strings.Join(documents, "\n---\n")
}

func TestGitOpsObjectsAreAccepted(t *testing.T) {
	deploySite(t).gitopsEngines("application")
	const dynamic = "--dynamic=app:greeting"
	// Nothing is pulled, so the addresses need no servers.
	build := func(t *testing.T, flags ...string) site {
		s := deploySite(t)
		files := s.gitopsCatalog("https://charts.example.test", "oci://registry.example.test/charts")
		s.bundle("out", files, append(flags, "--offline", "--name=lab")...)
		return s
	}
	inGit := func(flags ...string) []string {
		return append(flags, "--repo=https://git.example.test/fleet.git", "--repo-path=clusters/lab")
	}
	t.Run("argocd", func(t *testing.T) {
		s := build(t, inGit("--deployer=argocd")...)
		objects := s.gitopsRead("out/app-of-apps.yaml", "out/*/application.yaml")
		s.gitopsWantAccepted(objects, map[string]int{"application": 7})
		// The control: this server does refuse a field that it does not know.
		wantFailure(t, s.gitopsDryRun(strings.Replace(objects, "syncPolicy:", "syncPolice:", 1)), "syncPolice")
	})
	t.Run("argocd-helm", func(t *testing.T) {
		s := build(t, inGit("--deployer=argocd-helm", dynamic)...)
		s.Run("helm", "lint", "--strict", "out")
		s.gitopsWantAccepted(s.Run("helm", "template", "aicr", "out").Stdout, map[string]int{"application": 7})
	})
	t.Run("flux", func(t *testing.T) {
		s := build(t, inGit("--deployer=flux", dynamic)...)
		want := map[string]int{
			"namespace": 1, "helmrelease": 6, "configmap": 2,
			"gitrepository": 1, "helmrepository": 1, "ocirepository": 1,
		}
		s.gitopsWantAccepted(s.Run(need.Tool(t, "kustomize"), "build", "out").Stdout, want)
		testcluster.Files{"lab.yaml": gitopsKustomization}.Write(t, s.Dir)
		built := s.Run(need.Tool(t, "flux"), "build", "kustomization", "lab",
			"--dry-run", "--path=out", "--kustomization-file=lab.yaml")
		s.gitopsWantAccepted(built.Stdout, want)
	})
	t.Run("sveltos", func(t *testing.T) {
		// Sveltos cannot install a chart that is in the bundle.
		s := build(t, "--deployer=sveltos", dynamic, "--set=local:enabled=false",
			"--cluster-selector=site=ams,env in (prod,stage)")
		s.gitopsWantAccepted(s.gitopsRead("out/*/*.yaml"), map[string]int{"clusterprofile": 6, "configmap": 6})
	})
}

func (s site) helmfile(flags ...string) testcluster.Result {
	s.t.Helper()
	return s.Try(need.Tool(s.t, "helmfile"), append([]string{"--file=out/helmfile.yaml", "sync"}, flags...)...)
}

func (s site) helmfileSync(flags ...string) {
	s.t.Helper()
	if result := s.helmfile(flags...); result.Status != 0 {
		s.t.Fatalf("helmfile exited %d:\n%s%s", result.Status, result.Stdout, result.Stderr)
	}
}

func TestHelmfileInstallsATalosStyleBundle(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		var registry string
		registry, s.Shell = s.ServeOCI(appChart())
		// The Job marks whether the null reached Helm.
		files := s.gitopsCatalog(testcluster.ServeCharts(t, driverChart()), registry)
		s.bundle("out", files, "--deployer=helmfile", "--name", s.namespace, "--dynamic=app:greeting")

		s.helmfileSync()
		s.wantPrivileged(s.namespace)
		s.wantGreeting("hello")
		for _, path := range []string{"pods/driver", "configmaps/policy", "configmaps/local"} {
			s.object(s.namespace, path)
		}
		jobs := testcluster.List[testcluster.Object](t, s.cluster, "/apis/batch/v1/namespaces/"+s.namespace+"/jobs")
		if len(jobs) > 0 {
			t.Error("the null did not remove the chart's default")
		}
		list := s.Run("helm", "list", "-q", "--deployed", "-n", s.namespace, "--selector=bundle.aicr/name="+s.namespace)
		owned := strings.Fields(list.Stdout)
		want := []string{"driver-pre", "driver", "driver-post", "app", "local", "agent"}
		if diff := cmp.Diff(want, owned, cmpopts.SortSlices(strings.Compare)); diff != "" {
			t.Errorf("releases with the bundle's label (-want +got):\n%s", diff)
		}
	})
}

// The second revision shows that the hook ran, since Helm never upgrades a CRD.
func TestHelmfileHooksUseTheChosenContext(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		s := newSite(t, helm)
		desk := s.deployDecoy()
		sync := func(revision string, shell testcluster.Shell, flags ...string) {
			files := s.deployCatalog(testcluster.ServeCharts(t, s.deployCRDChart(revision)),
				deployComponent{"app", "ownsCRDs: true", "preManifestFiles: [components/app/manifests/namespace.yaml]"},
				deployComponent{name: "next", ref: "dependencyRefs: [app]"})
			files["components/app/manifests/namespace.yaml"] = privilegedNamespace(s.namespace)
			s.bundle("out", files, "--deployer=helmfile", "--name", s.namespace)
			at := s
			at.Shell = shell
			at.helmfileSync(flags...)
			s.wantPrivileged(s.namespace)
			s.deployWantCRDs(revision)
		}
		sync("flag", desk, "--kube-context", testcluster.Context)
		sync("variable", desk.With("HELM_KUBECONTEXT="+testcluster.Context))
	})
}

// The decoy fails the test if a hook reaches the default cluster.
func TestHelmfileRefusesAKubeconfigThatHooksWouldMiss(t *testing.T) {
	s := deploySite(t)
	files := s.deployCatalog(testcluster.ServeCharts(t, deployChart()),
		deployComponent{name: "app", ref: "preManifestFiles: [components/app/manifests/namespace.yaml]"})
	files["components/app/manifests/namespace.yaml"] = privilegedNamespace(s.namespace)
	s.bundle("out", files, "--deployer=helmfile", "--name", s.namespace)
	s.Shell = s.deployDecoy()
	wantFailure(t, s.helmfile("--kubeconfig", s.cluster.Kubeconfig), "Set KUBECONFIG instead")
	wantFailure(t, s.helmfile("--kubeconfig="+s.cluster.Kubeconfig), "Set KUBECONFIG instead")
	s.wantAbsent(s.namespace, "")
}

func TestHelmfileLevelWaitsForTheOneBefore(t *testing.T) {
	s := deploySite(t)
	files := s.deployCatalog(testcluster.ServeCharts(t, deployChart()),
		deployComponent{"a", "install: {timeout: 1s}", "overrides: {hold: true}"},
		deployComponent{name: "b", ref: "dependencyRefs: [a]"})
	s.bundle("out", files, "--deployer=helmfile", "--name", s.namespace)
	wantFailure(t, s.helmfile(), "deadline")
	s.wantReleases(s.namespace, "a")

	s.deployValues("001-a", "hold: false")
	s.helmfileSync()
	s.wantReleases(s.namespace, "a", "b")
}
