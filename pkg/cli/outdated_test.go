package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

// reading returns a chart that reads one value.
func reading(name, version, key string) testcluster.Chart {
	const template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: '{{ .Values.%s }}'}}\n"
	files := testcluster.Files{"templates/map.yaml": fmt.Sprintf(template, name, key), "values.yaml": key + ": none\n"}
	return testcluster.Chart{Name: name, Version: version, Files: files}
}

// having returns a chart with more files.
func having(c testcluster.Chart, files testcluster.Files) testcluster.Chart {
	maps.Copy(c.Files, files)
	return c
}

// write writes a file, in which REPO stands for the lab's repository, and returns its text.
func (l lab) write(name, text string) string {
	text = strings.ReplaceAll(text, "REPO", l.server.URL)
	testcluster.Files{name: text}.Write(l.t, ".")
	return text
}

const labOverlay = "c/overlays/lab.yaml"

// refs writes the lab's overlay with these lines as its components, from line 5 on.
func (l lab) refs(lines ...string) string {
	const head = "metadata: {name: lab}\nspec:\n  criteria: {service: lab}\n  componentRefs:\n    - "
	return l.write(labOverlay, head+strings.Join(lines, "\n    - ")+"\n")
}

// outdatedChart is an entry of the JSON report.
type outdatedChart struct {
	Components, Clusters, Notes, NotTried      []string
	Current, Newest, NewestSafe, Status, Range string
	Deprecated                                 bool
	Refused                                    []struct {
		Version  string
		Clusters []string
		Findings []struct{ Code, Release, Msg string }
	}
}

// String sums the entry up, with the code and release of each finding.
func (c outdatedChart) String() string {
	text := fmt.Sprintf("%s %s..%s %s", strings.Join(c.Components, "+"), c.Current, c.Newest, c.Status)
	text = strings.TrimSpace(text + " " + c.NewestSafe)
	for _, refused := range c.Refused {
		text += "; " + strings.Join(append([]string{refused.Version}, refused.Clusters...), " on ")
		for _, f := range refused.Findings {
			text += " " + f.Code + "@" + f.Release
		}
	}
	return text
}

type outdatedReport struct {
	Charts  []outdatedChart
	Overlay struct{ Path, Text string }
}

// outdated runs the command with just these flags, and compares the charts of its report.
func (l lab) outdated(flags string, code int, want ...string) outdatedReport {
	l.t.Helper()
	output := aicr(l.t, "AICR_CACHE_DIR=cache outdated -t json "+flags)
	rest, exited := strings.CutPrefix(output, fmt.Sprintf("exit %d\n", code))
	var report outdatedReport
	if err := json.NewDecoder(strings.NewReader(rest)).Decode(&report); err != nil || !exited {
		l.t.Fatalf("want exit %d and a report, got:\n%s", code, output)
	}
	if got := fmt.Sprint(report.Charts); got != fmt.Sprint(want) {
		l.t.Fatalf("got  %s\nwant %s\n%s", got, want, output)
	}
	return report
}

const onLab = "CATALOG --service lab "

