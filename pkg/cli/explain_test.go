package cli_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

const explainCatalog = `-- c/overlays/base.yaml --
metadata: {name: base}
spec:
  componentRefs:
    - {name: db, source: "https://127.0.0.1/charts", version: 1.0.0}
    - {name: web, source: "file://web", valuesFile: components/web/values.yaml, dependencyRefs: [db]}
-- c/overlays/eks.yaml --
metadata: {name: eks}
spec:
  criteria: {service: eks}
  componentRefs:
    - {name: db, version: 2.0.0}
    - {name: web, overrides: {replicas: 3, limits: null}}
-- c/overlays/gke.yaml --
metadata: {name: gke}
spec: {criteria: {service: gke}}
-- c/components/web/values.yaml --
replicas: 2
limits: {cpu: 2}
tag: "1.10"
-- c/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- c/web/values.yaml --
replicas: 1
limits: {cpu: 1}
port: 80
`

const onEKS = " CATALOG --offline --service eks"

func TestExplainValues(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	expect(t, "explain web:replicas --set web:replicas=5"+onEKS, `exit 0
replicas = 5
  set by --set web:replicas=5 (flag)
  over 3 from c/overlays/eks.yaml:6 (overlay eks)
  over 2 from c/components/web/values.yaml:1 (values file)
  over 1 from c/web/values.yaml:1 (chart default)`)
	const below = `
  over 2 from c/components/web/values.yaml:2 (values file)
  over 1 from c/web/values.yaml:2 (chart default)`
	exits(t, "explain web:limits.cpu"+onEKS, 0, "limits.cpu = null\n  set by c/overlays/eks.yaml:6 (overlay eks)"+below)
	exits(t, "explain web:limits.cpu --set web:limits.cpu=4"+onEKS, 0, "over null from c/overlays/eks.yaml:6 (overlay eks)"+below)
	exits(t, "explain web:limits.cpu --set web:limits.memory=4"+onEKS, 0, "limits.cpu = 1\n  set by c/web/values.yaml:2")
	exits(t, "explain web:port"+onEKS, 0, "port = 80\n  set by c/web/values.yaml:3 (chart default)")
	exits(t, "explain web:tag --dynamic web:tag"+onEKS, 0, `tag = "1.10" (in cluster-values.yaml)`)
	exits(t, "explain db: -t json"+onEKS, 0, `"values": [],`)
	exits(t, "explain web:replcas"+onEKS, 3, `did you mean "replicas"?`)
	exits(t, "explain db:size"+onEKS, 3, "hint: the chart may have a default")
	exits(t, "explain wbe:port"+onEKS, 2, `no component "wbe"`)
	exits(t, "explain web:a..b"+onEKS, 2, "write keys as a.b")
	exits(t, "explain web:port --set web:enabled=false"+onEKS, 2, "web is disabled")
}

func TestExplainGivesWhatHelmWillSee(t *testing.T) {
	testcatalog.Write(t, strings.Replace(explainCatalog, "port: 80", "probe: {path: /}", 1)+"-- c/overlays/lab.yaml --\n"+
		"{metadata: {name: lab}, spec: {criteria: {service: lab}, componentRefs: [{name: web, overrides: {probe: {}, ports: [1, 2]}}]}}")
	const onLab = " CATALOG --service lab"
	expect(t, "explain web:probe"+onLab, "exit 0\nprobe.path = \"/\"\n  set by c/web/values.yaml:3 (chart default)")
	says(t, "explain web:ports"+onLab, "ports = [1,2]")
	expect(t, "explain web:ports --set web:ports[1]=5"+onLab, `exit 0
ports[0] = 1
  set by c/overlays/lab.yaml:1 (overlay lab)
ports[1] = 5
  set by --set web:ports[1]=5 (flag)
  over 2 from c/overlays/lab.yaml:1 (overlay lab)`)
	says(t, "explain db:"+onLab, "The recipe gives db no values.")
}

func TestExplainNamesTheLockAndTheMirror(t *testing.T) {
	l := newLab(t)
	l.ask("web ^1")
	l.run("lock", 0)
	l.run("explain web --chart-mirror "+l.server.URL+"=oci://127.0.0.1/m", 0,
		"version = \"1.0.0\"\n  set by aicr.lock:8\n  over \"^1\" from c/overlays/lab.yaml:5",
		"source = \"oci://127.0.0.1/m\"\n  set by --chart-mirror (flag)")
}

func TestExplainOfTheRecipeRefusesWrongFlags(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	exits(t, "explain --set web:replicas=5"+onEKS, 0, "Overlays, in merge order")
	exits(t, "explain --set wbe:replicas=5"+onEKS, 2, `no component "wbe"`)
	exits(t, "explain --lock absent"+onEKS, 3, "cannot read the lock")
}

func TestExplainComponentAndRecipe(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	says(t, "explain db"+onEKS, "db is installed by 001-db\n  added by c/overlays/base.yaml:4", "needed by web",
		"version = \"2.0.0\"\n  set by c/overlays/eks.yaml:5 (overlay eks)\n  over \"1.0.0\" from c/overlays/base.yaml:4")
	says(t, "explain web"+onEKS, "waits for db\n  set by c/overlays/base.yaml:5", `namespace = "web"`)
	says(t, "explain web --set web:enabled=false"+onEKS, "web is disabled", "set by --set web:enabled=false")
	expect(t, "explain"+onEKS, `exit 0
Recipe for service=eks

Overlays, in merge order:
  base: it always applies  c/overlays/base.yaml:1
  eks: it matches service=eks  c/overlays/eks.yaml:1

Near misses:
  gke: it needs service=gke, not eks  c/overlays/gke.yaml:2`)
}

func TestQuery(t *testing.T) {
	testcatalog.Write(t, explainCatalog)
	exits(t, "recipe -o r.yaml"+onEKS, 0, "Wrote")
	for selector, want := range map[string]string{
		"components.web.values.tag":         "1.10",
		".components.web.values.replicas":   "3",
		"components.web.values.tag -t json": `"1.10"`,
		"components.web.values":             "limits: null\nreplicas: 3\ntag: \"1.10\"",
		"deploymentOrder[1]":                "web",
	} {
		expect(t, "query --selector "+selector+onEKS, "exit 0\n"+want)
		expect(t, "query CATALOG -r r.yaml --selector "+selector, "exit 0\n"+want)
	}
	exits(t, "query --selector="+onEKS, 0, "\ncomponents:\n")
	exits(t, "query --selector components.web.valus"+onEKS, 3, `did you mean "values"?`)
	exits(t, "query"+onEKS, 1, "selector")
}
