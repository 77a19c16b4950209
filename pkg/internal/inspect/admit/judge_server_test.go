package admit_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// testServer sends plain requests, since a client library would refuse many mutants itself.
type testServer struct {
	t      *testing.T
	client *http.Client
	host   string
	// namespace is ours, and starts our other names too.
	namespace string
	documents map[string]*yml.Node
}

func connect(t *testing.T) *testServer {
	kubeconfig := os.Getenv("AICR_JUDGE_KUBECONFIG")
	if kubeconfig == "" {
		kubeconfig = testcluster.Start(t, testcluster.Options{PodSecurity: admit.Privileged}).Kubeconfig
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	if !isLoopback(config.Host) {
		t.Fatalf("%s is not a loopback address: this test stores objects, so it needs a test server", config.Host)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	// The name sorts last, so that our CRDs never win a short name on a server that others use too.
	s := &testServer{t, client, config.Host, testcluster.Name("zz"), map[string]*yml.Node{}}
	namespace := kube.Object{Node: literal(`{"apiVersion": "v1", "kind": "Namespace"}`)}
	namespace.Node = namespace.Node.Set(yml.Keys("metadata", "name"), text(s.namespace))
	if s.store(namespace.WithLabel("pod-security.kubernetes.io/enforce", admit.Privileged)) == nil {
		t.Fatal("cannot create a namespace")
	}
	t.Cleanup(func() { s.remove(namespace) })
	s.send(http.MethodPost, "/api/v1/namespaces/"+s.namespace+"/serviceaccounts", `{"metadata": {"name": "default"}}`)
	return s
}

func isLoopback(host string) bool {
	parsed, err := url.Parse(host)
	if err != nil {
		return false
	}
	address, err := netip.ParseAddr(parsed.Hostname())
	return err == nil && address.IsLoopback()
}

type answer struct {
	code int
	body []byte
}

func (s *testServer) send(method, path, body string) answer {
	request, err := http.NewRequest(method, s.host+path, strings.NewReader(body)) //nolint:noctx // also runs in Cleanup
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	response, err := s.client.Do(request)
	// The server resets the stream if a handler panics, as on selectableFields with a schema that is not structural.
	if err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR") {
		return answer{code: http.StatusBadGateway}
	}
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer{response.StatusCode, data}
}

// object returns nil for a refusal.
func (a answer) object() *yml.Node {
	if a.code >= http.StatusMultipleChoices {
		return nil
	}
	return literal(string(a.body)).Delete(yml.Keys("metadata", "managedFields"))
}

func (a answer) refusal() string {
	if a.code < http.StatusMultipleChoices {
		return ""
	}
	if bytes.HasPrefix(a.body, []byte("{")) {
		return cmp.Or(literal(string(a.body)).Get("message").Str(), http.StatusText(a.code))
	}
	return http.StatusText(a.code) + ": " + string(a.body)
}

// beyondTheObject names the cause of a refusal that depends on other objects, or on the cluster's settings.
func (a answer) beyondTheObject() string {
	refusal := a.refusal()
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(refusal, word) })
	}
	switch {
	case a.code == http.StatusForbidden:
		return "refusals by admission, for other objects"
	case a.code == http.StatusNotFound, a.code == http.StatusConflict, a.code == http.StatusMethodNotAllowed:
		return "requests that met a missing, existing or changing object"
	case a.code > http.StatusInternalServerError, a.code == http.StatusTooManyRequests, mentions("Timeout: request"):
		return "requests that the server gave no verdict on"
	case mentions("already allocated", "not in the valid range", "failed to allocate", "not configured on this cluster",
		"not configured for dual-stack"):
		return "refusals for the cluster's ports and addresses"
	}
	return ""
}

// document returns what the server publishes at a path, or nil.
func (s *testServer) document(path string) *yml.Node {
	if s.documents[path] == nil {
		s.documents[path] = s.send(http.MethodGet, path, "").object()
	}
	return s.documents[path]
}

func (s *testServer) minor() int {
	minor, err := strconv.Atoi(s.document("/version").Get("minor").Str())
	if err != nil {
		s.t.Fatal(err)
	}
	return minor
}

