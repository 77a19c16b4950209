package health

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// parse returns an object of a kind such as "apps/v1 Deployment", with the given fields.
func parse(t *testing.T, kind, fields string) (kube.ID, *unstructured.Unstructured) {
	t.Helper()
	apiVersion, kind, _ := strings.Cut(kind, " ")
	text, err := yaml.YAMLToJSON([]byte("{apiVersion: " + apiVersion + ", kind: " + kind + ", " + fields + "}"))
	if err != nil {
		t.Fatal(err)
	}
	live := &unstructured.Unstructured{}
	if err := live.UnmarshalJSON(text); err != nil {
		t.Fatal(err)
	}
	return kube.ID{Group: kube.Group(apiVersion), Kind: kind, Name: "a"}, live
}

func podWith(t *testing.T, status string) *corev1.Pod {
	t.Helper()
	const spec = `spec: {initContainers: [{name: init, image: I}], containers: [{name: main, image: M}]}`
	_, live := parse(t, "v1 Pod", "metadata: {name: p}, "+spec+", status: {"+status+"}")
	return decode[corev1.Pod](live.Object)
}

func wantVerdict(t *testing.T, name string, got verdict, state State, mention string) {
	t.Helper()
	if got.state != state || !strings.Contains(got.message, mention) {
		t.Errorf("%s: got %s %q, want %s with %q", name, got.state, got.message, state, mention)
	}
}

func TestWhatAnObjectSaysOfItself(t *testing.T) {
	const (
		job, pod, deployment = "batch/v1 Job", "v1 Pod", "apps/v1 Deployment"
		hook                 = `metadata: {annotations: {helm.sh/hook: pre-install}}, `
		ready                = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
		deadline             = `status: {observedGeneration: 2, conditions: [{type: Progressing, status: "False",
			reason: ProgressDeadlineExceeded, lastUpdateTime: "2026-01-02T00:00:00Z"}]}`
		failing  = `status: {conditions: [{type: FailureTarget, status: "True", reason: R}]}`
		onDelete = `spec: {replicas: 2, updateStrategy: {type: OnDelete}}, `
	)
	for name, test := range map[string]struct {
		kind, fields string
		state        State
		mention      string
	}{
		"a running Job":    {job, `status: {startTime: "2026-01-02T00:00:00Z"}`, Progressing, "not finished"},
		"a complete Job":   {job, `status: {conditions: [{type: Complete, status: "True"}]}`, Healthy, ""},
		"a failing Job":    {job, failing, Failed, "(R)"},
		"a suspended Job":  {job, `spec: {suspend: true}`, Settled, "suspended"},
		"a suspended hook": {job, hook + `spec: {suspend: true}`, Progressing, "suspended"},
		"a ready Pod":      {pod, ready, Healthy, ""},
		"a ready hook Pod": {pod, hook + ready, Progressing, "not finished"},
		"a failed Pod":     {pod, `status: {phase: Failed, message: evicted}`, Failed, "it failed: evicted"},
		"paused":           {deployment, `spec: {paused: true}`, Settled, "paused"},
		"a deadline":       {deployment, `metadata: {generation: 2}, ` + deadline, Failed, "deadline"},
		"an old deadline":  {deployment, `metadata: {generation: 3}, ` + deadline, Progressing, "not seen"},
		"a deadline before the change": {
			deployment, `metadata: {generation: 2, managedFields: [{time: "2026-01-03T00:00:00Z"}]}, ` + deadline,
			Progressing, "no progress",
		},
		"OnDelete, starting": {
			"apps/v1 StatefulSet", onDelete + `status: {replicas: 2, updatedReplicas: 2}`, Progressing, "0/2",
		},
		"OnDelete, old": {
			"apps/v1 StatefulSet", onDelete + `status: {replicas: 2, readyReplicas: 2}`, Settled, "stay old",
		},
		"a partition": {
			"apps/v1 StatefulSet", `spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},
				status: {replicas: 3, readyReplicas: 3, updatedReplicas: 1}`, Settled, "partition",
		},
		"a lost claim": {"v1 PersistentVolumeClaim", `status: {phase: Lost}`, Failed, "lost"},
		"no status":    {"x.io/v1 Widget", `spec: {}`, Healthy, ""},
		"stalled": {
			"x.io/v1 Widget", `status: {conditions: [{type: Stalled, status: "True", message: M}]}`, Failed, "M",
		},
		"stalled before the change": {
			"x.io/v1 Widget", `metadata: {managedFields: [{time: "2026-01-03T00:00:00Z"}]},
				status: {conditions: [{type: Stalled, status: "True", lastTransitionTime: "2026-01-02T00:00:00Z"}]}`,
			Progressing, "before its last change",
		},
		"being deleted": {"v1 Secret", `metadata: {deletionTimestamp: "2026-01-02T00:00:00Z"}`, Progressing, "deleted"},
	} {
		wantVerdict(t, name, judgeObject(parse(t, test.kind, test.fields)), test.state, test.mention)
	}
}

func waiting(list, name, reason string) string {
	return list + ": [{name: " + name + ", state: {waiting: {reason: " + reason + "}}}]"
}

