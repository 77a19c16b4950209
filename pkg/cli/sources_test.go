package cli_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testcluster"
)

func TestOfflineListsAllThatIsMissing(t *testing.T) {
	l := newLab(t)
	l.run("lock", 0)
	l.run("bundle --vendor-charts --offline -o warm", 0)
	l.emptyCache()
	l.run("bundle --vendor-charts --offline", 6, "web 1.0.0", "db 1.0.0")
	l.wantAbsent("bundle")

	testcluster.Files{"charts/a.tgz": string(chart("web", "1.0.0").Archive(t)), "charts/b.tgz": string(chart("db", "1.0.0").Archive(t))}.Write(t, ".")
	l.run("bundle --vendor-charts --offline --chart-dir charts", 0)
	l.wantFile("bundle/checksums.txt", l.read("warm/checksums.txt"))
	l.run("lock --offline --chart-dir charts --lock new.lock", 0)
	l.wantFile("new.lock", l.read("aicr.lock"))
}

func TestChartMirrorLeavesDigestsAlone(t *testing.T) {
	l := newLab(t)
	web, mirror := chart("web", "1.0.0"), testcluster.ServeCharts(t, chart("web", "1.0.0"), chart("db", "1.0.0"))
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
	if text := l.read("bundle/provenance.yaml", "release: web", l.server.URL, l.digest(web)); strings.Count(text, "release:") != 1 {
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
		web.Files["templates/namespace.yaml"] = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {{ .Release.Namespace }}\n" + metadata
		l.publish(web)
		l.emptyCache()
	}
	publish("  annotations: {helm.sh/hook: pre-install}\n")
	l.run("bundle --vendor-charts", 2, "makes Namespace web as a hook", "templates/namespace.yaml")
	l.wantAbsent("bundle")

	publish("")
	l.run("bundle --vendor-charts", 0)
	l.read("bundle/001-web/namespaces.yaml", "managed-by: Helm", "meta.helm.sh/release-name: web", "helm.sh/resource-policy: keep")
}
