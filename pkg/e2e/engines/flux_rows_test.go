package engines

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func fluxRows() []row {
	return []row{
		{"source-ahead", waitsForTheHelmReleaseOfANewChart},
		{"source-behind", fetchesANewChartAtOnce},
		{"order-through", ordersThroughAnUnchangedRelease},
		{"oci-order", waitsForANewOCIVersion},
		{"sops", upgradesWithASOPSFile},
		{"no-defaults", followsAChartWithoutDefaults},
		{"archive", followsAnArchiveThatKeepsItsVersion},
		{"hook-name", refusesAHookThatSharesItsName},
		{"statefulset", keepsTheClaimsOfAStatefulSet},
		{"chart-name", reinstallsAChartWithAnotherName},
		{"to-crds", keepsACRDThatMovesToCRDsAsHinted},
		{"unmarked", losesWhatAReleasedBundleHasNotMarked},
	}
}

// The bundle's GitRepository sees a commit before the user's does.
func waitsForTheHelmReleaseOfANewChart(s *site) {
	settings := component{name: "settings", value: "1", shape: manifests}
	s.install(settings)
	settings.value = "2"
	s.build(settings)
	state := fluxSiteOf(s)
	state.commit = s.commit()
	flux{}.fetchBundleSource(s)
	s.wantHeldBack(settings)
	flux{}.fetch(s, state.source)
	s.settle()
	s.wantValues(settings)
}

// The user's GitRepository is first, and the bundle's has most of its interval to go.
func fetchesANewChartAtOnce(s *site) {
	settings := component{name: "settings", value: "1", shape: manifests}
	s.install(settings)
	settings.value = "2"
	s.build(settings)
	state := fluxSiteOf(s)
	state.commit = s.commit()
	flux{}.fetch(s, state.source)
	s.settle()
	s.wantValues(settings)
	s.wantRevision(settings, 2)
}

func (s *site) wantRevision(c component, want int) {
	s.t.Helper()
	if got := s.engine.revisions(s)[s.named(c.name)]; !strings.HasPrefix(got, fmt.Sprint(want, " ")) {
		s.t.Errorf("%s has the revision %s, want %d", c.name, got, want)
	}
}

// The nulls put the values into ConfigMaps, and the names have Flux apply the dependants first.
func ordersThroughAnUnchangedRelease(s *site) {
	const null = "defaults: {cleared: null}"
	db := component{name: "db", value: "1", workload: true, overrides: null}
	cache := component{name: "cache", value: "1", needs: "db"}
	app := component{name: "app", value: "1", needs: "cache", overrides: null}
	s.install(db, cache, app)
	revisions := s.engine.revisions(s)
	db.value = "2"
	db.held = true
	app.value = "2"
	s.deliver(db, cache, app)
	pod := s.awaitHeldPod(db)
	s.wantHeldBack(app)
	s.startPod(pod)
	s.settle()
	s.wantValues(db, cache, app)
	s.wantUpgraded(revisions, db, app)
}

// The new version is in the bundle before it is in the registry, which widens the time that a pull takes.
func waitsForANewOCIVersion(s *site) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	s.t.Cleanup(server.Close)
	s.chartsURL = "oci://" + server.Listener.Addr().String() + "/charts"
	publish := func(version string) {
		chart := memberChart()
		chart.Version = version
		chart.Files["Chart.yaml"] = "apiVersion: v2\nname: member\nversion: " + version + "\n"
		dir := s.t.TempDir()
		testcluster.Files{"member.tgz": string(chart.Archive(s.t))}.Write(s.t, dir)
		s.Run("helm", "push", "--plain-http", dir+"/member.tgz", s.chartsURL)
	}
	fluxSiteOf(s).flags = []string{"--plain-http"}
	db, app := pair()
	publish("1.0.0")
	s.install(db, app)
	db.version = "1.1.0"
	app.value = "2"
	s.deliver(db, app)
	s.wantHeldBack(app)
	publish(db.version)
	s.settle()
	s.wantValues(db, app)
	s.wantRevision(db, 2)
}

func upgradesWithASOPSFile(s *site) {
	key := s.AgeKey()
	s.Run("kubectl", "create", "secret", "generic", s.name, "--namespace=flux-system",
		"--from-file=age.agekey="+key.File)
	fluxSiteOf(s).fields = fmt.Sprintf(`"decryption": {"provider": "sops", "secretRef": {"name": %q}},`, s.name)
	app := component{name: "app", fields: "valuesFrom: [{sops: secret.yaml}]"}
	for _, want := range []string{"first", "second"} {
		app.files = testcluster.Files{"secret.yaml": key.Encrypt("secret.yaml", "value: "+want)}
		s.install(app)
		if got := s.configMapOf(app).Data["value"]; got != want {
			s.t.Errorf("the chart was given %q, want %q", got, want)
		}
	}
}

// The chart has no values.yaml, and at first no object.
func followsAChartWithoutDefaults(s *site) {
	app := component{name: "app", value: "1", shape: ownFields, fields: `source: "file://bare"`}
	app.files = testcluster.Files{"bare/Chart.yaml": "apiVersion: v2\nname: bare\nversion: 1.0.0\n"}
	s.install(app)
	app.files["bare/templates/map.yaml"] = s.configMap(app.name, app.value)
	s.install(app)
	s.wantValues(app)
	s.install(app)
	s.wantRevision(app, 2)
}