func apiPath(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

// resourceOf returns the entry of discovery for an object's kind.
func (s *testServer) resourceOf(o kube.Object) *yml.Node {
	for _, resource := range s.document(apiPath(o.APIVersion())).Get("resources").List() {
		if resource.Get("kind").Str() == o.Kind() && !strings.Contains(resource.Get("name").Str(), "/") {
			return resource
		}
	}
	return nil
}

func (s *testServer) collection(o kube.Object) string {
	path := apiPath(o.APIVersion())
	resource := s.resourceOf(o)
	if resource.Get("namespaced").IsTrue() {
		path += "/namespaces/" + s.namespace
	}
	return path + "/" + cmp.Or(resource.Get("name").Str(), "unserved")
}

// dryRun sends a mutant of o.
func (s *testServer) dryRun(verb string, o kube.Object, mutant *yml.Node) answer {
	const query = "?dryRun=All&fieldManager=judge&fieldValidation=Ignore"
	body := string(mutant.AppendJSON(nil))
	path := s.collection(o) + "/" + url.PathEscape(mutant.Get("metadata", "name").Str()) + query
	switch verb {
	case apply:
		return s.send(http.MethodPatch, path, body)
	case update:
		return s.send(http.MethodPut, path, body)
	}
	return s.send(http.MethodPost, s.collection(o)+query, body)
}

// store creates an object, and returns it as the server answered, or nil. It waits until a CRD is served.
func (s *testServer) store(o kube.Object) *yml.Node {
	created := s.send(http.MethodPost, s.collection(o), string(o.Node.AppendJSON(nil))).object()
	if created == nil || o.Kind() != crdKind {
		return created
	}
	isEstablished := func(condition *yml.Node) bool {
		return condition.Get("type").Str() == "Established" && condition.Get("status").Str() == "True"
	}
	for range 600 {
		time.Sleep(50 * time.Millisecond)
		if slices.ContainsFunc(s.read(o).Get("status", "conditions").List(), isEstablished) {
			time.Sleep(50 * time.Millisecond) // for discovery
			return created
		}
	}
	s.remove(o)
	return nil
}

func (s *testServer) read(o kube.Object) *yml.Node {
	return s.send(http.MethodGet, s.collection(o)+"/"+o.Name(), "").object()
}

func (s *testServer) remove(o kube.Object) {
	s.send(http.MethodDelete, s.collection(o)+"/"+o.Name(), `{"propagationPolicy": "Background"}`)
}

// isolate gives an object a name that is ours, and disarms it.
func (s *testServer) isolate(o kube.Object, id string) kube.Object {
	n := o.Node.Delete(yml.Keys("metadata", "namespace"))
	if s.resourceOf(o).Get("namespaced").IsTrue() {
		n = n.Set(yml.Keys("metadata", "namespace"), text(s.namespace))
	}
	name := id
	if o.Kind() == crdKind || o.Kind() == "APIService" {
		group := id + "." + n.Get("spec", "group").Str()
		n = n.Set(yml.Keys("spec", "group"), text(group))
		name = cmp.Or(n.Get("spec", "names", "plural").Str(), n.Get("spec", "version").Str()) + "." + group
	}
	return disarm(kube.Object{Node: n.Set(yml.Keys("metadata", "name"), text(name))}, s.namespace)
}

// canBeStored is false for the kinds that cannot be disarmed.
func canBeStored(o kube.Object) bool {
	return !slices.Contains([]string{"APIService", "FlowSchema", "Node", "ServiceCIDR", "IPAddress"}, o.Kind())
}

// disarm changes an object so that, once stored, it runs nothing, intercepts nothing, grants nothing,
// makes the server call nothing, and can be deleted.
func disarm(o kube.Object, namespace string) kube.Object {
	n := o.Node
	for _, key := range []string{"finalizers", "ownerReferences", "generateName"} {
		n = n.Delete(yml.Keys("metadata", key))
	}
	for _, group := range []string{"labels", "annotations"} {
		for _, key := range n.Get("metadata", group).Keys() {
			if strings.Contains(key, "aggregate-to") || strings.Contains(key, "is-default-class") {
				n = n.Delete(yml.Keys("metadata", group, key))
			}
		}
	}
	if spec := admit.PodSpec(o); spec != nil {
		n = n.Set(spec, disarmPod(n.Lookup(spec), o.Kind() == "Pod"))
	}
	absent := literal(fmt.Sprintf(`{"service": {"name": "absent", "namespace": %q}}`, namespace))
	switch o.Kind() {
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		for i, webhook := range n.Get("webhooks").List() {
			webhook = webhook.With("clientConfig", absent).
				With("objectSelector", literal(`{"matchLabels": {"judge.example/absent": "true"}}`))
			n = n.Set(yml.Path{yml.Key("webhooks"), yml.Index(i)}, webhook)
		}
	case "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicyBinding":
		n = n.Set(yml.Keys("spec", "policyName"), text("absent"))
	case "RoleBinding", "ClusterRoleBinding":
		n = n.Set(yml.Keys("roleRef", "name"), text("absent"))
	case "PriorityClass":
		n = n.Delete(yml.Keys("globalDefault"))
	case "Namespace":
		n = n.Delete(yml.Keys("spec"))
	case crdKind:
		if len(n.Get("spec", "versions").List()) > 1 {
			n = n.Delete(yml.Keys("spec", "conversion"))
		} else if n.Get("spec", "conversion", "webhook") != nil {
			n = n.Set(yml.Keys("spec", "conversion", "webhook", "clientConfig"), absent)
		}
	}
	return kube.Object{Node: n}
}

// disarmPod keeps a controller from creating Pods, and a bare Pod from being scheduled.
func disarmPod(spec *yml.Node, isBare bool) *yml.Node {
	for _, key := range []string{"serviceAccount", "serviceAccountName", "nodeName"} {
		spec = spec.Delete(yml.Keys(key))
	}
	if !isBare {
		return spec.With("serviceAccountName", text("absent"))
	}
	return spec.Delete(yml.Keys("priorityClassName")).With("schedulerName", text("absent"))
}
