package engines

import (
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// row is one story. It has names of its own, so that all rows run side by side.
type row struct {
	name string
	play func(*site)
}

func lifeCycle() []row {
	return []row{
		{"install", installsInOrder},
		{"second-pass", changesNothingOnASecondPass},
		{"value", changesAValue},
		{"null", clearsADefaultWithNull},
		{"upgrade-order", upgradesInOrder},
		{"unrendered", holdsDependantsOfABrokenChart},
		{"never-ready", holdsDependantsOfAPendingPod},
		{"renumbered", recreatesNothingWhenRenumbered},
		{"one-release", upgradesOneReleaseAlone},
		{"dropped", keepsDataOfADroppedComponent},
		{"moved", keepsClaimsOfAMovedComponent},
		{"moved-crd", keepsTheCRDOfAMovedComponent},
		{"crd-owner", keepsACRDThatChangesOwner},
		{"fleet", followsAFleet},
		{"values-from", readsValuesFromASecret},
		{"patches", appliesPatches},
		{"wait-for", waitsForAGate},
		{"git", keepsAChartWholeThroughGit},
		{"released", recreatesNothingOfAReleasedBundle},
	}
}

// TestLifeCycle gives each engine a control plane in turn, and plays all rows on it.
func TestLifeCycle(t *testing.T) {
	for _, d := range drivers() {
		t.Run(d.name, func(t *testing.T) {
			cluster := startCluster(t, testcluster.Options{})
			e := d.start(t, cluster)
			for _, r := range slices.Concat(lifeCycle(), d.rows) {
				t.Run(r.name, func(t *testing.T) {
					t.Parallel()
					r.play(newSite(t, cluster, d, e, r.name))
				})
			}
		})
	}
}

// stack returns a chain with every shape of release: a -pre Namespace, a chart from a repository,
// a local chart, and manifests.
func stack() (db, app, settings component) {
	db = component{name: "db", value: "1", workload: true, namespace: "data", declared: true}
	app = component{name: "app", value: "1", shape: localChart, needs: "db"}
	settings = component{name: "settings", value: "1", shape: manifests, needs: "app"}
	return db, app, settings
}

// pair returns the shortest chain, for a story that does not depend on shapes.
func pair() (db, app component) {
	db = component{name: "db", value: "1", workload: true}
	app = component{name: "app", value: "1", shape: localChart, needs: "db"}
	return db, app
}

func installsInOrder(s *site) {
	db, app, settings := stack()
	db.held = true
	s.deliver(settings, app, db)
	pod := s.awaitHeldPod(db)
	namespace, _ := s.cluster.Object(s.t, "/api/v1/namespaces/"+s.namespace(db))
	if level := namespace.Metadata.Labels["pod-security.kubernetes.io/enforce"]; level != "privileged" {
		s.t.Errorf("a Pod was made while its namespace had the level %q", level)
	}
	s.wantHeldBack(app)
	s.startPod(pod)
	s.settle()
	s.wantValues(db, app, settings)
	s.wantWrittenInOrder(db, app, settings)
}

func changesNothingOnASecondPass(s *site) {
	db, app, settings := stack()
	s.install(db, app, settings)
	objects := s.snapshot()
	revisions := s.engine.revisions(s)
	s.install(db, app, settings)
	s.wantUntouched(objects)
	s.wantUpgraded(revisions)
}

func changesAValue(s *site) {
	db, app, settings := stack()
	db.declared = false
	s.install(db, app, settings)
	objects := s.snapshot().only("configmaps/", "deployments/", "namespaces/")
	for _, c := range []*component{&db, &app, &settings} {
		c.value = "2"
	}
	s.install(db, app, settings)
	s.wantValues(db, app, settings)
	s.wantKept(objects)
}

// The null is there from the start for one chart, and comes with an upgrade for the other.
func clearsADefaultWithNull(s *site) {
	const null = "defaults: {cleared: null}"
	wantCleared := func(c component, want bool) {
		s.t.Helper()
		data := s.configMapOf(c).Data
		if _, present := data["cleared"]; present == want || data["kept"] != "chart" {
			s.t.Errorf("with the overrides {%s}, %s has %v", c.overrides, c.name, data)
		}
	}
	remote := component{name: "remote", overrides: null}
	local := component{name: "local", shape: localChart}
	s.install(remote, local)
	wantCleared(remote, true)
	wantCleared(local, false)
	remote.overrides, local.overrides = local.overrides, remote.overrides
	s.install(remote, local)
	wantCleared(remote, false)
	wantCleared(local, true)
}

func upgradesInOrder(s *site) {
	db, app := pair()
	s.install(db, app)
	db.value = "2"
	db.held = true
	app.value = "2"
	s.deliver(db, app)
	pod := s.awaitHeldPod(db)
	if !s.cannot(ordersUpgrades) {
		s.wantHeldBack(app)
	}
	s.startPod(pod)
	s.settle()
	s.wantValues(db, app)
}

func holdsDependantsOfABrokenChart(s *site) {
	db, app := pair()
	db.broken = true
	db.fields = "install: {retries: 0}"
	s.deliver(db, app)
	s.wantFailure("db")
	if !s.cannot(holdsWhenUnrendered) {
		s.wantHeldBack(app)
	}
	db.broken = false
	s.install(db, app)
	s.wantValues(db, app)
}

func holdsDependantsOfAPendingPod(s *site) {
	db, app := pair()
	db.held = true
	db.fields = "install: {timeout: 5s, retries: 0}"
	s.deliver(db, app)
	s.awaitHeldPod(db)
	if !s.cannot(timesOut) {
		s.wantFailure("db")
	}
	s.wantHeldBack(app)
	db, app = pair()
	s.install(db, app)
	s.wantValues(db, app)
}

// A new first step gives every folder another number.
func recreatesNothingWhenRenumbered(s *site) {
	db, app, settings := stack()
	db.objects = s.claims()
	s.install(db, app, settings)
	objects := s.snapshot()
	first := component{name: "base", value: "1", shape: manifests}
	db.needs = first.name
	s.install(first, db, app, settings)
	s.wantValues(first, db, app, settings)
	s.wantKept(objects)
}

// The release that changes is in the middle, so it has both a dependency and a dependant.
func upgradesOneReleaseAlone(s *site) {
	db, app, settings := stack()
	s.install(db, app, settings)
	others := s.snapshot().only(s.named("db"), s.named("settings"))
	revisions := s.engine.revisions(s)
	app.value = "2"
	s.install(db, app, settings)
	s.wantValues(db, app, settings)
	s.wantUntouched(others)
	s.wantUpgraded(revisions, app)
}

func keepsDataOfADroppedComponent(s *site) {
	db := component{name: "db", value: "1", namespace: "data", declared: true, objects: s.claims() + s.widgetCRD()}
	app := component{name: "app", value: "1"}
	s.install(db, app)
	objects := s.snapshot()
	s.install(app)
	s.wantRemoved(db, prunes)
	s.wantDataKept(objects, keepsDroppedData)
}

func keepsClaimsOfAMovedComponent(s *site) {
	db := component{name: "db", value: "1", namespace: "old", declared: true, objects: s.claims()}
	s.install(db)
	objects := s.snapshot()
	moved := db
	moved.namespace = "new"
	s.install(moved)
	s.wantValues(moved)
	s.wantRemoved(db, prunesMoved)
	s.wantDataKept(objects, keepsMovedData)
}

func keepsTheCRDOfAMovedComponent(s *site) {
	db := component{name: "db", value: "1", namespace: "old", objects: s.widgetCRD()}
	s.install(db)
	objects := s.snapshot().only("crds/", "namespaces/")
	moved := db
	moved.namespace = "new"
	s.build(moved)
	if s.cannot(movesCRDs) {
		return
	}
	s.engine.deliver(s)
	s.settle()
	s.wantValues(moved)
	s.wantRemoved(db, prunesMoved)
	s.wantKept(objects)
}

// The CRD goes to a later release, and then its first owner leaves, which must not take it along.
func keepsACRDThatChangesOwner(s *site) {
	db := component{name: "db", value: "1", objects: s.widgetCRD()}
	app := component{name: "app", value: "1", needs: "db"}
	s.install(db, app)
	crd := s.snapshot().only("crds/")
	db.objects, app.objects = app.objects, db.objects
	s.build(db, app)
	if s.cannot(handsOverCRDs) {
		return
	}
	s.engine.deliver(s)
	s.settle()
	s.wantKept(crd)
	app.needs = ""
	s.install(app)
	s.wantRemoved(db, prunes)
	s.wantKept(crd)
}

// wantRemoved waits for the end of a release that has left. Only then can its data be judged.
func (s *site) wantRemoved(c component, removes promise) {
	s.t.Helper()
	if s.cannot(removes) {
		s.wantValues(c)
		return
	}
	s.eventually("the removal of "+c.name, func() bool { return !s.isInstalled(c) })
	time.Sleep(reactionTime)
}

// wantDataKept holds an engine that cannot keep all data to what it can keep.
func (s *site) wantDataKept(before snapshot, all promise) {
	s.t.Helper()
	s.wantKept(before.only("namespaces/"))
	if !s.cannot(keepsMarkedData) {
		s.wantKept(before.only("/marked"))
	}
	if !s.cannot(all) {
		s.wantKept(before.only("claims/", "crds/"))
	}
}

func followsAFleet(s *site) {
	app := component{name: "app", shape: localChart}
	for _, value := range []string{"1", "2"} {
		app.value = value
		s.buildFleet(app)
		s.engine.deliverFleet(s)
		s.settle()
		s.wantValues(app)
	}
}

func readsValuesFromASecret(s *site) {
	app := component{name: "app", value: "catalog", fields: "valuesFrom: [{secret: {name: file}}, " +
		"{secret: {name: text, key: password}, path: defaults.password}]"}
	s.buildWith(program(), []component{app})
	if s.cannot(readsSecrets) {
		if s.built.Status == 0 {
			s.t.Error("the build did not refuse valuesFrom")
		}
		return
	}
	s.wantBuilt()
	const password = "007, true"
	const secret = `{"metadata": {"name": %q}, "stringData": {%q: %q}}`
	s.cluster.Create(s.t, "/api/v1/namespaces", fmt.Sprintf(`{"metadata": {"name": %q}}`, s.namespace(app)))
	s.cluster.Create(s.t, s.path(app, "secrets"), fmt.Sprintf(secret, "file", "values.yaml", "value: secret"))
	s.cluster.Create(s.t, s.path(app, "secrets"), fmt.Sprintf(secret, "text", "password", password))
	s.engine.deliver(s)
	s.settle()
	if data := s.configMapOf(app).Data; data["value"] != "secret" || data["password"] != password {
		s.t.Errorf("the chart was given %v", data)
	}
}

// The second bundle differs from the first in its patch alone.
func appliesPatches(s *site) {
	const patch = "target: {kind: ConfigMap}\npatch: |\n  - {op: add, path: /data/patched, value: %s}\n"
	app := component{name: "app", value: "1", fields: "patches: [patch.yaml]"}
	for _, want := range []string{"once", "twice"} {
		app.files = testcluster.Files{"patch.yaml": fmt.Sprintf(patch, want)}
		s.install(app)
		s.wantValues(app)
		if got := s.configMapOf(app).Data["patched"]; got != want {
			s.t.Errorf("the patched field is %q, want %q", got, want)
		}
	}
}

// The test plays the operator that reports on the Widget.
func waitsForAGate(s *site) {
	const gate = "manifestFiles: [widget.yaml], " +
		"waitFor: [{apiVersion: %s/v1, kind: Widget, name: main, jsonPath: .status.phase, value: Running}]"
	db, app := pair()
	db.objects = s.widgetCRD()
	db.fields = fmt.Sprintf(gate, s.group())
	db.files = testcluster.Files{"widget.yaml": s.object(s.group()+"/v1", "Widget", "main", "", "spec: {size: 1}")}
	s.deliver(db, app)
	widget := "/apis/" + s.group() + "/v1/namespaces/" + s.namespace(db) + "/widgets/main"
	s.eventually("the Widget", func() bool {
		_, found := s.cluster.Object(s.t, widget)
		return found
	})
	if !s.cannot(waitsForGates) {
		s.wantHeldBack(app)
	}
	s.cluster.Patch(s.t, widget, `{"status": {"phase": "Running"}}`)
	s.settle()
	s.wantValues(db, app)
}

// Both the chart and the repository tell Git to leave files out, and Git to convert line ends.
func keepsAChartWholeThroughGit(s *site) {
	const logo = "\x89PNG\r\n\x00\r\n"
	const readLogo = "{{ .Files.Get `files/logo.png` | b64enc }}"
	testcluster.Files{".gitignore": "*.tgz\nlib/\ncharts/\n", ".gitattributes": "* text=auto\n"}.Write(s.t, s.Dir)
	app := component{name: "app", value: "1", shape: localChart, files: testcluster.Files{
		"charts/member/.gitignore":                    "charts/\n",
		"charts/member/files/logo.png":                logo,
		"charts/member/templates/logo.yaml":           s.configMap("logo", readLogo),
		"charts/member/charts/sub/Chart.yaml":         "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
		"charts/member/charts/sub/templates/sub.yaml": s.configMap("sub", "1"),
	}}
	s.install(app)
	s.wantValues(app, component{name: "sub", value: "1"},
		component{name: "logo", value: base64.StdEncoding.EncodeToString([]byte(logo))})
}

// The last release writes the first bundle. The changed value shows that the second has arrived.
func recreatesNothingOfAReleasedBundle(s *site) {
	released := os.Getenv("AICR_RELEASED")
	if released == "" {
		s.t.Skip("this copy does not have the commit of the last release")
	}
	db, app, settings := stack()
	db.objects = s.claims() + s.widgetCRD()
	s.buildWith(released, []component{db, app, settings})
	s.wantBuilt()
	s.engine.deliver(s)
	s.settle()
	objects := s.snapshot()
	app.value = "2"
	s.install(db, app, settings)
	s.wantValues(db, app, settings)
	s.wantKept(objects)
}
