package check_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/check"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// site is one side of an upgrade: the files of the charts a and b, by paths such as a/templates/x.yaml, and the
// user's values for them as a.yaml and b.yaml. The key a.ref adds fields to a's entry in the recipe, and
// b.needs replaces b's dependency on a.
type site map[string]string

const (
	ofA = "a/templates/x.yaml"
	ofB = "b/templates/x.yaml"

	plainMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain-{{ .Chart.Name }}}}"
	shared   = "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}"
	claim    = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {%s}},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	podTemplate = `selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}`
	database = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s}, spec: {` + podTemplate + `,
  persistentVolumeClaimRetentionPolicy: {whenDeleted: %s}, volumeClaimTemplates: [{metadata: {name: v},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`
	scaled = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: %d, ` + podTemplate + `,
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: v},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}]}}`
	widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.a.test},
  spec: {group: a.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [
    {name: v1, served: %t, storage: false, schema: {openAPIV3Schema: {type: object}}},
    {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: %s,
      properties: {size: {type: integer, maximum: %d}}}}}]}}`
	widget      = "{apiVersion: a.test/%s, kind: Widget, metadata: {name: w}%s}"
	nodeService = `{apiVersion: v1, kind: Service, metadata: {name: %s},
  spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}}`
	password  = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pass: {{ %s }}}}"
	migration = `{apiVersion: batch/v1, kind: Job, metadata: {name: m, annotations: {helm.sh/hook: pre-upgrade}},
  spec: {template: {spec: {serviceAccountName: s, restartPolicy: Never, containers: [{name: c, image: i}]}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: s}}`
)

func inA(format string, args ...any) site {
	return site{ofA: fmt.Sprintf(format, args...)}
}

func inB(format string, args ...any) site {
	return site{ofB: fmt.Sprintf(format, args...)}
}

func (s site) and(name, format string, args ...any) site {
	s[name] = fmt.Sprintf(format, args...)
	return s
}

// upgradeCase wants, for each deployer, the errors and warnings of its upgrade as "LEVEL CODE, ...".
type upgradeCase struct {
	before, after site
	want          map[string]string
}

func TestUpgradeFollowsTheDeployer(t *testing.T) {
	const loss, owner = "warning data-loss", "error changed-owner"
	const leftBehind = "warning data-left-behind"
	keep := "helm.sh/resource-policy: keep"
	runUpgradeCases(t, map[string]upgradeCase{
		"claim leaves": {inA(claim, ""), inA(""), map[string]string{
			"helm": "", "helmfile": "", "manifests": "", "flux": "", "argocd": loss, "omni": loss,
		}},
		"namespace leaves": {
			inA("{apiVersion: v1, kind: Namespace, metadata: {name: more}}"), inA(""),
			map[string]string{"helm": "", "manifests": "", "flux": "", "omni": loss},
		},
		"kept claim leaves": {inA(claim, keep), inA(""), map[string]string{"flux": "", "argocd": loss}},
		"release with a claim leaves": {inB(claim, ""), inA(""), map[string]string{
			"helm": "", "helmfile": "", "flux": "", "argocd": loss,
		}},
		"release with a kept claim leaves": {inB(claim, keep), inA(""), map[string]string{"flux": "", "argocd": ""}},
		"object moves to an earlier release": {inB(shared), inA(shared).and(ofB, ""), map[string]string{
			"helm": owner, "helmfile": owner, "flux": "warning lost-object", "argocd": "", "manifests": "",
		}},
		"claim moves to a later release": {inA(claim, ""), inB(claim, ""), map[string]string{
			"helm": "", "helmfile": "", "flux": "", "manifests": "",
		}},
		"claim moves to a release that does not wait": {
			inA(claim, ""), inB(claim, "").and("b.needs", "[]"),
			map[string]string{"helm": "", "helmfile": owner},
		},
		"kept object moves to a later release": {
			inA(strings.Replace(shared, "shared", "shared, annotations: {%s}", 1), keep), inB(shared),
			map[string]string{"helm": owner, "flux": ""},
		},
		"CRD leaves": {inA(widgetCRD, true, "a", 5), inA(""), map[string]string{"argocd": "", "flux": ""}},
		"CRD moves to crds": {
			inA(widgetCRD, true, "a", 5), inA("").and("a/crds/w.yaml", widgetCRD, true, "a", 5),
			map[string]string{"helm": "", "argocd": "", "flux": loss},
		},
		"resource needs the new crds": {
			inA(widget, "v2", "").and("a/crds/w.yaml", widgetCRD, true, "a", 5),
			inA(widget, "v2", ", size: 7").and("a/crds/w.yaml", widgetCRD, true, "a", 9),
			map[string]string{"helm": "error stale-crd, warning stale-crd", "flux": "", "argocd": "", "manifests": ""},
		},
		"upgrade hook needs the release's account": {inA(""), inB(migration), map[string]string{
			"argocd": "error missing-reference", "helm": "",
		}},
		"StatefulSet shrinks while its claims grow": {
			inA(scaled, 3, "1Gi"), inA(scaled, 1, "2Gi"),
			map[string]string{"helm": "error immutable-field, " + loss, "manifests": "error immutable-field, " + loss},
		},
		"StatefulSet that deletes its claims is renamed": {
			inA(database, "db", "Delete"), inA(database, "pg", "Delete"),
			map[string]string{"helm": leftBehind, "manifests": leftBehind, "flux": leftBehind},
		},
	})
}

func TestUpgradeBetweenObjects(t *testing.T) {
	byHelm := func(want string) map[string]string { return map[string]string{"helm": want} }
	const keptPassword = `dig "data" "pass" "" (lookup "v1" "Secret" .Release.Namespace "s") | b64dec |
  default (randAlpha 12)`
	const usesAccount = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: d},
  spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {serviceAccountName: s, containers: [{name: c, image: i}]}}}}`
	const withDefaults = "widgets, singular: widget, listKind: WidgetList}, conversion: {strategy: None},"
	asHook := strings.Replace(shared, "shared", "shared, annotations: {helm.sh/hook: %s}", 1)
	runUpgradeCases(t, map[string]upgradeCase{
		"only a description changes in crds": {
			inA("").and("a/crds/w.yaml", widgetCRD, true, "a", 5),
			inA("").and("a/crds/w.yaml", widgetCRD, true, "b", 5),
			byHelm(""),
		},
		"crds spell out their defaults": {
			inA("").and("a/crds/w.yaml", widgetCRD, true, "a", 5),
			inA("").and("a/crds/w.yaml", strings.Replace(widgetCRD, "widgets},", withDefaults, 1), true, "a", 5),
			byHelm(""),
		},
		"version of the old manifest is no longer served": {
			inA(widgetCRD, true, "a", 5).and(ofB, widget, "v1", ""),
			inA(widgetCRD, false, "a", 5).and(ofB, widget, "v2", ""),
			map[string]string{"helm": "error removed-api", "argocd": "", "manifests": ""},
		},
		"stricter CRD lets an unchanged value pass": {
			inA(widgetCRD, true, "a", 9).and(ofB, widget, "v2", ", size: 7"),
			inA(widgetCRD, true, "a", 5).and(ofB, widget, "v2", ", size: 7"), byHelm(""),
		},
		"API has left Kubernetes": {
			inA("{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: p}}"), inA(""),
			byHelm("error removed-api"),
		},
		"renamed Service keeps its node port": {
			inA(nodeService, "a", 30001), inA(nodeService, "b", 30001), byHelm("error upgrade-fails"),
		},
		"node port goes to a later release": {
			inA(nodeService, "a", 30001), inA(nodeService, "a", 30002).and(ofB, nodeService, "b", 30001),
			byHelm(""),
		},
		"password by chance": {
			inA(password, "randAlpha 12"), inA(password, "randAlpha 12"),
			map[string]string{
				"helm": "warning regenerated-secret, warning unstable-output", "flux": "warning unstable-output",
			},
		},
		"password kept by lookup": {
			inA(password, keptPassword), inA(password, keptPassword), byHelm("warning lookup"),
		},
		"object becomes a hook of installs":  {inA(shared), inA(asHook, "pre-install"), byHelm("warning lost-object")},
		"object becomes a hook that follows": {inA(shared), inA(asHook, "post-upgrade"), byHelm("")},
		"account leaves its Pods": {
			inA(usesAccount + "\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: s}}"), inA(usesAccount),
			byHelm("warning lost-object"),
		},
		"what the old Pods needed is there": {inA(usesAccount), inA(usesAccount), byHelm("")},
		"release with data moves": {
			inA(database, "db", "Retain"), inA(database, "db", "Retain").and("a.ref", "namespace: other"),
			byHelm("warning data-left-behind, warning moved-release"),
		},
	})
}

