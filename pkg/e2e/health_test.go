package e2e

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/health"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// healthSite calls package health directly, against real controllers and admission.
type healthSite struct {
	site
	conn    *conn.Conn
	checker *health.Checker
}

func newHealthSite(t *testing.T) healthSite {
	t.Helper()
	s := healthSite{site: syncSite(t)}
	var err error
	s.conn, err = conn.Open(conn.Target{Kubeconfig: s.cluster.Kubeconfig})
	if err != nil {
		t.Fatal(err)
	}
	s.checker = health.New(s.conn)
	s.apply("{apiVersion: v1, kind: Namespace, metadata: {name: NS}}")
	s.wantReady(kube.ID{Kind: "ServiceAccount", Namespace: s.namespace, Name: "default"})
	return s
}

// manifest puts an object into the site's namespace, for which NS stands too.
func (s healthSite) manifest(text string) *unstructured.Unstructured {
	s.t.Helper()
	o := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "NS", s.namespace)), o); err != nil {
		s.t.Fatal(err)
	}
	o.SetNamespace(s.namespace)
	return o
}

func (s healthSite) apply(text string) kube.ID {
	s.t.Helper()
	o := s.manifest(text)
	err := s.conn.Client.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("test"))
	if err != nil {
		s.t.Fatal(err)
	}
	return kube.Object{Node: yml.From(o.Object)}.ID()
}

// setPods patches the status of an app's Pods once it has one, as a kubelet would.
func (s healthSite) setPods(app, status string) {
	s.t.Helper()
	var pods corev1.PodList
	ofApp := client.MatchingLabels{"app": app}
	testcluster.Eventually(s.t, "a Pod of "+app, func() bool {
		err := s.conn.Client.List(s.t.Context(), &pods, client.InNamespace(s.namespace), ofApp)
		return err == nil && len(pods.Items) > 0
	})
	patch, err := yaml.YAMLToJSON([]byte("status: " + status))
	for i := 0; err == nil && i < len(pods.Items); i++ {
		err = s.conn.Client.Status().Patch(s.t.Context(), &pods.Items[i], client.RawPatch(types.MergePatchType, patch))
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

// within returns a context that only a wait which has gone wrong outlasts.
func (s healthSite) within() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	s.t.Cleanup(cancel)
	return ctx
}

func (s healthSite) wantReady(ids ...kube.ID) {
	s.t.Helper()
	if err := s.checker.Await(s.within(), ids, nil); err != nil {
		s.t.Fatal(err)
	}
}

// wantTrouble checks an error as it is printed.
func (s healthSite) wantTrouble(err error, timedOut bool, mentions ...string) {
	s.t.Helper()
	var d diag.List
	health.Fail(&d, diag.Pos{}, "failed", err)
	if err == nil || errors.Is(err, context.DeadlineExceeded) != timedOut {
		s.t.Fatalf("want %q, and a timeout: %t; got %s", mentions, timedOut, d.Format(false))
	}
	for _, text := range mentions {
		if !strings.Contains(d.Format(false), text) {
			s.t.Errorf("%q is not in %s", text, d.Format(false))
		}
	}
}

// untilSaid returns a context and a progress function that ends it on hearing a text. The test must hear it.
func (s healthSite) untilSaid(text string) (context.Context, func(string)) {
	ctx, cancel := context.WithCancel(s.within())
	var said []string
	s.t.Cleanup(func() {
		if !strings.Contains(strings.Join(said, "\n"), text) {
			s.t.Errorf("progress lacks %q: %q", text, said)
		}
	})
	return ctx, func(message string) {
		said = append(said, message)
		if strings.Contains(message, text) {
			cancel()
		}
	}
}

// healthWorkload is named after its kind, in lower case.
type healthWorkload struct{ kind, image, spec, annotations, pod string }

func (w healthWorkload) app() string { return strings.ToLower(w.kind) }

func (w healthWorkload) String() string {
	const template = `{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s template: {
  metadata: {labels: {app: %[3]s}, annotations: {%[5]s}}, spec: {%s containers: [{name: main, image: %q}]}}}}`
	if w.kind == "Job" {
		pod := w.pod + " restartPolicy: Never,"
		return fmt.Sprintf(template, "batch/v1", w.kind, w.app(), w.spec, w.annotations, pod, w.image)
	}
	spec := w.spec + " selector: {matchLabels: {app: " + w.app() + "}},"
	return fmt.Sprintf(template, "apps/v1", w.kind, w.app(), spec, w.annotations, w.pod, w.image)
}

const invalidImage = "{containerStatuses: [{name: main, state: {waiting: {reason: InvalidImageName}}}]}"

func TestHealthFailsAtOnceOnRefusedPodsUntilTheRuleIsLifted(t *testing.T) {
	s := newHealthSite(t)
	var ids []kube.ID
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Job"} {
		id := s.apply(healthWorkload{kind: kind, image: "a:1", pod: "hostPID: true,"}.String())
		err := s.checker.Await(s.within(), []kube.ID{id}, nil)
		s.wantTrouble(err, false, id.String()+": its Pods are refused: violates PodSecurity", "FailedCreate")
		ids = append(ids, id)
	}
	s.apply("{apiVersion: v1, kind: Namespace, metadata: {name: NS, " +
		"labels: {pod-security.kubernetes.io/enforce: privileged}}}")
	testcluster.Eventually(t, "admission to see the label", func() bool {
		pod := s.manifest("{apiVersion: v1, kind: Pod, metadata: {name: a}, " +
			"spec: {hostPID: true, containers: [{name: a, image: a}]}}")
		return s.conn.Client.Create(t.Context(), pod, client.DryRunAll) == nil
	})
	s.wantReady(ids...)
}

