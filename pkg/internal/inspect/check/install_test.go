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
	const (
		job     = "{apiVersion: batch/v1, kind: Job, metadata: {%s}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}"
		service = "{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}}\n---\n"
	)
	for name, c := range map[string]struct{ file, text, want string }{
		"unknown event":  {text: fmt.Sprintf(job, "name: Bad_, annotations: {helm.sh/hook: 'pre-install,presync'}"), want: "warning invalid-object: Helm leaves it out"},
		"generated name": {text: fmt.Sprintf(job, "generateName: a-, annotations: {helm.sh/hook: pre-install}"), want: "error invalid-object: it has none"},
		"hook that nothing waits for": {text: `{apiVersion: v1, kind: ServiceAccount, metadata: {name: s}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}, spec: {schedule: "@daily",
  jobTemplate: {spec: {template: {spec: {serviceAccountName: s, restartPolicy: Never, containers: [{name: c, image: i}]}}}}}}`},
		"namespace of a kind without one": {text: "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, namespace: '*'}}"},
		"node port twice":                 {text: fmt.Sprintf(service+service, "a", 30080, "b", 30080), want: "error invalid-object: taken by Service app/a"},
		"free node ports":                 {text: fmt.Sprintf(service+service, "a", 0, "b", 0)},
		"empty map":                       {text: "{{ toYaml dict }}", want: "error template: holds no object"},
		"comment":                         {text: "# nothing"},
		"comment in crds":                 {file: "crds/b.yaml", text: "# nothing", want: "error template: crds/b.yaml holds no object"},
		"lookup that must find":           {text: `{{ (lookup "v1" "Namespace" "" "default").metadata.uid }}`, want: "error template: lookup found no Namespace"},
	} {
		r := advisedRelease("app", "", "  a: b", "")
		r.Chart.Files[cmp.Or(c.file, "templates/b.yaml")] = []byte(c.text)
		cluster := render.NewCluster(&plan.Plan{}, "1.34", &diag.List{})
		found := Install("default", render.Plan(&plan.Plan{Releases: []*plan.Release{r}}, cluster), Target{Cluster: cluster, PodSecurity: "baseline"})
		if c.want == "" && len(found) == 0 {
			continue
		}
		kind, words, _ := strings.Cut(c.want, ": ")
		if len(found) != 1 || fmt.Sprint(found[0].Severity, " ", found[0].Code) != kind || !strings.Contains(found[0].Message, words) {
			t.Errorf("%s: want %q, got %v", name, c.want, found)
		}
	}
}