func TestUpgradePointsAtTheChangedValue(t *testing.T) {
	const chart = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {` + podTemplate + `
  {{ if not .Values.scaling.auto }}, replicas: 3{{ end }}, minReadySeconds: {{ .Values.ready }}}}`
	before := inA(chart).and("a.yaml", "ready: 1\nscaling:\n  auto: false\n")
	after := inA(chart).and("a.yaml", "ready: 2\nscaling:\n  auto: true\n")
	data := t.TempDir()
	after.catalog().Write(t, data)
	_, output := aicr(t, "bundle", "--external-only", "--data", data, "--service", "lab", "--name", "site",
		"-o", filepath.Join(t.TempDir(), "out"), "--check", "--from", before.bundle(t, "helm", "site"))
	for _, want := range []string{"a.yaml:3:", "warning[lost-replicas]", "from 3 to 1"} {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}

// Sveltos takes no chart from a catalog, so this goes without a bundle.
func TestUpgradeBySveltos(t *testing.T) {
	text := fmt.Sprintf(claim, "helm.sh/resource-policy: keep")
	objects, err := render.Parse([]helm.File{{Name: "x.yaml", Text: text}})
	if err != nil {
		t.Fatal(err)
	}
	cluster := render.NewCluster(plan.Plan{}, render.ClusterFlags{}, nil)
	target := check.Target{Cluster: cluster, Installer: check.BySveltos}
	for code, content := range map[string]plan.Content{check.Kept: plan.Chart{}, check.DataLoss: plan.Manifests{}} {
		release := plan.Release{Name: "a", Namespace: "lab", Content: content}
		old := &render.Release{Release: release, Objects: objects}
		from := check.Installed{Installer: check.BySveltos, Releases: []*render.Release{old}}
		findings := check.Upgrade("", from, []*render.Release{{Release: release}}, target)
		isExpected := func(f *diag.Diagnostic) bool { return f.Code == code && f.Subject != "" }
		if !slices.ContainsFunc(findings, isExpected) {
			t.Errorf("a kept claim leaves a %T: want %s, got:\n%s", content, code, findings)
		}
	}
}

func TestSveltosHandsNoObjectToAnotherProfile(t *testing.T) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: ws.x.example.com},
  spec: {group: x.example.com, scope: Namespaced, names: {kind: W, plural: ws},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	objects, err := render.Parse([]helm.File{{Name: "x.yaml", Text: crd}})
	if err != nil {
		t.Fatal(err)
	}
	release := func(name, namespace string, objects ...render.Object) *render.Release {
		planned := plan.Release{Name: name, Namespace: namespace, Content: plan.Manifests{}}
		return &render.Release{Release: planned, Objects: objects}
	}
	cluster := render.NewCluster(plan.Plan{}, render.ClusterFlags{}, nil)
	target := check.Target{Cluster: cluster, Installer: check.BySveltos, Prunes: true}
	from := check.Installed{Installer: check.BySveltos, Releases: []*render.Release{release("b", "lab", objects...)}}
	for isLost, releases := range map[bool][]*render.Release{
		true:  {release("a", "lab", objects...), release("b", "lab")},
		false: {release("b", "elsewhere", objects...)},
	} {
		findings := check.Upgrade("", from, releases, target)
		if slices.ContainsFunc(findings, func(f *diag.Diagnostic) bool { return f.Code == check.DataLoss }) != isLost {
			t.Errorf("want a loss to be %t, got:\n%s", isLost, findings)
		}
	}
}

func TestUpgradeShowsNoSecretValue(t *testing.T) {
	const chart = `{apiVersion: v1, kind: Secret, metadata: {name: s},
  immutable: true, stringData: {k: {{ .Values.k }}}}`
	before := inA(chart).and("a.yaml", "k: first-hunter")
	after := inA(chart).and("a.yaml", "k: second-hunter")
	status, output := aicr(t, "check", after.bundle(t, "helm", "site"), "--from", before.bundle(t, "helm", "site"))
	if status != 2 || !strings.Contains(output, "error[immutable-field]") || strings.Contains(output, "hunter") {
		t.Errorf("want an error without the values, got exit %d:\n%s", status, output)
	}
}

func TestUpgradeToAnotherOwner(t *testing.T) {
	old := inA(shared).bundle(t, "helm", "site")
	for _, c := range []struct{ deployer, name, want string }{
		{"helm", "other", "error changed-owner"},
		{"manifests", "site", "error changed-owner"},
		{"flux", "site", "warning changed-owner"},
		{"helmfile", "site", ""},
	} {
		if got, report := checkUpgrade(t, old, inA(shared).bundle(t, c.deployer, c.name)); got != c.want {
			t.Errorf("to %s named %s: want %q, got %q:\n%s", c.deployer, c.name, c.want, got, report)
		}
	}
}

func TestUpgradeOfAReleaseThatDoesNotRender(t *testing.T) {
	old := inA(`{{ fail "no" }}`).bundle(t, "helm", "site")
	if got, report := checkUpgrade(t, old, inA(shared).bundle(t, "helm", "site")); got != "warning unchecked" {
		t.Errorf("want it unchecked, got %q:\n%s", got, report)
	}
}

func runUpgradeCases(t *testing.T, cases map[string]upgradeCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for deployer, want := range c.want {
				old := c.before.bundle(t, deployer, "site")
				got, report := checkUpgrade(t, old, c.after.bundle(t, deployer, "site"))
				if got != want {
					t.Errorf("%s: want %q, got %q:\n%s", deployer, want, got, report)
				}
			}
		})
	}
}

func checkUpgrade(t *testing.T, before, after string) (summary, report string) {
	t.Helper()
	_, report = aicr(t, "check", after, "--from", before, "--format", "json", "--kube-version", "1.34")
	var parsed struct {
		Findings []struct{ Level, Code string }
	}
	if err := json.NewDecoder(strings.NewReader(report)).Decode(&parsed); err != nil {
		t.Fatalf("%v:\n%s", err, report)
	}
	var found []string
	for _, f := range parsed.Findings {
		if f.Level == "error" || f.Level == "warning" {
			found = append(found, f.Level+" "+f.Code)
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", "), report
}

func (s site) bundle(t *testing.T, deployer, name string) string {
	t.Helper()
	data := t.TempDir()
	out := filepath.Join(t.TempDir(), "out")
	s.catalog().Write(t, data)
	args := []string{"bundle", "--external-only", "--data", data, "--service", "lab", "-o", out, "--name", name}
	args = append(args, "--deployer", deployer)
	switch deployer {
	case "argocd":
		args = append(args, "--repo", "https://git.example.com/site", "--set", "deployer:cascadeDelete=true")
	case "flux":
		args = append(args, "--repo", "https://git.example.com/site")
	case "omni":
		args = append(args, "--kube-version", "v1.34.0", "--talos-version", "v1.13.0")
	}
	if status, output := aicr(t, args...); status != 0 {
		t.Fatalf("bundle exited %d:\n%s", status, output)
	}
	return out
}

func (s site) catalog() testcluster.Files {
	files := testcluster.Files{}
	for name, text := range s {
		if !strings.HasSuffix(name, ".ref") {
			files[name] = text
		}
	}
	var components, refs []string
	for _, name := range []string{"a", "b"} {
		if _, has := s[name+"/templates/x.yaml"]; !has && name == "b" {
			continue
		}
		files[name+"/Chart.yaml"] = cmp.Or(s[name+"/Chart.yaml"], "{apiVersion: v2, version: 1.0.0, name: "+name+"}")
		files[name+"/templates/plain.yaml"] = plainMap
		files[name+".yaml"] = cmp.Or(s[name+".yaml"], "{}")
		components = append(components, fmt.Sprintf("{name: %s, helm: {defaultNamespace: lab}}", name))
		const ref = "{name: %s, source: 'file://%[1]s', valuesFile: %[1]s.yaml, dependencyRefs: %s, %s}"
		needs := cmp.Or(s[name+".needs"], map[string]string{"a": "[]", "b": "[a]"}[name])
		refs = append(refs, fmt.Sprintf(ref, name, needs, s[name+".ref"]))
	}
	const header = "apiVersion: aicr.run/v1alpha2\n"
	const overlay = header + "kind: RecipeMetadata\nmetadata: {name: %s}\nspec: {%scomponentRefs: [%s]}"
	files["registry.yaml"] = header + "kind: ComponentRegistry\ncomponents: [" + strings.Join(components, ", ") + "]"
	files["overlays/base.yaml"] = fmt.Sprintf(overlay, "base", "", "")
	files["overlays/lab.yaml"] = fmt.Sprintf(overlay, "lab", "criteria: {service: lab}, ", strings.Join(refs, ", "))
	return files
}
