package cli_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// lab is a working directory with a catalog, and a chart repository whose content can change.
type lab struct {
	t      *testing.T
	server *httptest.Server
	served string
}

// newLab publishes web and db at 1.0.0, and has the recipe ask for both.
func newLab(t *testing.T) lab {
	t.Helper()
	t.Chdir(t.TempDir())
	l := lab{t: t, served: t.TempDir()}
	l.server = httptest.NewServer(http.FileServer(http.Dir(l.served)))
	t.Cleanup(l.server.Close)
	l.publish(chart("web", "1.0.0"), chart("db", "1.0.0"))
	l.ask("web 1.0.0", "db 1.0.0")
	return l
}

func configMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n"
}

func chart(name, version string) testcluster.Chart {
	files := testcluster.Files{"templates/map.yaml": configMap(name)}
	return testcluster.Chart{Name: name, Version: version, Files: files}
}

// republished has the same name and version, and other bytes.
func republished(c testcluster.Chart) testcluster.Chart {
	c.Files["README.md"] = "changed"
	return c
}

func (l lab) digest(c testcluster.Chart) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(c.Archive(l.t)))
}

// publish replaces what the repository offers.
func (l lab) publish(charts ...testcluster.Chart) {
	files := testcluster.Files{"index.yaml": "apiVersion: v1\nentries:\n"}
	versions := map[string]string{}
	for _, c := range charts {
		name := c.Name + "-" + c.Version + ".tgz"
		files[name] = string(c.Archive(l.t))
		versions[c.Name] += fmt.Sprintf("  - name: %s\n    version: %s\n    urls:\n    - %s\n", c.Name, c.Version, name)
	}
	for name, list := range versions {
		files["index.yaml"] += "  " + name + ":\n" + list
	}
	files.Write(l.t, l.served)
}

// ask writes a recipe with a component for each "NAME VERSION", and one made of manifests.
func (l lab) ask(components ...string) {
	text := "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n"
	for _, component := range components {
		name, version, _ := strings.Cut(component, " ")
		text += fmt.Sprintf("    - {name: %s, source: %q, version: %q}\n", name, l.server.URL, version)
	}
	text += "    - {name: zone, manifestFiles: [m.yaml]}\n"
	testcluster.Files{"c/overlays/lab.yaml": text, "c/m.yaml": configMap("zone")}.Write(l.t, ".")
}

// run runs a command on the recipe, and checks its exit code and what it mentions.
func (l lab) run(line string, code int, mentions ...string) {
	l.t.Helper()
	got := aicr(l.t, "AICR_CACHE_DIR=cache "+line+" CATALOG --service lab")
	if !strings.HasPrefix(got, fmt.Sprint("exit ", code)) {
		l.t.Fatalf("aicr %s: want exit %d, got:\n%s", line, code, got)
	}
	l.mentions("the output of aicr "+line, got, mentions)
}

