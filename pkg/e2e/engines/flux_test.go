package engines

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const (
	gitRepositories = "/apis/source.toolkit.fluxcd.io/v1/namespaces/flux-system/gitrepositories"
	helmCharts      = "/apis/source.toolkit.fluxcd.io/v1/namespaces/flux-system/helmcharts"
	kustomizations  = "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations"
	helmReleases    = "/apis/helm.toolkit.fluxcd.io/v2/helmreleases"
)

func fluxDriver() driver {
	return driver{
		name: "flux", start: startFlux, rows: fluxRows(), reconciles: true, standIn: shortenIntervals,
		limits: map[promise]string{prunesMoved: "Flux leaves behind"},
	}
}

type flux struct{}

// fluxSite is what the driver remembers of a site.
type fluxSite struct {
	// source and kustomization name what the user has set up, and commit is what they are to apply.
	source, kustomization, commit string
	// flags are more for aicr bundle, and fields more for the Kustomization's spec, each with its comma.
	flags  []string
	fields string
}

func fluxSiteOf(s *site) *fluxSite {
	state, known := s.state.(*fluxSite)
	if !known {
		state = &fluxSite{}
		s.state = state
	}
	return state
}

// startFlux runs the three controllers that .ci/flux/build has made.
func startFlux(t *testing.T, cluster *testcluster.Cluster) engine {
	folder := os.Getenv("AICR_FLUX")
	if _, err := os.Stat(filepath.Join(folder, "crds")); err != nil {
		need.MissingTool(t, "Flux's controllers have not been built")
	}
	shell := cluster.Shell(t, testcluster.Helm4)
	shell.Run("kubectl", "create", "namespace", "flux-system")
	shell.Run("kubectl", "create", "--filename", filepath.Join(folder, "crds"))
	shell.AwaitCRDs("--filename", filepath.Join(folder, "crds"))

	address := "127.0.0.1:" + testcluster.FreePorts(t, 1)[0]
	storage := []string{"--storage-path", t.TempDir(), "--storage-addr", address, "--storage-adv-addr", address}
	for controller, flags := range map[string][]string{
		"source-controller":    storage,
		"kustomize-controller": {"--no-remote-bases"},
		// A release that waits for its Pods takes up a worker.
		"helm-controller": {"--concurrent=12", "--graceful-shutdown-timeout=1s"},
	} {
		flags = append(flags, "--metrics-addr=0", "--health-addr=0", "--requeue-dependency=2s")
		shell.Serve(filepath.Join(folder, "bin", controller), flags...)
	}
	return flux{}
}

func (flux) bundleFlags(s *site) []string {
	flags := []string{"--deployer", "flux", "--repo", s.repoURL(), "--repo-path", s.bundle}
	return append(flags, fluxSiteOf(s).flags...)
}

func (flux) fleetDefaults(s *site) map[string]string {
	return map[string]string{"deployer": "flux", "repo": s.repoURL(), "repoPath": fleetFolder}
}

func (f flux) deliver(s *site) {
	f.push(s, s.name, s.bundle)
	fluxSiteOf(s).kustomization = s.name
}

// deliverFleet does what flux bootstrap does, with the folder of the cluster's entry point as its path.
func (f flux) deliverFleet(s *site) {
	f.push(s, "flux-system", fleetFolder+"/_fleet/flux/"+s.name)
	fluxSiteOf(s).kustomization = "aicr-" + s.name
}

// push commits, and has a GitRepository and a Kustomization of the given name follow a path.
func (f flux) push(s *site, name, path string) {
	s.t.Helper()
	state := fluxSiteOf(s)
	state.commit = s.commit()
	if state.source != "" {
		f.fetchBundleSource(s)
		f.fetch(s, state.source)
		return
	}
	state.source = name
	const source = `{"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository", "metadata": {"name": %q},
		"spec": {"interval": "1h", "url": %q, "ref": {"branch": "main"}}}`
	const kustomization = `{"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
		"metadata": {"name": %[1]q}, "spec": {%[3]s "interval": "1m", "path": %[2]q, "prune": true,
		"sourceRef": {"kind": "GitRepository", "name": %[1]q}}}`
	s.cluster.Create(s.t, gitRepositories, fmt.Sprintf(source, name, s.repoURL()))
	s.cluster.Create(s.t, kustomizations, fmt.Sprintf(kustomization, name, path, state.fields))
}

