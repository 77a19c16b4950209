package admit

import (
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	crdKind      = "apiextensions.k8s.io/CustomResourceDefinition"
	rbacGroup    = "rbac.authorization.k8s.io"
	maxDataBytes = 1 << 20
)

// Builtin judges an object of a kind that Kubernetes itself serves, a CustomResourceDefinition included.
func Builtin(o kube.Object) []Fault {
	j := &judge{code: InvalidObject}
	root := &place{Node: o.Node}
	t := scheme.Scheme.AllKnownTypes()[schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())]
	if kindOf(o) == crdKind && o.APIVersion() == apiextensionsv1.SchemeGroupVersion.String() {
		t = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	}
	if t == nil {
		j.metadataOnly(root, nameRuleOf(o))
		return j.result()
	}
	j.shape(o.Node, t, nil, PodSpec(o))
	j.metadata(root.in("metadata"), nameRuleOf(o))
	j.kindRules(kindOf(o), root)
	if PodSpec(o) != nil {
		j.workload(o, root)
	}
	return j.result()
}

func (j *judge) metadataOnly(root *place, rule nameRule) {
	j.shape(root.Get("metadata"), reflect.TypeFor[metav1.ObjectMeta](), yml.Keys("metadata"), nil)
	j.metadata(root.in("metadata"), rule)
}

func (j *judge) kindRules(kind string, root *place) {
	spec := root.in("spec")
	beta := strings.Contains(root.Get("apiVersion").Str(), "beta") // some kinds had other fields then
	switch kind {
	case "/Namespace":
		j.podSecurityLabels(root.in("metadata", "labels"))
	case "/ConfigMap":
		j.data(root.in("data"), root.in("binaryData"), false)
	case "/Secret":
		j.data(root.in("stringData"), root.in("data"), true)
		j.secretType(root)
	case "/Service":
		j.service(spec)
	case "/PersistentVolumeClaim":
		j.claim(spec)
	case rbacGroup + "/Role", rbacGroup + "/ClusterRole":
		j.role(root, kind == rbacGroup+"/Role")
	case rbacGroup + "/RoleBinding", rbacGroup + "/ClusterRoleBinding":
		j.binding(root, kind == rbacGroup+"/RoleBinding")
	case "/PersistentVolume":
		j.persistentVolume(spec)
	case "storage.k8s.io/StorageClass":
		j.storageClass(root)
	case "scheduling.k8s.io/PriorityClass":
		j.priorityClass(root)
	case "node.k8s.io/RuntimeClass":
		j.requireName(root.in("handler"), dnsLabel())
	case "policy/PodDisruptionBudget":
		j.disruptionBudget(spec)
	case "autoscaling/HorizontalPodAutoscaler":
		if !beta {
			j.autoscaler(spec)
		}
	case "networking.k8s.io/NetworkPolicy":
		j.networkPolicy(spec)
	case "networking.k8s.io/Ingress":
		if !beta {
			j.ingress(root)
		}
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration", "admissionregistration.k8s.io/MutatingWebhookConfiguration":
		j.webhooks(root.in("webhooks").each())
	case crdKind:
		j.code = InvalidCRD
		j.crd(root)
	}
}

// data judges the plain and the base64 entries of a ConfigMap or Secret. In a Secret, a plain one wins.
func (j *judge) data(plain, encoded *place, secret bool) {
	size := 0
	for _, entry := range slices.Concat(plain.each(), encoded.each()) {
		if len(validation.IsConfigMapKey(entry.step.Key)) > 0 {
			j.fail(entry, "has an invalid key: it must be up to 253 letters, digits and -_. and not start with two dots")
		}
		switch {
		case entry.parent == plain:
			size += len(entry.Str())
		case plain.Get(entry.step.Key) == nil:
			decoded, _ := base64.StdEncoding.DecodeString(entry.Str()) // a wrong type, if it fails
			size += len(decoded)
		case !secret:
			j.fail(entry, "is also a key of data")
		}
	}
	if size > maxDataBytes {
		if plain.IsEmpty() {
			plain = encoded
		}
		j.fail(plain, "holds %d bytes, over the limit of %d", size, maxDataBytes)
	}
}

func (j *judge) secretType(root *place) {
	kind := root.Get("type").Str()
	for _, key := range map[string][]string{
		"kubernetes.io/tls":              {"tls.crt", "tls.key"},
		"kubernetes.io/dockerconfigjson": {".dockerconfigjson"},
		"kubernetes.io/dockercfg":        {".dockercfg"},
		"kubernetes.io/ssh-auth":         {"ssh-privatekey"},
	}[kind] {
		if root.Get("data", key) == nil && root.Get("stringData", key) == nil {
			j.fail(root.in("data", key), "is required in a Secret of type %s", kind)
		} else if strings.HasPrefix(key, ".docker") {
			j.secretJSON(root, key)
		}
	}
	if kind == "kubernetes.io/service-account-token" {
		j.require(root.in("metadata", "annotations", "kubernetes.io/service-account.name"))
	}
}

func (j *judge) secretJSON(root *place, key string) {
	entry := root.in("stringData", key)
	text := []byte(entry.Str())
	if entry.Node == nil {
		entry = root.in("data", key)
		text, _ = base64.StdEncoding.DecodeString(entry.Str()) // a wrong type, if it fails
	}
	if !json.Valid(text) {
		j.fail(entry, "must hold JSON")
	}
}

func quantity(p *place) (resource.Quantity, bool) {
	var q resource.Quantity
	ok := p.isSet() && q.UnmarshalJSON(p.AppendJSON(nil)) == nil
	return q, ok
}

func (j *judge) role(root *place, namespaced bool) {
	for _, rule := range root.in("rules").each() {
		j.require(rule.in("verbs"))
		urls := rule.in("nonResourceURLs")
		switch {
		case urls.IsEmpty():
			j.require(rule.in("apiGroups"))
			j.require(rule.in("resources"))
		case namespaced:
			j.fail(urls, "can only be in a ClusterRole")
		case !rule.Get("apiGroups").IsEmpty() || !rule.Get("resources").IsEmpty():
			j.fail(urls, "cannot share a rule with resources")
		}
	}
}

func (j *judge) binding(root *place, namespaced bool) {
	if ref := root.in("roleRef"); j.require(ref) {
		kinds := []string{"ClusterRole"}
		if namespaced {
			kinds = append(kinds, "Role")
		}
		j.oneOf(ref.in("apiGroup"), rbacGroup)
		j.requireOneOf(ref.in("kind"), kinds...)
		j.requireName(ref.in("name"), pathSegment())
	}
	for _, subject := range root.in("subjects").each() {
		j.requireOneOf(subject.in("kind"), "ServiceAccount", "User", "Group")
		j.require(subject.in("name"))
		if !strings.EqualFold(subject.Get("kind").Str(), "ServiceAccount") {
			j.oneOf(subject.in("apiGroup"), rbacGroup)
			continue
		}
		j.name(subject.in("name"), subdomain())
		if group := subject.in("apiGroup"); !group.IsEmpty() {
			j.fail(group, "must be empty for a ServiceAccount")
		}
		if !namespaced {
			j.require(subject.in("namespace"))
		}
	}
}
