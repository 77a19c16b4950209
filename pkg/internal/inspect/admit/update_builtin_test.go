package admit

import (
	"strings"
	"sync"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	plainJob = `
apiVersion: batch/v1
kind: Job
metadata: {name: a}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}`

	statefulSet = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}
  volumeClaimTemplates:
    - {metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`

	frozenSecret = `{apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: true, stringData: {a: a}}`

	balancer = `
apiVersion: v1
kind: Service
metadata: {name: a}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80, nodePort: 30080}]}`
)

func TestUpdateOfManifests(t *testing.T) {
	const size = "spec.resources.requests.storage"
	const claimSize = "spec.volumeClaimTemplates[0]." + size
	for _, c := range []change{
		{statefulSet, claimSize, "1024Mi", ""},
		{statefulSet, claimSize, "2Gi", "immutable-field $"},
		{statefulSet, "spec.podManagementPolicy", "OrderedReady", ""},
		{statefulSet, "spec.replicas", "-1", "invalid-object $"},
		{deployment, "spec.selector.matchExpressions", "[{key: app, operator: Exists}]", "immutable-field $"},
		{plainJob, "spec.backoffLimit", "1", ""},
		{plainJob, "spec.template." + container + ".image", "j", "immutable-field $"},
		{pod, container, "{name: c, image: j}", ""},
		{pod, container, "{name: c, image: j, tty: true}", "immutable-field $.tty"},
		{claim, size, "2Gi", ""},
		{claim, size, "500Mi", "immutable-field $"},
		{
			claim, "spec", "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, selector: {}}",
			"immutable-field $.selector",
		},
		{volume, "spec.local.path", "/b", "immutable-field $"},
		{service, "spec.type", "LoadBalancer", ""},
		{service, "spec.ipFamilies", "[IPv6]", ""},
		{service, "spec.clusterIP", "None", "immutable-field $"},
		{service, "spec", "{type: ExternalName, externalName: a.example}", ""},
		{balancer, "spec.type", "ClusterIP", ""},
		{balancer, "spec.healthCheckNodePort", "30081", "immutable-field $"},
		{secret, "type", "example.com/a", "immutable-field $"},
		{frozenSecret, "data.a", "YQ==", ""},
		{frozenSecret, "stringData.a", "b", "immutable-field $"},
		{binding, "roleRef.apiGroup", "rbac.authorization.k8s.io", ""},
		{binding, "roleRef.name", "b", "immutable-field $"},
		{storageClass, "parameters", "{a: b}", "immutable-field $"},
		{priority, "value", "2", "immutable-field $"},
		{webhook, "webhooks[0].failurePolicy", "Never", "invalid-object $"},
		{crd, "spec.scope", "Cluster", "immutable-field $"},
	} {
		got := summarize(Server{Minor: 34}.Update(parse(t, c.base), c.object(t)))
		if want := strings.ReplaceAll(c.want, "$", c.path); got != want {
			t.Errorf("%s: %s\n got %s\nwant %s", c.path, c.value, got, want)
		}
	}
}

func TestUpdateMessages(t *testing.T) {
	for _, c := range []change{
		{binding, "roleRef.name", "b", `roleRef.name cannot change from "a" to "b"`},
		{frozenSecret, "stringData.a", "b", "stringData.a cannot change: the object is marked as immutable"},
		{storageClass, "parameters", "{a: b}", "parameters cannot be added"},
	} {
		got := Server{Minor: 34}.Update(parse(t, c.base), c.object(t))
		if len(got) != 1 || got[0].Message != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestDefaultOfBuiltins(t *testing.T) {
	for _, c := range []struct {
		change
		at string
	}{
		{change{deployment, "spec.replicas", "null", "1"}, "spec.replicas"},
		{change{deployment, "spec.colour", "red", ""}, "spec.colour"},
		{change{deployment, "spec.replicas", "many", "many"}, "spec.replicas"},
		{change{deployment, "status.replicas", "3", ""}, "status.replicas"},
		{change{secret, "stringData.a", "b", "Yg=="}, "data.a"},
		{change{claim, "spec.resources.requests.storage", "1024Mi", "1Gi"}, "spec.resources.requests.storage"},
		{change{claim, "metadata.uid", "u", "Pending"}, "status.phase"},
		{change{webhook, "metadata.name", "a", "Fail"}, "webhooks[0].failurePolicy"},
	} {
		path, err := yml.ParsePath(c.at)
		if err != nil {
			t.Fatal(err)
		}
		if got := (Server{Minor: 34}).Default(c.object(t)).Node.Lookup(path).Str(); got != c.want {
			t.Errorf("with %s: %s, %s is %q, want %q", c.path, c.value, c.at, got, c.want)
		}
	}
}

// Servers of different versions work side by side, as they do for a fleet.
func TestEachVersionHasItsRules(t *testing.T) {
	var group sync.WaitGroup
	for _, c := range []struct {
		change
		takenBy, refusedBy int
	}{
		{change{base: service, path: "metadata.name", value: "1a"}, 37, 34},
		{change{base: netPolicy, path: "spec.egress[0].to[0]", value: "{ipBlock: {cidr: 10.0.0.1/8}}"}, 34, 37},
		{change{base: pod, path: container + ".env", value: "[{name: 1a}]"}, 34, 30},
		{change{base: scaler, path: "spec.scaleTargetRef.apiVersion", value: "null"}, 33, 34},
	} {
		o := c.object(t)
		group.Go(func() {
			for range 20 {
				taken := Server{Minor: c.takenBy}.Create(o)
				refused := Server{Minor: c.refusedBy}.Create(o)
				if taken != nil || refused == nil {
					t.Errorf("%s: 1.%d finds %v, and 1.%d %v", c.path, c.takenBy, taken, c.refusedBy, refused)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestDroppedFieldIsNoChange(t *testing.T) {
	const profile = "spec.template.spec.securityContext.appArmorProfile"
	job := change{base: plainJob, path: profile, value: "{type: Unconfined}"}.object(t)
	if got := summarize(Server{Minor: 29}.Update(job, job)); strings.Contains(got, ImmutableField) {
		t.Error(got)
	}
}