func followsAnArchiveThatKeepsItsVersion(s *site) {
	app := component{name: "app", shape: ownFields, fields: `source: "file://member.tgz"`}
	for _, value := range []string{"1", "2"} {
		app.value = value
		chart := memberChart()
		chart.Files["values.yaml"] = strings.NewReplacer(`site: ""`, "site: "+s.name, `value: ""`, "value: "+value).
			Replace(memberValues)
		app.files = testcluster.Files{"member.tgz": string(chart.Archive(s.t))}
		s.install(app)
		s.wantValues(app)
	}
	s.install(app)
	s.wantRevision(app, 2)
}

func refusesAHookThatSharesItsName(s *site) {
	app := component{name: "app", value: "1"}
	app.objects = s.object("v1", "ConfigMap", s.named(app.name), "helm.sh/hook: pre-delete", "")
	s.deliver(app)
	s.wantFailure(app.name)
	if said := s.Run(program(), "check", s.bundle); !strings.Contains(said.Stdout+said.Stderr, "nohooks") {
		s.t.Errorf("check does not give the way round it:\n%s%s", said.Stdout, said.Stderr)
	}
	release := "/apis/helm.toolkit.fluxcd.io/v2/namespaces/flux-system/helmreleases/" + s.named(app.name)
	s.cluster.Patch(s.t, release, `{"spec": {"postRenderStrategy": "nohooks"}}`)
	s.settle()
	s.wantValues(app)
}

func keepsTheClaimsOfAStatefulSet(s *site) {
	const spec = `spec:
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: registry.example.test/main:1}]}}
  volumeClaimTemplates:
    - metadata: {name: data, labels: {%s: %[2]s}}
      spec: {storageClassName: %[2]s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
	s.claims() // for its volumes
	db := component{name: "db", value: "1"}
	db.objects = s.object("apps/v1", "StatefulSet", "db", "", fmt.Sprintf(spec, siteLabel, s.name))
	app := component{name: "app", value: "1"}
	s.install(db, app)
	claims := s.snapshot().only("claims/")
	s.install(app)
	s.wantRemoved(db, prunes)
	s.wantKept(claims)
}

// wantPredicted returns what a check of the upgrade to the last bundle says, which must hold a text.
func (s *site) wantPredicted(want string) string {
	s.t.Helper()
	checked := s.Try(program(), "check", s.bundle, "--from", s.previous)
	said := checked.Stdout + checked.Stderr
	if !strings.Contains(said, want) {
		s.t.Fatalf("check --from does not say %q:\n%s", want, said)
	}
	return said
}

func reinstallsAChartWithAnotherName(s *site) {
	db := component{name: "db", value: "1", shape: localChart, objects: s.claims() + s.widgetCRD()}
	s.install(db)
	data := s.snapshot().only("claims/", "crds/")
	before := s.configMapOf(db).Metadata.UID
	db.files = testcluster.Files{"charts/member/Chart.yaml": "apiVersion: v2\nname: other\nversion: 1.0.0\n"}
	s.install(db)
	s.wantPredicted("Flux uninstalls it and installs it anew")
	if s.configMapOf(db).Metadata.UID == before {
		s.t.Error("Flux has upgraded the release in place")
	}
	s.wantKept(data)
}

// Of two CRDs that move, one is left to itself, and one gets the command from the hint.
func keepsACRDThatMovesToCRDsAsHinted(s *site) {
	crds := s.widgetCRD() + strings.NewReplacer("widgets", "gadgets", "Widget", "Gadget").Replace(s.widgetCRD())
	db := component{name: "db", value: "1", shape: localChart, objects: crds}
	s.install(db)
	before := s.snapshot()
	db.objects = ""
	db.files = testcluster.Files{"charts/member/crds/all.yaml": crds}
	s.build(db)
	said := s.wantPredicted("warning[data-loss]")
	s.Run("sh", "-c", regexp.MustCompile(`kubectl annotate crd widgets.*`).FindString(said))
	s.engine.deliver(s)
	s.settle()
	time.Sleep(reactionTime)
	s.wantKept(before.only("crds//widgets"))
	if len(s.snapshot().only("crds//gadgets")) > 0 {
		s.t.Error("Flux has kept the CRD whose loss was predicted")
	}
}

func losesWhatAReleasedBundleHasNotMarked(s *site) {
	released := os.Getenv("AICR_RELEASED")
	if released == "" {
		s.t.Skip("this copy does not have the commit of the last release")
	}
	db := component{name: "db", value: "1", objects: s.claims()}
	app := component{name: "app", value: "1"}
	s.buildWith(released, []component{db, app})
	s.wantBuilt()
	s.engine.deliver(s)
	s.settle()
	before := s.snapshot()
	s.install(app)
	s.wantPredicted("first build the old recipe again")
	s.wantRemoved(db, prunes)
	s.wantKept(before.only("/marked"))
	if len(s.snapshot().only("/plain")) > 0 {
		s.t.Error("Flux has kept the claim whose loss was predicted")
	}
}
