package update

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// The API server is sent the table of TestUpgrades, by each method's requests. Its verdict must be the table's,
// and the one that Play gives for the live object. Where a hint has a patch, that must let the change through.
func TestServerAgrees(t *testing.T) {
	s := startServer(t)
	var changes []Change
	var rows []upgrade
	for i, u := range upgrades() {
		for name, method := range methods() {
			if u.wantUnder(method) == notInstalled {
				continue
			}
			c := u.change(t, method, fmt.Sprintf("%s-%d", name, i))
			if kindOf(c.Old) == claim {
				s.reserveVolume(c.Old)
			}
			changes = append(changes, c)
			rows = append(rows, u)
		}
	}
	for _, c := range changes {
		s.install(c)
	}
	for i, c := range changes {
		s.compare(rows[i], c)
	}
}

func (s server) compare(u upgrade, c Change) {
	name := u.name + ", " + c.New.Name()
	want := u.wantUnder(c.Method)
	c.Live = s.settled(c.Old)
	if got := Play(c); !strings.HasPrefix(outcome(got), want) {
		s.t.Errorf("%s: on the live object, got %s, want %s\n%v", name, outcome(got), want, got.Faults)
	}
	after, err := s.upgrade(c)
	isTaken := want == ok || strings.HasPrefix(want, "lost")
	if isTaken != (err == nil) {
		s.t.Errorf("%s: want %s, but the server says %.400v", name, want, err)
	} else if isTaken && (len(c.lostItems(after)) == 0) != (want == ok) {
		s.t.Errorf("%s: want %s, but the server has %s", name, want, after.Node.Get("spec"))
	}
	if c.Method == HelmPatch || c.Method == HelmApply {
		s.followPatchHint(name, c)
	}
}

type server struct {
	t      *testing.T
	client dynamic.Interface
	shell  testcluster.Shell
}

func startServer(t *testing.T) server {
	cluster := testcluster.Start(t, testcluster.Options{})
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	s := server{t: t, client: dynamic.NewForConfigOrDie(config), shell: cluster.Shell(t, testcluster.Helm4)}
	for _, text := range []string{fixedClass, growingClass, widgetCRD} {
		s.install(Change{Method: ServerApply, Old: parse(t, text)})
	}
	s.shell.AwaitCRDs("crd/widgets.example.com")
	return s
}

func (s server) resource(o kube.Object) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(gvkOf(o))
	return s.client.Resource(plural).Namespace(o.Namespace())
}

func (s server) send(o kube.Object, manager string, kind types.PatchType, body []byte) (kube.Object, error) {
	options := metav1.PatchOptions{FieldManager: manager}
	if kind == types.ApplyPatchType {
		options.Force = new(true)
	}
	u, err := s.resource(o).Patch(s.t.Context(), o.Name(), kind, body, options)
	if err != nil {
		return kube.Object{}, err
	}
	return kube.Object{Node: yml.From(u.Object)}, nil
}

func (s server) apply(c Change, manifest kube.Object) (kube.Object, error) {
	manager := "helm"
	if c.Method == SyncApply {
		manager = "aicr/test"
	}
	return s.send(manifest, manager, types.ApplyPatchType, c.asSent(manifest.Node).SentJSON())
}

func (s server) install(c Change) {
	u, err := toUnstructured(c.Old.Node)
	s.must(err)
	if c.Method.isServerSide() {
		_, err = s.apply(c, c.Old)
	} else {
		_, err = s.resource(c.Old).Create(s.t.Context(), u, metav1.CreateOptions{})
	}
	s.must(err)
}

// reserveVolume does the part of a provisioner.
func (s server) reserveVolume(o kube.Object) {
	const text = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s}, spec: {capacity: {storage: 2Gi},
		accessModes: [ReadWriteOnce], csi: {driver: b.a.io, volumeHandle: %[1]s},
		claimRef: {namespace: default, name: %[1]s}}}`
	s.install(Change{Method: ServerApply, Old: parse(s.t, fmt.Sprintf(text, o.Name()))})
}

// settled returns the live object, once a claim is bound or a Job has started.
func (s server) settled(o kube.Object) (live kube.Object) {
	testcluster.Eventually(s.t, o.Name()+" settles", func() bool {
		u, err := s.resource(o).Get(s.t.Context(), o.Name(), metav1.GetOptions{})
		s.must(err)
		live = kube.Object{Node: yml.From(u.Object)}
		switch kindOf(o) {
		case job:
			return o.Node.Get("spec", "suspend").IsTrue() || live.Node.Get("status", "startTime") != nil
		case claim:
			return live.Node.Get("status", "phase").Str() == "Bound"
		}
		return true
	})
	return live
}

func (s server) upgrade(c Change) (kube.Object, error) {
	if c.Method.isServerSide() {
		return s.apply(c, c.New)
	}
	patch, err := c.clientPatch(c.Old.Node.SentJSON(), c.New.Node.SentJSON(), s.settled(c.Old).Node.SentJSON())
	if err != nil {
		return kube.Object{}, err
	}
	kind := types.MergePatchType
	if patchMetaOf(c.New) != nil {
		kind = types.StrategicMergePatchType
	}
	return s.send(c.New, "helm", kind, patch)
}

// followPatchHint runs the patch that is advised without the live object, and upgrades again.
func (s server) followPatchHint(name string, c Change) {
	c.Live = kube.Object{}
	for _, f := range Play(c).Faults {
		_, arguments, found := strings.Cut(f.Hint, "run: kubectl patch ")
		if !found {
			continue
		}
		s.shell.Run("bash", "-c", "kubectl patch "+arguments)
		after := s.settled(c.New)
		var err error
		if !f.Tolerated {
			after, err = s.upgrade(c)
		}
		if err != nil || len(c.lostItems(after)) > 0 {
			s.t.Errorf("%s: after %s, the server has %s and says %v", name, f.Hint, after.Node.Get("spec"), err)
		}
	}
}

func (s server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