func TestOnlyAnUnusableImageFailsAPod(t *testing.T) {
	const main, init = "containerStatuses", "initContainerStatuses"
	const restarted = main + `: [{name: main, restartCount: 2, lastState: {terminated: {exitCode: 137}}, state: `
	for status, want := range map[string]verdict{
		waiting(main, "main", "InvalidImageName"): {
			Failed, `container main has the invalid image name "M"`,
		},
		waiting(init, "init", "ErrImageNeverPull"): {
			Failed, `container init may not pull "I"`,
		},
		waiting(main, "main", "ErrImagePull"): {
			Progressing, "(ImagePullBackOff), which may recover",
		},
		waiting(main, "main", "CreateContainerConfigError"): {
			Progressing, "CreateContainerConfigError",
		},
		restarted + `{waiting: {reason: CrashLoopBackOff}}}]`: {
			Progressing, "exited with 137 and keeps restarting",
		},
		restarted + `{running: {}}}]`: {
			Progressing, "exited with 137 and keeps restarting",
		},
		main + `: [{name: main, state: {running: {}}}]`: {
			Progressing, "is running, and not ready",
		},
		`conditions: [{type: PodScheduled, status: "False", message: no GPU}]`: {
			Progressing, "scheduled yet: no GPU",
		},
	} {
		pods := []*corev1.Pod{podWith(t, "phase: Pending"), podWith(t, status), podWith(t, "phase: Succeeded")}
		id, live := parse(t, "apps/v1 Deployment", "spec: {}")
		current := finding{id: id, live: live, verdict: progressing("waiting")}
		old := current
		current.addPods(pods, nil)
		wantVerdict(t, status, current.verdict, want.state, want.message)
		old.addPods(nil, pods)
		wantVerdict(t, "old, "+status, old.verdict, Progressing, want.message)
	}
}

func TestWhichRefusalsAreFinal(t *testing.T) {
	const forbidden = `Error creating: pods "a-x2k9p" is forbidden: `
	for message, want := range map[string]bool{
		forbidden + `violates PodSecurity "baseline:latest": host namespaces`:                   true,
		`admission webhook "a.example.com" denied the request: no`:                              true,
		forbidden + `ValidatingAdmissionPolicy 'a' with binding 'b' denied request: no`:         true,
		`Pod "a" is invalid: spec.containers[0].volumeMounts[0].name: Not found`:                true,
		forbidden + `failed quota: q: must specify limits.cpu`:                                  true,
		forbidden + `ValidatingAdmissionPolicy 'a' denied request: failed to configure binding`: false,
		`Internal error occurred: failed calling webhook "a.example.com": connection refused`:   false,
		forbidden + `error looking up service account web/a: serviceaccount "a" not found`:      false,
		forbidden + `exceeded quota: q, requested: pods=1`:                                      false,
		`pods is forbidden: User "u" cannot create resource "pods"`:                             false,
	} {
		if isFinalRefusal(message) != want {
			t.Errorf("%s: want %t", message, want)
		}
		if reason := refusalReason(message); reason == "" || strings.Contains(reason, "x2k9p") {
			t.Errorf("%s: its reason is %q", message, reason)
		}
	}
}

func TestWhenAGateIsOpen(t *testing.T) {
	ready := plan.Gate{Condition: "Ready"}
	state := plan.Gate{JSONPath: "{.status.state}", Value: "ready"}
	conditions := func(fields string) string { return "conditions: [{type: Ready, " + fields + "}]" }
	for name, test := range map[string]struct {
		gate    plan.Gate
		status  string
		state   State
		mention string
	}{
		"true":            {ready, conditions(`status: "True", observedGeneration: 2`), Healthy, ""},
		"false":           {ready, conditions(`status: "False", message: M`), Progressing, "is False: M"},
		"absent":          {ready, "conditions: [7]", Progressing, "no condition Ready"},
		"stale condition": {ready, conditions(`status: "True", observedGeneration: 1`), Progressing, "before"},
		"stale status":    {ready, "observedGeneration: 1, " + conditions(`status: "True"`), Progressing, "before"},
		"the value":       {state, "state: ready", Healthy, ""},
		"stale value":     {state, "observedGeneration: 1, state: ready", Progressing, "not seen"},
		"another value":   {state, "state: notReady", Progressing, `is "notReady", and must be "ready"`},
		"no value":        {state, "", Progressing, "not set"},
		"a number":        {plan.Gate{JSONPath: "{.status.n}", Value: "3000000"}, `"n": 3000000`, Healthy, ""},
		"an empty list":   {plan.Gate{JSONPath: "{.status.a[0]}", Value: "b"}, "a: []", Progressing, "not yet"},
		"no path":         {plan.Gate{JSONPath: "{.a[}", Value: "b"}, "", Failed, "no JSONPath"},
		"a Secret": {
			plan.Gate{Kind: "Secret", JSONPath: "{.status.a}", Value: "b"}, "a: c", Progressing, "the wanted value",
		},
	} {
		_, live := parse(t, "x.io/v1 Widget", "metadata: {generation: 2}, status: {"+test.status+"}")
		wantVerdict(t, name, judgeGate(test.gate, live), test.state, test.mention)
	}
}

func TestStampsInWholeSeconds(t *testing.T) {
	second := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	began := second.Add(time.Second / 2)
	for name, got := range map[string]bool{
		"a later second is of this run":        isSince(second.Add(time.Second), began, 0),
		"an earlier one never is":              !isSince(second.Add(-time.Second), began, time.Hour),
		"the same second is not, at first":     !isSince(second, began, time.Second),
		"and is once the installer had time":   isSince(second, began, time.Minute),
		"clocks that agree have no offset":     offsetOf(second, began, began) == 0,
		"a server that is ahead has an offset": offsetOf(second.Add(time.Minute), began, began) == time.Minute,
	} {
		if !got {
			t.Error("not so: " + name)
		}
	}
}
