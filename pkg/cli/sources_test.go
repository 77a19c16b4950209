package cli_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestOfflineListsAllThatIsMissing(t *testing.T) {
	l := newLab(t)
	l.run("lock", 0)
	l.run("bundle --vendor-charts --offline -o warm", 0)
	l.emptyCache()
	l.run("bundle --vendor-charts --offline", 6, "web 1.0.0", "db 1.0.0")
	l.wantAbsent("bundle")

	testcluster.Files{
		"charts/a.tgz": string(chart("web", "1.0.0").Archive(t)),
		"charts/b.tgz": string(chart("db", "1.0.0").Archive(t)),
	}.Write(t, ".")
	l.run("bundle --vendor-charts --offline --chart-dir charts", 0)
	l.wantFile("bundle/checksums.txt", l.read("warm/checksums.txt"))
	l.run("lock --offline --chart-dir charts --lock new.lock", 0)
	l.wantFile("new.lock", l.read("aicr.lock"))
}

func TestChartMirrorLeavesDigestsAlone(t *testing.T) {
	l := newLab(t)
	web := chart("web", "1.0.0")
	mirror := testcluster.ServeCharts(t, chart("web", "1.0.0"), chart("db", "1.0.0"))
	flag := " --chart-mirror " + l.server.URL + "/=" + mirror
	l.run("lock", 0)
	l.server.Close()
	l.emptyCache()
	l.run("lock --lock mirrored.lock"+flag, 0)
	l.wantFile("mirrored.lock", l.read("aicr.lock"))

	l.run("bundle --strict"+flag, 0)
	l.read("bundle/002-web/upstream.env", mirror)
	l.read("bundle/bundle.yaml", l.digest(web))
	l.wantAbsent("bundle/provenance.yaml")
}

func TestChartMirrorMistakes(t *testing.T) {
	l := newLab(t)
	from := "bundle --chart-mirror " + l.server.URL
	l.run(from, 2, "needs FROM=TO")
	l.run(from+"=charts", 2, "is not a chart repository")
	l.run(from[:len(from)-1]+"="+l.server.URL, 0, "warning: no chart repository starts with")
	got := aicr(t, from+"=http://me:hunter2@127.0.0.1 CATALOG --service lab")
	if !strings.Contains(got, "cannot hold credentials") || strings.Contains(got, "hunter2") {
		t.Errorf("got:\n%s", got)
	}
}

func TestVendoringKeepsTheBytesAndListsOnlyVendoredCharts(t *testing.T) {
	l := newLab(t)
	web := chart("web", "1.0.0")
	l.ask("web 1.0.0")
	testcluster.Files{
		"c/overlays/lab.yaml": l.read("c/overlays/lab.yaml") + "    - {name: own, source: 'file://own.tgz'}\n",
		"c/own.tgz":           string(chart("own", "1.0.0").Archive(t)),
	}.Write(t, ".")
	l.run("bundle --vendor-charts --strict", 0)
	l.wantFile("bundle/002-web/web-1.0.0.tgz", string(web.Archive(t)))
	l.wantAbsent("bundle/002-web/upstream.env")
	l.wantAbsent("bundle/002-web/Chart.yaml")
	text := l.read("bundle/provenance.yaml", "release: web", l.server.URL, l.digest(web))
	if strings.Count(text, "release:") != 1 {
		t.Errorf("provenance.yaml lists more than web:\n%s", text)
	}

	l.run("bundle", 0)
	l.wantAbsent("bundle/provenance.yaml")
	l.wantAbsent("bundle/002-web/web-1.0.0.tgz")
}

func TestVendoredNamespaces(t *testing.T) {
	l := newLab(t)
	l.ask("web 1.0.0")
	publish := func(metadata string) {
		web := chart("web", "1.0.0")
		web.Files["templates/namespace.yaml"] = "apiVersion: v1\nkind: Namespace\nmetadata:\n" +
			"  name: {{ .Release.Namespace }}\n" + metadata
		l.publish(web)
		l.emptyCache()
	}
	publish("  annotations: {helm.sh/hook: pre-install}\n")
	l.run("bundle --vendor-charts", 2, "makes Namespace web as a hook", "templates/namespace.yaml")
	l.wantAbsent("bundle")

	publish("")
	l.run("bundle --vendor-charts", 0)
	l.read("bundle/001-web/namespaces.yaml",
		"managed-by: Helm", "meta.helm.sh/release-name: web", "helm.sh/resource-policy: keep")
}

func TestWrongSourcesAreRefusedEvenIfUnused(t *testing.T) {
	l := newLab(t)
	l.run("bundle --chart-dir absent", 3, "--chart-dir absent: error")
	expect(t, "verify http://me:hunter2@127.0.0.1/b.tgz",
		"exit 2\nstderr: error: a bundle is read from a folder, a .tar.gz file or an oci:// reference, "+
			"not from http://")
}

func TestLockedVersionMustFitTheRecipe(t *testing.T) {
	l := newLab(t)
	l.ask("web ^1")
	l.run("lock", 0)
	sound := l.read("aicr.lock")
	for version, words := range map[string]string{
		"2.0.0": "does not fit the wanted ^1",
		"^1":    "is not an exact version",
	} {
		testcluster.Files{"aicr.lock": strings.Replace(sound, "version: 1.0.0", "version: "+version, 1)}.Write(t, ".")
		l.run("lock --check", 2, "aicr.lock:8:", words)
		l.run("bundle", 2, words)
	}
}

func TestRemoteBaseFromAPlainWebServer(t *testing.T) {
	need.Tool(t, "git")
	l := newLab(t)
	release := func(name string) {
		testcluster.Files{
			"deploy/kustomization.yaml": "resources: [../base]",
			"base/kustomization.yaml":   "resources: [map.yaml]",
			"base/map.yaml":             configMap(name),
		}.Write(t, l.served)
		commitAndTag(t, l.served)
	}
	release("first")
	testcluster.Files{"c/overlays/lab.yaml": "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n" +
		"  componentRefs: [{name: agent, source: '" + l.server.URL + "/.git', tag: v1, path: deploy}]"}.Write(t, ".")
	const objects = "bundle/001-agent/templates/manifest.yaml"
	l.run("bundle", 2, "never fetched unasked")
	l.run("lock", 0, "added "+l.server.URL)

	release("second")
	l.emptyCache()
	l.run("explain agent", 6, "is not in the cache")
	l.run("bundle", 0)
	l.read(objects, "first")
	l.run("lock --update agent", 0, "moved "+l.server.URL)
	l.server.Close()
	l.run("bundle --offline", 0)
	l.read(objects, "second")
}