func TestHealthFailsAtOnceOnAnInvalidImageOfTheCurrentRevision(t *testing.T) {
	s := newHealthSite(t)
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Job"} {
		broken := healthWorkload{kind: kind, image: "A:1", annotations: syncHeld}
		id := s.apply(broken.String())
		s.setPods(broken.app(), invalidImage)
		s.wantTrouble(s.checker.Await(s.within(), []kube.ID{id}, nil), false, id.String(), `invalid image name "A:1"`)
	}
	s.wantReady(
		s.apply(healthWorkload{kind: "Deployment", image: "a:1"}.String()),
		s.apply(healthWorkload{kind: "DaemonSet", image: "a:1"}.String()),
	)
}

func TestHealthWatchBlamesOnlyWhatThisRunBrings(t *testing.T) {
	s := newHealthSite(t)
	broken := healthWorkload{kind: "Deployment", image: "A:1", annotations: syncHeld}
	s.apply(broken.String())
	s.setPods(broken.app(), invalidImage)
	manifestOf := func(w healthWorkload) func() []kube.Object {
		objects := []kube.Object{{Node: yml.From(s.manifest(w.String()).Object)}}
		return func() []kube.Object { return objects }
	}
	since := time.Now().Add(time.Second)
	ctx, progress := s.untilSaid("from before this run")
	cure := manifestOf(healthWorkload{kind: "Deployment", image: "a:1"})
	if trouble := s.checker.WatchObjects(ctx, since, cure, progress); trouble != nil {
		t.Errorf("blamed: %v", trouble)
	}
	if s.checker.WatchObjects(s.within(), since, manifestOf(broken), nil) == nil {
		t.Error("the same fault again was not blamed")
	}

	looks := 0
	changing := func() []kube.Object {
		looks++
		if looks == 2 {
			s.apply(healthWorkload{kind: "Deployment", image: "a:1", pod: "hostPID: true,"}.String())
		}
		return cure()
	}
	trouble := s.checker.WatchObjects(s.within(), since, changing, nil)
	if trouble == nil || !strings.Contains(trouble.Message, "hostPID") {
		t.Errorf("after a change that is refused: %v", trouble)
	}
}

func TestHealthWaitsForWhatMayRecoverAndNotForWhatIsSettled(t *testing.T) {
	s := newHealthSite(t)
	late := s.apply(healthWorkload{kind: "Deployment", image: "a:1", pod: "serviceAccountName: late,"}.String())
	ctx, progress := s.untilSaid(`may recover: error looking up service account`)
	if err := s.checker.Await(ctx, []kube.ID{late}, progress); !errors.Is(err, context.Canceled) {
		t.Errorf("without its account: %v", err)
	}
	s.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}")
	s.apply(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS},
  provisioner: example.com/disk, volumeBindingMode: WaitForFirstConsumer}`)
	const onDelete = "updateStrategy: {type: OnDelete},"
	var settled []kube.ID
	for _, image := range []string{"a:1", "a:2"} {
		settled = []kube.ID{
			s.apply(healthWorkload{kind: "DaemonSet", image: image, spec: onDelete}.String()),
			s.apply(healthWorkload{kind: "StatefulSet", image: image, spec: onDelete}.String()),
			s.apply(healthWorkload{kind: "Job", image: "a:1", spec: "suspend: true,"}.String()),
			s.apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a},
  spec: {storageClassName: NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`),
		}
		s.wantReady(append(settled, late)...)
	}
	for _, report := range s.checker.Look(t.Context(), settled) {
		if report.State != health.Settled {
			t.Errorf("%s is %s", report, report.State)
		}
	}
}