func TestOutdatedSaysWhyAndWritesTheSafeVersion(t *testing.T) {
	l := newLab(t)
	l.publish(
		chart("db", "1.0.0"), chart("db", "2.0.0-rc.1"),
		reading("web", "1.0.0", "size"), reading("web", "1.9.0", "size"), reading("web", "1.10.0", "size"),
		reading("web", "2.0.0", "sizes"), reading("web", "2.1.0", "sizes"),
	)
	before := l.refs(
		"name: web # 1.0.0 was the first\n      source: REPO\n      version:   '1.0.0' # why\n"+
			"      overrides: {size: 1.0.0, unread: 1}",
		"{name: db, source: 'REPO', version: 1.0.0}",
	)
	l.run("lock", 0)
	expect(t, "outdated "+onLab, `exit 0
COMPONENT  CURRENT  NEWEST  NEWEST SAFE  STATUS      SET AT
db         1.0.0    1.0.0   -            up-to-date  c/overlays/lab.yaml:9
web        1.0.0    2.1.0   1.10.0       safe        c/overlays/lab.yaml:7

web (c/overlays/lab.yaml:7):
  not safe: 2.1.0, 2.0.0
    c/overlays/lab.yaml:8:25: warning[dead-value]: web, size: this value has no effect on chart web
      8 |       overrides: {size: 1.0.0, unread: 1}
        |                         ^
      hint: did you mean sizes?

Charts: 1 with a safe update, 1 up to date.
Next: --write moves to the safe versions.`)
	l.run("outdated --exit-code --strict", 1)
	l.wantFile(labOverlay, before)

	l.run("outdated --write -t markdown", 0, "Wrote `c/overlays/lab.yaml, aicr.lock`.", "| `web` | `1.0.0` | `2.1.0` |")
	l.wantFile(labOverlay, strings.Replace(before, "'1.0.0'", "'1.10.0'", 1))
	l.read("aicr.lock", l.digest(reading("web", "1.10.0", "size")))
	l.run("lock", 0, "2 pins; 0 changed")
	l.run("outdated --exit-code", 0, "1 blocked")
}

func TestOutdatedRefusesWhatCannotBeInstalled(t *testing.T) {
	l := newLab(t)
	const schema = `{"properties": {"size": {"type": "integer"}}}`
	const deprecated = "{apiVersion: v2, name: web, version: 5.0.0, deprecated: true}"
	l.publish(
		reading("web", "1.0.0", "size"),
		having(reading("web", "2.0.0", "size"), testcluster.Files{"values.schema.json": schema}),
		having(reading("web", "3.0.0", "size"), testcluster.Files{"templates/x.yaml": `{{ fail "no" }}`}),
		reading("web", "4.0.0", "size"),
		having(reading("web", "5.0.0", "size"), testcluster.Files{"Chart.yaml": deprecated}),
	)
	if err := os.Remove(l.served + "/web-4.0.0.tgz"); err != nil {
		t.Fatal(err)
	}
	before := l.refs("{name: web, source: 'REPO', version: 1.0.0, overrides: {size: big}}")
	const want = "web 1.0.0..5.0.0 blocked; 5.0.0 deprecated-chart@; 4.0.0 @; " +
		"3.0.0 template@web; 2.0.0 values-schema@web"
	l.outdated(onLab+"--write", 0, want)
	l.wantFile(labOverlay, before)
	l.wantAbsent("aicr.lock")

	l.refs("{name: web, source: 'REPO', version: 5.0.0}")
	l.run("outdated", 0, "the current version is deprecated")
}

func TestOutdatedNeverTakesAVersionThatFailsToRenderAsTheCurrentDoes(t *testing.T) {
	l := newLab(t)
	broken := testcluster.Files{"templates/x.yaml": `{{ fail "no" }}`}
	l.publish(having(chart("web", "1.0.0"), broken), having(chart("web", "1.1.0"), broken))
	l.ask("web 1.0.0")
	l.outdated(onLab, 0, "web 1.0.0..1.1.0 blocked; 1.1.0 template@web")
}

