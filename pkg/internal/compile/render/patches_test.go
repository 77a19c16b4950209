package render_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

const workload = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec:
  template:
    spec:
      containers:
        - {name: a, image: a, env: [{name: PORT, value: "007"}]}
        - {name: b, image: b, envFrom: [{configMapRef: {name: one}}]}
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {k: "true"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: two, namespace: apps}}
`

func renderPatched(template string, cache *memo.Cache, patches ...plan.Patch) *render.Release {
	p := plan.Plan{Releases: []plan.Release{{Name: "app", Namespace: "apps", Content: plan.Chart{Patches: patches}}}}
	cluster := render.NewCluster(p, render.ClusterFlags{}, &diag.List{})
	return render.Renderer{Cluster: cluster, Charts: plan.Charts{"app": chartOf(template)}, Cache: cache}.Plan(p)[0]
}

func onKind(kind, text string) plan.Patch {
	return plan.Patch{Target: &plan.PatchTarget{Kind: kind}, Text: text}
}

func TestPatchesGiveWhatKubectlGives(t *testing.T) {
	kubectl := need.Tool(t, "kubectl")
	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
	cache := memo.New(1 << 20) // one for all, which must tell their patches apart
	for name, patches := range map[string][]plan.Patch{
		"merge by name": {{Text: deployment + "spec: {template: {spec: {containers: [{name: b, image: c}]}}}"}},
		"delete": {
			{Text: "{apiVersion: v1, kind: ConfigMap, metadata: {name: two, namespace: apps}, $patch: delete}"},
		},
		"delete a kind": {onKind("ConfigMap", "{kind: Any, metadata: {name: any}, $patch: delete}")},
		"annotate":      {onKind("", "[{\"op\": \"add\", \"path\": \"/metadata/annotations/a\", \"value\": \"1\"}]")},
		"one after another": {
			onKind("Deployment", "- {op: replace, path: /metadata/labels/tier, value: back}"),
			{Target: &plan.PatchTarget{LabelSelector: "tier=back"}, Text: deployment + "spec: {replicas: 2}"},
		},
		"rename": {
			{Target: &plan.PatchTarget{Name: "one"}, Text: "- {op: replace, path: /metadata/name, value: uno}"},
		},
	} {
		dir := t.TempDir()
		kustomization := yml.Marshal(map[string]any{"resources": []string{"a.yaml"}, "patches": patches})
		for file, text := range map[string][]byte{"a.yaml": []byte(workload), "kustomization.yaml": kustomization} {
			if err := os.WriteFile(filepath.Join(dir, file), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		out, err := exec.CommandContext(t.Context(), kubectl, "kustomize", dir).CombinedOutput()
		r := renderPatched(workload, cache, patches...)
		if err != nil || r.Err != nil {
			t.Fatalf("%s: %v, %s, %v", name, err, out, r.Err)
		}
		var d diag.List
		want := kube.Objects(yml.Parse(&diag.Source{Text: string(out)}, &d), &d)
		got := render.Bare(r.Objects)
		if diff := cmp.Diff(byName(want), byName(got)); diff != "" || len(r.UnmatchedPatches()) > 0 {
			t.Errorf("%s (-kubectl +got):\n%s%s", name, diff, r.UnmatchedPatches())
		}
	}
}

func byName(objects []kube.Object) map[string]string {
	texts := map[string]string{}
	for _, o := range objects {
		texts[o.Name()] = string(yml.Encode(o.Node))
	}
	return texts
}

func TestAPatchReachesObjectsThatKustomizeWouldRefuse(t *testing.T) {
	const hook = "{apiVersion: v1, kind: ConfigMap, " +
		"metadata: {NAME: a, annotations: {helm.sh/hook: pre-install}}}\n---\n"
	template := strings.ReplaceAll(hook, "NAME", "name") + strings.ReplaceAll(hook, "NAME", "generateName") +
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	r := renderPatched(template, nil, onKind("ConfigMap", "- {op: add, path: /data, value: {k: patched}}"))
	if got := kube.Encode(render.Bare(r.Objects)); bytes.Count(got, []byte("k: patched")) != 3 {
		t.Errorf("got %v\n%s", r.Err, got)
	}
}

func TestWhyAPatchMatchesNothing(t *testing.T) {
	object := func(apiVersion, kind, metadata string) plan.Patch {
		return plan.Patch{Text: "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: " + metadata + "}"}
	}
	for want, patch := range map[string]plan.Patch{
		`no such kind; did you mean "Deployment"?`: onKind("Deploymnet", "- {op: remove, path: /spec}"),
		`has the name; did you mean "web"?`:        object("apps/v1", "Deployment", "{name: wbe}"),
		"leave `namespace` out":                    object("apps/v1", "Deployment", "{name: web, namespace: apps}"),
		"with `namespace: apps`":                   object("v1", "ConfigMap", "{name: two}"),
		"is apps/v1":                               object("apps/v2", "Deployment", "{name: web}"),
		"version and selectors": {
			Target: &plan.PatchTarget{Name: "w.*", LabelSelector: "tier=back"}, Text: "- {op: remove, path: /spec}",
		},
	} {
		d := renderPatched(workload, nil, patch).UnmatchedPatches()
		if len(d) != 1 || !strings.Contains(d[0].Hint, want) {
			t.Errorf("got %swant the hint %q", d, want)
		}
	}
}

func TestAPatchThatCannotBeApplied(t *testing.T) {
	for _, text := range []string{
		"- {op: replace, path: /spec/absent/key, value: 1}",
		"- {op: remove, path: /kind}",
		"- {op: jump}",
		"spec: {replicas: 1}",
		"{kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: text}}}}",
	} {
		patch := onKind("Deployment", text)
		patch.Pos = diag.At("patch.yaml")
		if e := renderPatched(workload, nil, patch).Report(&diag.List{}); e == nil || e.Pos != patch.Pos {
			t.Errorf("%s: got %v", text, e)
		}
	}
}