func (l lab) mentions(what, text string, mentions []string) {
	l.t.Helper()
	for _, want := range mentions {
		if !strings.Contains(text, want) {
			l.t.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}

// read returns a file that must hold each of mentions.
func (l lab) read(name string, mentions ...string) string {
	l.t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		l.t.Fatal(err)
	}
	l.mentions(name, string(data), mentions)
	return string(data)
}

func (l lab) wantFile(name, want string) {
	l.t.Helper()
	if got := l.read(name); got != want {
		l.t.Errorf("%s holds:\n%q\nwant:\n%q", name, got, want)
	}
}

func (l lab) wantAbsent(name string) {
	l.t.Helper()
	if _, err := os.Stat(name); !os.IsNotExist(err) {
		l.t.Errorf("%s exists: %v", name, err)
	}
}

func (l lab) emptyCache() {
	if err := os.RemoveAll("cache"); err != nil {
		l.t.Fatal(err)
	}
}

func TestLockAndCheck(t *testing.T) {
	l := newLab(t)
	l.run("lock --check", 3, "aicr.lock")
	l.run("lock", 0, "aicr.lock has 2 pins; 2 changed.")
	text := l.read("aicr.lock", l.server.URL, l.digest(chart("web", "1.0.0")), l.digest(chart("db", "1.0.0")))

	l.server.Close()
	l.run("lock", 0, "0 changed")
	l.run("lock --check", 0, "aicr.lock is up to date.")
	l.ask("web 2.0.0", "db 1.0.0")
	l.run("lock --check", 2, "lab.yaml:5:", "does not pin web 2.0.0", "the recipe does not use web 1.0.0")
	l.wantFile("aicr.lock", text)
}

func TestLockKeepsUnusedPinsOnlyIfAsked(t *testing.T) {
	l := newLab(t)
	l.run("lock --lock shared.lock", 0)
	l.ask("web 1.0.0")
	l.run("lock --lock shared.lock --keep-unused", 0, "2 pins; 0 changed")
	l.run("lock --lock shared.lock --keep-unused --check", 0)
	l.run("lock --lock shared.lock", 0, "1 pin; 1 changed", "removed db 1.0.0")
	l.wantAbsent("aicr.lock")
}

func TestRangeStaysPinnedUntilUpdated(t *testing.T) {
	l := newLab(t)
	l.ask("web ^1.0.0", "db ^1.0.0")
	l.run("lock", 0)
	l.publish(
		chart("web", "1.0.0"), chart("web", "1.1.0"), chart("web", "2.0.0"),
		chart("db", "1.0.0"), chart("db", "1.2.0"),
	)
	l.run("lock", 0, "0 changed")
	l.run("bundle", 0)
	l.read("bundle/002-web/upstream.env", "'1.0.0'")

	l.run("lock --update web", 0, "1 changed", "moved web ^1.0.0")
	l.run("bundle --vendor-charts", 0)
	l.read("bundle/provenance.yaml", "001-db/db-1.0.0.tgz", "002-web/web-1.1.0.tgz")

	l.run("lock --update", 0, "1 changed", "moved db ^1.0.0")
	l.read("aicr.lock", l.digest(chart("db", "1.2.0")), l.digest(chart("web", "1.1.0")))
}

func TestLockMistakes(t *testing.T) {
	l := newLab(t)
	l.run("lock web", 1, "--update")
	l.run("lock --check --update", 1, "--check")
	l.run("lock --update=", 1, "names no component")
	l.run("lock --update wbe", 2, `did you mean "web"?`)
	l.run("lock --update zone", 2, "has no pin")
	l.run("bundle --lock absent.lock", 3, "absent.lock")
	l.wantAbsent("aicr.lock")

	l.run("lock", 0)
	sound := l.read("aicr.lock")
	for text, want := range map[string]string{
		strings.Replace(sound, "sha256:", "sha256:x", 1):   "is not a SHA-256 digest",
		strings.Replace(sound, "name: db", "name: web", 1): "is pinned twice",
		"": "aicr.lock",
	} {
		testcluster.Files{"aicr.lock": text}.Write(t, ".")
		l.run("bundle", 2, want)
	}
}

func TestRepublishedChartIsRefused(t *testing.T) {
	l := newLab(t)
	original := chart("web", "1.0.0")
	changed := republished(chart("web", "1.0.0"))
	l.run("lock", 0)
	text := l.read("aicr.lock")
	both := []string{l.digest(original), l.digest(changed), "aicr.lock:"}

	testcluster.Files{"charts/any-name.tgz": string(changed.Archive(t))}.Write(t, ".")
	l.run("bundle --vendor-charts --chart-dir charts", 4, both...)

	l.publish(changed, chart("db", "1.0.0"))
	l.emptyCache()
	l.run("bundle --vendor-charts", 4, both...)
	l.run("lock", 4, both...)
	l.wantAbsent("bundle")
	l.wantFile("aicr.lock", text)

	l.emptyCache()
	mirror := testcluster.ServeCharts(t, original, chart("db", "1.0.0"))
	l.run("bundle --vendor-charts --chart-mirror "+l.server.URL+"="+mirror, 0)
	l.wantFile("bundle/002-web/web-1.0.0.tgz", string(original.Archive(t)))

	l.run("lock --update web", 0, "moved web 1.0.0")
	l.read("aicr.lock", l.digest(changed))
}

func TestChartThatTheLockLacks(t *testing.T) {
	l := newLab(t)
	l.ask("web 1.0.0")
	l.run("lock", 0)
	l.ask("web 1.0.0", "db 1.0.0")
	l.run("bundle", 2, "lab.yaml:6:", "aicr.lock does not pin db 1.0.0")
	l.run("bundle --vendor-charts", 2, "aicr.lock does not pin db 1.0.0")
	l.wantAbsent("bundle")
}

func TestRemoteBaseNeedsAPin(t *testing.T) {
	l := newLab(t)
	agent := "    - {name: agent, type: Kustomize, source: '" + l.server.URL + "/agent.git', tag: v1, path: base}\n"
	testcluster.Files{"c/overlays/lab.yaml": l.read("c/overlays/lab.yaml") + agent}.Write(t, ".")
	l.run("bundle", 2, "lab.yaml:8:", "never fetched unasked", "aicr lock")
}

func TestExplainNamesTheLockAndTheMirror(t *testing.T) {
	l := newLab(t)
	l.ask("web ^1")
	l.run("lock", 0)
	l.run("explain web --chart-mirror "+l.server.URL+"=oci://127.0.0.1/m", 0,
		"version = \"1.0.0\"\n  set by aicr.lock:8\n  over \"^1\" from c/overlays/lab.yaml:5",
		"source = \"oci://127.0.0.1/m\"\n  set by --chart-mirror (flag)")
}
