package check

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// These are too rare to be worth a pair, which costs four installs.
func TestUnusualReleases(t *testing.T) {
	const job = `
apiVersion: batch/v1
kind: Job
metadata: {%s}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}`
	const service = `
apiVersion: v1
kind: Service
metadata: {name: %s}
spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}
---
`
	const claimHook = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: a, annotations: {helm.sh/hook: %s, %s}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
	const cronJobHook = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: s}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: a, annotations: {helm.sh/hook: pre-install}}
spec:
  schedule: "@daily"
  jobTemplate:
    spec: {template: {spec: {serviceAccountName: s, restartPolicy: Never, containers: [{name: c, image: i}]}}}`

	// want is "SEVERITY CODE: WORDS" for the one finding, if there is any.
	for name, c := range map[string]struct{ file, text, want string }{
		"unknown event": {
			text: fmt.Sprintf(job, "name: Bad_, annotations: {helm.sh/hook: 'pre-install,presync'}"),
			want: "warning invalid-object: Helm leaves it out",
		},
		"generated name": {
			text: fmt.Sprintf(job, "generateName: a-, annotations: {helm.sh/hook: pre-install}"),
			want: "error invalid-object: it has none",
		},
		"claim that upgrades replace": {
			text: fmt.Sprintf(claimHook, "pre-upgrade", "helm.sh/resource-policy: keep"),
			want: "warning hook-volume: every upgrade deletes it",
		},
		"claim of the first install": {text: fmt.Sprintf(claimHook, "pre-install", "a: b")},
		"scratch claim": {
			text: fmt.Sprintf(claimHook, "pre-upgrade", "helm.sh/hook-delete-policy: hook-succeeded"),
		},
		"hook that nothing waits for": {text: cronJobHook},
		"namespace of a kind without one": {
			text: "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, namespace: '*'}}",
		},
		"object of every namespace": {
			text: "{apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt, namespace: default}}",
			want: "error duplicate-object: Kubernetes makes this",
		},
		"node port twice": {
			text: fmt.Sprintf(service+service, "a", 30080, "b", 30080),
			want: "error invalid-object: taken by Service app/a",
		},
		"free node ports": {text: fmt.Sprintf(service+service, "a", 0, "b", 0)},
		"empty map":       {text: "{{ toYaml dict }}", want: "error template: holds no object"},
		"comment":         {text: "# nothing"},
		"comment in crds": {
			file: "crds/b.yaml",
			text: "# nothing",
			want: "error template: crds/b.yaml holds no object",
		},
		"lookup that must find": {
			text: `{{ (lookup "v1" "Namespace" "" "default").metadata.uid }}`,
			want: "error template: lookup found no Namespace",
		},
	} {
		r := advisedRelease("app", "", "  a: b", "")
		r.files[cmp.Or(c.file, "templates/b.yaml")] = []byte(c.text)
		cluster := render.NewCluster(plan.Plan{}, render.ClusterFlags{KubeVersion: "1.34"}, &diag.List{})
		rendered := renderAdvised(cluster, r)
		found := Install("default", rendered, Target{Cluster: cluster, PodSecurity: "baseline"})
		if c.want == "" && len(found) == 0 {
			continue
		}
		if len(found) != 1 || !matchesFinding(found[0], c.want) {
			t.Errorf("%s: want %q, got %v", name, c.want, found)
		}
	}
}

func matchesFinding(f *diag.Diagnostic, want string) bool {
	severityAndCode, words, _ := strings.Cut(want, ": ")
	return f.Severity.String()+" "+f.Code == severityAndCode && strings.Contains(f.Message, words)
}