func TestOutdatedRefusesAnUpgradeThatFails(t *testing.T) {
	l := newLab(t)
	selecting := func(version, label string) testcluster.Chart {
		const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {
  selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: web, image: web}]}}}}`
		return having(chart("web", version), testcluster.Files{"templates/web.yaml": fmt.Sprintf(deployment, label)})
	}
	l.publish(selecting("1.0.0", "old"), selecting("1.1.0", "old"), selecting("2.0.0", "new"))
	l.ask("web 1.0.0")
	for _, deployer := range []string{"helm", "flux --repo https://git.example/r", "manifests"} {
		l.outdated(onLab+"-d "+deployer, 0, "web 1.0.0..2.0.0 safe 1.1.0; 2.0.0 immutable-field@web")
	}
}

// defining returns a chart with the CRD of Widgets, in some versions.
func defining(version string, served ...string) testcluster.Chart {
	crd := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" +
		"metadata: {name: widgets.lab.example}\nspec:\n  group: lab.example\n  scope: Namespaced\n" +
		"  names: {kind: Widget, plural: widgets}\n  versions:\n"
	for i, name := range served {
		const entry = "  - {name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}\n"
		crd += fmt.Sprintf(entry, name, i == 0)
	}
	return having(chart("operator", version), testcluster.Files{"templates/crd.yaml": crd})
}

func using(version, api string) testcluster.Chart {
	widget := "{apiVersion: lab.example/" + api + ", kind: Widget, metadata: {name: w}}\n"
	return having(chart("web", version), testcluster.Files{"templates/widget.yaml": widget})
}

func TestOutdatedJudgesReleasesTogether(t *testing.T) {
	l := newLab(t)
	l.refs(
		"{name: operator, source: 'REPO', version: 1.0.0}",
		"{name: web, source: 'REPO', version: 1.0.0, dependencyRefs: [operator]}",
	)
	l.publish(defining("1.0.0", "v1", "v2"), defining("2.0.0", "v1"), using("1.0.0", "v2"))
	l.outdated(onLab+"operator", 0, "operator 1.0.0..2.0.0 blocked; 2.0.0 removed-api@web missing-crd@web")

	l.emptyCache()
	l.publish(defining("1.0.0", "v1", "v2"), defining("2.0.0", "v1"), using("1.0.0", "v1"), using("2.0.0", "v2"))
	l.outdated(onLab+"web", 0, "web 1.0.0..2.0.0 safe 2.0.0")
	l.outdated(onLab, 0, "operator 1.0.0..2.0.0 safe 2.0.0", "web 1.0.0..2.0.0 blocked; 2.0.0 missing-crd@web")
	l.run("outdated", 0, "2.0.0 is safe alone, but not together with the safe versions above")

	l.emptyCache()
	l.publish(defining("1.0.0", "v1"), defining("2.0.0", "v1", "v2"), using("1.0.0", "v1"), using("2.0.0", "v2"))
	l.run("outdated --write", 0, "2 with a safe update", "2.0.0 is safe only together with the safe versions above")
	l.run("bundle --check", 0)
}

func TestOutdatedMovesTheLockOfARange(t *testing.T) {
	l := newLab(t)
	l.publish(chart("web", "1.10.0"), chart("db", "1.0.0"))
	before := l.refs("{name: web, source: 'REPO', version: 1.10}", "{name: db, source: 'REPO', version: ^1}")
	l.run("lock", 0)
	l.publish(
		chart("web", "1.1.9"), chart("web", "1.10.0"), chart("web", "1.10.2"), chart("web", "1.11.0"),
		chart("db", "1.0.0"), chart("db", "2.0.0"),
	)
	l.run("outdated", 0, "1.10.0 (1.10)", "1.11.0 is beyond the range 1.10")
	l.outdated(onLab+"--write --strict", 0, "db 1.0.0..2.0.0 beyond-range", "web 1.10.0..1.11.0 safe 1.10.2")
	l.wantFile(labOverlay, before)
	l.read("aicr.lock", `wanted: "1.10"`, l.digest(chart("web", "1.10.2")))
	l.run("lock", 0, "2 pins; 0 changed")

	if err := os.Remove("aicr.lock"); err != nil {
		t.Fatal(err)
	}
	l.outdated(onLab+"web --write", 0, "web 1.10.2..1.11.0 beyond-range")
	l.write("older/web.tgz", string(chart("web", "1.10.0").Archive(t)))
	l.outdated(onLab+"web --chart-dir older", 0, "web 1.10.0..1.11.0 not-judged")
}

func TestOutdatedWritesWhereTheVersionIsSet(t *testing.T) {
	l := newLab(t)
	l.publish(
		chart("web", "v1.0.0"), chart("web", "v1.1.0"), chart("db", "1.0.0"), chart("db", "1.2.0"),
		chart("log", "v1.0.0"), chart("log", "v1.3.0"),
	)
	registry := l.write("c/registry.yaml", "\ufeffcomponents:\r\n  - name: web\r\n"+
		"    helm: {defaultRepository: 'REPO', defaultVersion: \"v1.0.0\"}\r\n")
	mixin := l.write("c/mixins/db.yaml", "metadata: {name: db}\nspec:\n  componentRefs:\n"+
		"    - {name: db, source: 'REPO', version: 1.0.0}\n    - {name: log, source: 'REPO', version: 1.0.0}")
	l.write(labOverlay, l.refs("name: web")+"  mixins: [db]\n")
	l.run("recipe -t json -o recipe.json", 0)
	stored := l.read("recipe.json")
	l.run("lock", 0)

	want := []string{"db 1.0.0..1.2.0 safe 1.2.0", "log 1.0.0..1.3.0 safe 1.3.0", "web v1.0.0..v1.1.0 safe v1.1.0"}
	l.outdated(onLab+"--write --keep-unused", 0, want...)
	l.wantFile("c/registry.yaml", strings.Replace(registry, "v1.0.0", "v1.1.0", 1))
	l.wantFile("c/mixins/db.yaml", strings.Replace(strings.Replace(mixin, "1.0.0", "1.2.0", 1), "1.0.0", "1.3.0", 1))
	l.wantFile("recipe.json", stored)

	l.outdated("CATALOG -r recipe.json --write", 0, want...)
	l.run("recipe -t json -o again.json", 0)
	l.wantFile("recipe.json", l.read("again.json"))
	l.run("lock", 0, "3 pins; 0 changed")
}

func TestOutdatedMovesAnAnchorWithAllItsAliases(t *testing.T) {
	l := newLab(t)
	const schema = `{"properties": {"tag": {"enum": ["1.0.0", "1.1.0"]}}}`
	db := func(version string) testcluster.Chart {
		return having(reading("db", version, "tag"), testcluster.Files{"values.schema.json": schema})
	}
	l.publish(
		chart("web", "1.0.0"), chart("web", "1.1.0"), chart("web", "1.2.0"), chart("web", "1.3.0"),
		db("1.0.0"), db("1.1.0"), db("1.2.0"),
	)
	before := l.refs(
		"{name: web, source: 'REPO', version: &v 1.0.0}",
		"{name: db, source: 'REPO', version: *v, overrides: {tag: *v}}",
	)
	l.run("lock", 0)
	l.outdated(onLab+"web --write", 0, "db+web 1.0.0..1.3.0 safe 1.1.0; 1.3.0 @; 1.2.0 values-schema@db")
	l.wantFile(labOverlay, strings.Replace(before, "&v 1.0.0", "&v 1.1.0", 1))
	l.run("lock", 0, "2 pins; 0 changed")
}

func TestOutdatedJudgesALineForAllItsClusters(t *testing.T) {
	l := newLab(t)
	l.publish(reading("web", "1.0.0", "size"), reading("web", "1.1.0", "size"), reading("web", "2.0.0", "sizes"))
	l.refs("{name: web, source: 'REPO', version: 1.0.0}")
	l.write("c/overlays/canary.yaml", "metadata: {name: canary}\nspec:\n  base: lab\n"+
		"  criteria: {service: lab, labels: {ring: canary}}\n  componentRefs: [{name: web, version: 1.0.0}]\n")
	l.write("fleet.yaml", `spec:
 defaults: {criteria: {service: lab}, skipValues: true}
 clusters:
  - name: a
  - name: b
  - {name: c, set: ["web:size=3"]}
  - {name: d, set: ["web:size=3"], deployer: manifests}
  - {name: e, labels: {ring: canary}}
