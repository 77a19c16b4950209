package admit

import (
	"cmp"
	"encoding/base64"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/values"
)

const (
	crdKind      = "apiextensions.k8s.io/CustomResourceDefinition"
	rbacGroup    = "rbac.authorization.k8s.io"
	maxDataBytes = 1 << 20
)

// Builtin judges an object of a kind that Kubernetes itself serves, a CustomResourceDefinition included.
func Builtin(o kube.Object) []Fault {
	j, root := &judge{code: InvalidObject}, &place{Node: o.Node}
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
	j.shape(root.Get("metadata"), reflect.TypeFor[metav1.ObjectMeta](), values.Keys("metadata"), nil)
	j.metadata(root.in("metadata"), rule)
}

func (j *judge) kindRules(kind string, root *place) {
	spec := root.in("spec")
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
	case "policy/PodDisruptionBudget":
		j.selector(spec.in("selector"))
		if spec.in("minAvailable").isSet() && spec.in("maxUnavailable").isSet() {
			j.fail(spec.in("maxUnavailable"), "cannot be set together with minAvailable")
		}
	case "networking.k8s.io/NetworkPolicy":
		j.selector(spec.in("podSelector"))
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration", "admissionregistration.k8s.io/MutatingWebhookConfiguration":
		j.distinct(root.in("webhooks").each(), "name")
		for _, hook := range root.in("webhooks").each() {
			j.requireOneOf(hook.in("sideEffects"), "None", "NoneOnDryRun")
			j.require(hook.in("admissionReviewVersions"))
			j.oneOf(hook.in("failurePolicy"), "Fail", "Ignore")
			j.selector(hook.in("namespaceSelector"))
			j.selector(hook.in("objectSelector"))
		}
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
		}
	}
}

func (j *judge) service(spec *place) {
	j.oneOf(spec.in("type"), "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	j.oneOf(spec.in("sessionAffinity"), "None", "ClientIP")
	j.labels(spec.in("selector"))
	kind, ports := cmp.Or(spec.Get("type").Str(), "ClusterIP"), spec.in("ports").each()
	switch headless := spec.Get("clusterIP").Str() == "None"; {
	case kind == "ExternalName":
		j.require(spec.in("externalName"))
	case !headless:
		j.require(spec.in("ports"))
	case kind == "NodePort" || kind == "LoadBalancer":
		j.fail(spec.in("clusterIP"), "cannot be None in a %s Service", kind)
	}
	j.distinct(ports, "name")
	seen := map[string]bool{}
	for _, port := range ports {
		if len(ports) > 1 && port.Get("name").IsEmpty() {
			j.fail(port.in("name"), "is required when there are several ports")
		}
		j.name(port.in("name"), dnsLabel())
		j.port(port.in("port"))
		j.optionalPort(port.in("targetPort"))
		j.optionalPort(port.in("nodePort"))
		j.oneOf(port.in("protocol"), "TCP", "UDP", "SCTP")
		if kind == "ClusterIP" && port.in("nodePort").number() != 0 {
			j.fail(port.in("nodePort"), "cannot be set in a ClusterIP Service")
		}
		id := port.Get("port").Str() + "/" + cmp.Or(port.Get("protocol").Str(), "TCP")
		if seen[id] {
			j.fail(port, "repeats %q", id)
		}
		seen[id] = true
	}
}

func portName() nameRule {
	return nameRule{
		func(s string) bool { return len(validation.IsValidPortName(s)) == 0 },
		"a port name: up to 15 lower-case letters, digits and single inner dashes, with at least one letter",
	}
}

// port judges a port that is given by number or by name.
func (j *judge) port(p *place) {
	switch {
	case !j.require(p):
	case p.Is(values.String):
		j.name(p, portName())
	case p.number() < 1 || p.number() > 65535:
		j.fail(p, "is %s, and must be from 1 to 65535", p.Text)
	}
}

func (j *judge) optionalPort(p *place) {
	if p.number() != 0 || p.Is(values.String) && p.Text != "" {
		j.port(p)
	}
}

func quantity(p *place) (resource.Quantity, bool) {
	var q resource.Quantity
	ok := p.isSet() && q.UnmarshalJSON(p.AppendJSON(nil)) == nil
	return q, ok
}

func (j *judge) claim(spec *place) {
	j.require(spec.in("accessModes"))
	for _, mode := range spec.in("accessModes").each() {
		j.oneOf(mode, "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
	}
	storage := spec.in("resources", "requests", "storage")
	if q, ok := quantity(storage); j.require(storage) && ok && q.Sign() <= 0 {
		j.fail(storage, "must be greater than zero")
	}
	j.oneOf(spec.in("volumeMode"), "Filesystem", "Block")
	j.name(spec.in("storageClassName"), subdomain())
	j.selector(spec.in("selector"))
}

func (j *judge) role(root *place, namespaced bool) {
	for _, rule := range root.in("rules").each() {
		j.require(rule.in("verbs"))
		switch urls := rule.in("nonResourceURLs"); {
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