func TestHealthOfFailedJobsAndAPassedDeadline(t *testing.T) {
	s := newHealthSite(t)
	job := s.apply(healthWorkload{kind: "Job", image: "a:1", spec: "backoffLimit: 0,", annotations: syncHeld}.String())
	s.setPods("job", "{phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 3}}}]}")
	s.wantTrouble(s.checker.Await(s.within(), []kube.ID{job}, nil), false, "BackoffLimitExceeded", "exited with 3")

	s.kubectl("delete", "job/job", "--cascade=foreground")
	const vanishing = "backoffLimit: 0, ttlSecondsAfterFinished: 0,"
	s.apply(healthWorkload{kind: "Job", image: "a:1", spec: vanishing, annotations: syncHeld}.String())
	err := s.checker.Await(s.within(), []kube.ID{job}, func(string) {
		s.setPods("job", "{phase: Failed}")
		s.kubectl("wait", "--for=delete", "job/job")
	})
	s.wantTrouble(err, false, "it failed (BackoffLimitExceeded)")

	slow := healthWorkload{kind: "Deployment", image: "a:1", spec: "progressDeadlineSeconds: 1,", annotations: syncHeld}
	s.wantTrouble(s.checker.Await(s.within(), []kube.ID{s.apply(slow.String())}, nil), false, "deadline has passed")
}

func TestHealthOfGates(t *testing.T) {
	s := newHealthSite(t)
	group := s.namespace + ".example.com"
	gate := plan.Gate{
		APIVersion: group + "/v1", Kind: "Widget", Namespace: s.namespace, Name: "a",
		JSONPath: "{.metadata.labels.state}", Value: "ready", IfNodes: "example.com/gpu",
	}
	await := func(timeout time.Duration, progress func(string)) error {
		return s.checker.AwaitGates(t.Context(), []plan.Gate{gate}, timeout, progress)
	}
	if err := await(time.Minute, nil); err != nil {
		t.Errorf("with no such nodes: %v", err)
	}
	gate.IfNodes = "kubernetes.io/os=linux"
	err := await(time.Minute, func(message string) {
		if strings.Contains(message, "the cluster has no Widget") {
			s.removalApply(removalCRD(group))
		} else if strings.Contains(message, "it does not exist") {
			s.apply("{apiVersion: " + group + "/v1, kind: Widget, metadata: {name: a, labels: {state: ready}}}")
		}
	})
	if err != nil {
		t.Errorf("with a kind that comes later: %v", err)
	}
	gate.Value = "other"
	s.wantTrouble(await(2*time.Second, nil), true, `is "ready", and must be "other"`)
}

func TestHealthWithAnAccountThatMayListNothing(t *testing.T) {
	s := newHealthSite(t)
	id := s.apply(healthWorkload{kind: "Deployment", image: "a:1", pod: "hostPID: true,"}.String())
	s.kubectl("create", "role", "reader", "--verb=get", "--resource=deployments")
	s.kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount="+s.namespace+":default")
	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	token := strings.TrimSpace(s.kubectl("create", "token", "default"))
	for name := range config.AuthInfos {
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token}
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*config, path); err != nil {
		t.Fatal(err)
	}
	limited, err := conn.Open(conn.Target{Kubeconfig: path})
	if err != nil {
		t.Fatal(err)
	}
	checker := health.New(limited)
	ctx, progress := s.untilSaid("violates PodSecurity")
	if err := checker.Await(ctx, []kube.ID{id}, progress); !errors.Is(err, context.Canceled) {
		progress(fmt.Sprint(err))
	}
	secret := kube.ID{Kind: "Secret", Namespace: s.namespace, Name: "a"}
	s.wantTrouble(checker.Await(s.within(), []kube.ID{secret}, nil), false, "it cannot be read", "forbidden")
}