`)
	expectParts(t, "lock --fleet fleet.yaml CATALOG", "1 pin")
	report := l.outdated("--fleet fleet.yaml CATALOG --write", 0,
		"web 1.0.0..2.0.0 safe 1.1.0; 2.0.0 on c on d dead-value@web dead-value@web", "web 1.0.0..2.0.0 safe 2.0.0")
	if got := fmt.Sprint(report.Charts[0].Clusters, report.Charts[1].Clusters); got != "[a b c d] [e]" {
		t.Errorf("the lines are those of %s", got)
	}
	l.read(labOverlay, "1.1.0")
	l.read("c/overlays/canary.yaml", "2.0.0")
	expectParts(t, "lock --fleet fleet.yaml CATALOG", "2 pins; 0 changed")
	exits(t, "outdated --fleet fleet.yaml CATALOG --set web:a=b", 1, "--fleet excludes --set")
}

func TestOutdatedBoundsItsSearch(t *testing.T) {
	l := newLab(t)
	var all []testcluster.Chart
	for minor := range 100 {
		all = append(all, reading("web", fmt.Sprintf("1.%d.0", minor), "size"))
		all = append(all, reading("web", fmt.Sprintf("2.%d.0", minor), "sizes"))
	}
	l.publish(all...)
	var requests atomic.Int32
	counted := teststore.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		l.server.Config.Handler.ServeHTTP(w, r)
	})
	l.refs("{name: web, source: '" + counted + "', version: 1.0.0, overrides: {size: 1}}")
	l.run("outdated", 0, "2.99.0  1.99.0", "not tried: 2.97.0, ")
	if got := requests.Load(); got > 14 {
		t.Errorf("%d requests for the index, the current version and 12 candidates", got)
	}
	l.run("outdated --max-tries 1", 0, "1 blocked", "and 190 more; --max-tries 199 would miss none")
}

func TestOutdatedInARegistry(t *testing.T) {
	l := newLab(t)
	registry := teststore.NewRegistry()
	host := teststore.HostOf(teststore.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasSuffix(r.URL.Path, "/tags/list"):
			registry.ServeHTTP(w, r)
		case r.URL.Query().Has("last"):
			_, _ = fmt.Fprint(w, `{"tags": ["1.2.0_up3", "2.0.0-rc.1", "20260101", "3.1", "sha256-ab.sig"]}`)
		default:
			w.Header().Set("Link", "<"+r.URL.Path+`?last=latest>; rel="next"`)
			_, _ = fmt.Fprint(w, `{"tags": ["1.0.0", "latest"]}`)
		}
	}))
	for tag, version := range map[string]string{"1.0.0": "1.0.0", "1.2.0_up3": "1.2.0+up3"} {
		archive := chart("web", version).Archive(t)
		teststore.PublishApp(t, settings.Access{PlainHTTP: true}, host+"/charts/web", tag, archive)
	}
	l.refs("{name: web, source: 'oci://" + host + "/charts', version: 1.0.0}")
	l.run("lock --plain-http", 0)
	l.outdated(onLab+"--plain-http --write", 0, "web 1.0.0..1.2.0+up3 safe 1.2.0+up3")
	l.read(labOverlay, "version: 1.2.0+up3}")
	l.run("lock --plain-http", 0, "1 pin; 0 changed")
}

func TestOutdatedThroughAMirrorWithALogin(t *testing.T) {
	l := newLab(t)
	l.publish(chart("web", "1.0.0"), chart("web", "1.1.0"))
	mirror := teststore.Listen(t, teststore.BehindLogin(l.server.Config.Handler))
	l.refs("{name: web, source: 'REPO/gone', version: 1.0.0}")
	flags := " --chart-mirror " + l.server.URL + "/gone=" + mirror
	l.run("outdated"+flags, 6, "401", "helm repo add")

	l.write("repos.yaml", "repositories: [{name: m, url: '"+mirror+"', username: me, password: secret}]\n")
	l.run("HELM_REPOSITORY_CONFIG=repos.yaml lock"+flags, 0)
	l.run("HELM_REPOSITORY_CONFIG=repos.yaml outdated --write"+flags, 0, "Wrote")
	l.read("aicr.lock", l.server.URL+"/gone", "1.1.0")
}

func TestOutdatedWithoutARepository(t *testing.T) {
	l := newLab(t)
	l.publish(chart("web", "1.0.0"), chart("web", "1.1.0"), chart("db", "1.0.0"))
	var isDown atomic.Bool
	other := teststore.Listen(t, func(w http.ResponseWriter, r *http.Request) {
		if isDown.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		l.server.Config.Handler.ServeHTTP(w, r)
	})
	before := l.refs("{name: web, source: 'REPO', version: 1.0.0}", "{name: db, source: '"+other+"', version: 1.0.0}")
	l.run("lock", 0)
	isDown.Store(true)
	l.outdated(onLab+"--write", 6, "db 1.0.0.. not-judged", "web 1.0.0..1.1.0 safe 1.1.0")
	l.wantFile(labOverlay, before)
	l.outdated(onLab+"web", 0, "web 1.0.0..1.1.0 safe 1.1.0")

	l.server.Close()
	l.run("outdated --offline", 6, "lab.yaml:5:", "--offline forbids", "--chart-dir")
	l.outdated(onLab+"--offline --chart-dir "+l.served, 0, "db 1.0.0..1.0.0 up-to-date", "web 1.0.0..1.1.0 safe 1.1.0")
}

func TestOutdatedWritesNothingIfOneFileCannotBeChanged(t *testing.T) {
	l := newLab(t)
	l.publish(chart("web", "1.0.0"), chart("web", "1.1.0"), chart("db", "1.0.0"), chart("db", "1.1.0"))
	before := l.refs("{name: web, source: 'REPO', version: 1.0.0}", "name: db")
	l.write("c/registry.yaml",
		`components: [{name: db, helm: {defaultRepository: 'REPO', defaultVersion: "1\x2e0.0"}}]`)
	l.run("lock", 0)
	lock := l.read("aicr.lock")
	l.run("outdated --write", 2, "c/registry.yaml:1:", "cannot change 1.0.0 to 1.1.0", "has moved no version")
	l.wantFile(labOverlay, before)
	l.wantFile("aicr.lock", lock)
}

func TestOutdatedPrintsAnOverlayForTheBuiltinCatalog(t *testing.T) {
	l := newLab(t)
	var query struct{ Source, Chart, Version string }
	text := stdoutOf(t, "query --service eks --selector components.nfd -t json")
	if err := json.Unmarshal([]byte(text), &query); err != nil {
		t.Fatal(err)
	}
	l.publish(chart(query.Chart, query.Version), chart(query.Chart, "99.0.0"))
	only := "metadata: {name: base}\nspec: {componentRefs: [{name: nfd}]}\n"
	l.write("own/overlays/base.yaml", only)
	l.write("own/overlays/x.yaml", "metadata: {name: chart-versions}\nspec: {criteria: {service: lab}}\n")
	flags := "--data own --service lab --write --chart-mirror " + query.Source + "=" + l.server.URL

	report := l.outdated(flags, 0, "nfd "+query.Version+"..99.0.0 safe 99.0.0")
	l.wantFile("own/overlays/base.yaml", only)
	expectParts(t, "outdated "+flags, "save this as overlays/chart-versions-2.yaml", report.Overlay.Text)
	l.write("own/"+report.Overlay.Path, report.Overlay.Text)
	l.outdated(flags+" --strict", 0, "nfd 99.0.0..99.0.0 up-to-date")
}

func TestOutdatedMistakes(t *testing.T) {
	l := newLab(t)
	l.run("outdated wbe", 2, `did you mean "web"?`)
	l.run("outdated zone", 2, "zone installs no chart from a repository")
	l.run("outdated --keep-unused", 1, "needs --write")
	l.run("outdated --max-tries 0", 1, "1 or more")
	l.run("outdated --fleet f.yaml", 1, "--fleet excludes criteria")
	l.run("outdated --kube-version new", 2, "--kube-version")
	l.run("outdated -d manifests --helm 3 --strict", 2, "--helm", "has no effect")
	l.run("outdated --chart-mirror http://127.0.0.1/a=http://127.0.0.1/b", 0, "no chart repository starts with")
	l.outdated(onLab+"--set db:enabled=false", 0, "web 1.0.0..1.0.0 up-to-date")
	l.ask("web ${aicr:vars.v}")
	l.run("outdated --var v=1.0.0", 2, "lab.yaml:5:", "cannot hold a reference")
}