// fetch stands for the end of a GitRepository's interval.
func (flux) fetch(s *site, source string) {
	s.t.Helper()
	const request = `{"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": %q}}}`
	s.cluster.Patch(s.t, gitRepositories+"/"+source, fmt.Sprintf(request, fluxSiteOf(s).commit))
}

// fetchBundleSource is fetch for the GitRepository in the bundle, if there is one.
func (f flux) fetchBundleSource(s *site) {
	s.t.Helper()
	for _, source := range fluxObjectsOf(s, gitRepositories) {
		f.fetch(s, source.Metadata.Name)
	}
}

// fluxObject has the fields of all of Flux's kinds that tell how far it has come.
type fluxObject struct {
	testcluster.Object
	Spec   struct{ Suspend bool }
	Status struct {
		ObservedGeneration             int
		LastAttemptedRevision          string
		ObservedSourceArtifactRevision string
		Conditions                     []fluxCondition
	}
}

type fluxCondition struct{ Type, Status, Reason, Message string }

func (o fluxObject) ready() fluxCondition {
	for _, condition := range o.Status.Conditions {
		if condition.Type == "Ready" {
			return condition
		}
	}
	return fluxCondition{}
}

func (o fluxObject) isCurrent() bool {
	return o.Status.ObservedGeneration == o.Metadata.Generation && o.Metadata.DeletionTimestamp == ""
}

func (o fluxObject) String() string {
	return fmt.Sprintf("%s: %s: %s", o.Metadata.Name, o.ready().Reason, o.ready().Message)
}

func fluxObjectsOf(s *site, collection string) []fluxObject {
	s.t.Helper()
	return testcluster.List[fluxObject](s.t, s.cluster, collection+"?labelSelector=bundle.aicr/name%3D"+s.name)
}

func (f flux) await(s *site) (failed []string) {
	s.t.Helper()
	var pending []string
	defer func() {
		if s.t.Failed() {
			s.t.Logf("Flux has not settled:\n%s", strings.Join(pending, "\n"))
		}
	}()
	s.eventually("Flux", func() bool {
		pending, failed = f.kustomizationProgress(s)
		if len(pending)+len(failed) == 0 {
			pending, failed = f.releaseProgress(s)
		}
		return len(pending) == 0 || len(failed) > 0
	})
	return failed
}

func (flux) kustomizationProgress(s *site) (pending, failed []string) {
	state := fluxSiteOf(s)
	named := kustomizations + "?fieldSelector=metadata.name%3D" + state.kustomization
	found := testcluster.List[fluxObject](s.t, s.cluster, named)
	switch {
	case len(found) == 0:
		return []string{"there is no Kustomization"}, nil
	case !strings.HasSuffix(found[0].Status.LastAttemptedRevision, state.commit), found[0].ready().Status == "Unknown":
		return []string{found[0].String()}, nil
	case found[0].ready().Status == "False":
		return nil, []string{found[0].String()}
	}
	return nil, nil
}

func (flux) releaseProgress(s *site) (pending, failed []string) {
	for _, chart := range testcluster.List[fluxObject](s.t, s.cluster, helmCharts) {
		seen := chart.Status.ObservedSourceArtifactRevision
		isFromSiteGit := strings.Contains(chart.Metadata.Name, s.name) && strings.HasPrefix(seen, "main@")
		if isFromSiteGit && !strings.HasSuffix(seen, fluxSiteOf(s).commit) {
			pending = append(pending, chart.String())
		}
	}
	failures := []string{"InstallFailed", "UpgradeFailed", "InvalidCELExpression"}
	for _, release := range fluxObjectsOf(s, helmReleases) {
		switch {
		case release.Spec.Suspend, release.isCurrent() && release.ready().Status == "True":
		case strings.Contains(release.ready().Message, "ensure CRDs are installed first"): // a retry finds them
			pending = append(pending, release.String())
		case release.isCurrent() && slices.Contains(failures, release.ready().Reason):
			failed = append(failed, release.String())
		default:
			pending = append(pending, release.String())
		}
	}
	return pending, failed
}

func (flux) revisions(s *site) map[string]string {
	revisions := map[string]string{}
	all := s.helmRevisions("")
	for _, release := range fluxObjectsOf(s, helmReleases) {
		revisions[release.Metadata.Name] = all[release.Metadata.Name]
	}
	return revisions
}

// shortenIntervals has Flux look at every release more than once in the quiet period.
func shortenIntervals(s *site) {
	fluxSiteOf(s).fields = `"patches": [{"target": {"kind": "HelmRelease|GitRepository"},
		"patch": "- {op: replace, path: /spec/interval, value: 2m}"}],`
}
