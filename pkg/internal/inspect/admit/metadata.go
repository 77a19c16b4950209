package admit

import (
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

const maxAnnotationBytes = 256 << 10

// nameRule is a syntax for names, and its description.
type nameRule struct {
	valid func(string) bool
	want  string
}

func dnsLabel() nameRule {
	return nameRule{kube.IsLabel, "an RFC 1123 label: up to 63 lower-case letters, digits and inner dashes"}
}

func subdomain() nameRule {
	return nameRule{kube.IsSubdomain, "an RFC 1123 subdomain: up to 253 lower-case letters, digits, inner dashes and dots"}
}

func letterLabel() nameRule {
	return nameRule{
		func(s string) bool { return kube.IsLabel(s) && s[0] >= 'a' },
		"a DNS-1035 label: up to 63 lower-case letters, digits and inner dashes, starting with a letter",
	}
}

func pathSegment() nameRule {
	return nameRule{
		func(s string) bool { return s != "." && s != ".." && !strings.ContainsAny(s, "/%") },
		"a path segment: no / or %, and neither . nor ..",
	}
}

func labelKey() nameRule {
	return nameRule{kube.IsLabelKey, "up to 63 letters, digits and inner -_. after an optional domain and /"}
}

func labelValue() nameRule {
	return nameRule{kube.IsLabelValue, "up to 63 letters, digits and inner -_."}
}

// name accepts an empty value.
func (j *judge) name(p *place, rule nameRule) {
	if s := p.Str(); s != "" && !rule.valid(s) {
		j.fail(p, "is %q, and must be %s", s, rule.want)
	}
}

func (j *judge) requireName(p *place, rule nameRule) {
	if j.require(p) {
		j.name(p, rule)
	}
}

func nameRuleOf(o kube.Object) nameRule {
	switch groupOf(o) {
	case "rbac.authorization.k8s.io", "certificates.k8s.io", "apiregistration.k8s.io", "policy":
		return pathSegment()
	}
	switch kindOf(o) {
	case "/Service":
		return letterLabel()
	case "/Namespace", "apps/StatefulSet":
		return dnsLabel()
	case "/Event", "networking.k8s.io/IPAddress", "storage.k8s.io/CSIDriver", "coordination.k8s.io/LeaseCandidate":
		return pathSegment()
	}
	return subdomain()
}

func (j *judge) metadata(meta *place, rule nameRule) {
	j.name(meta.in("name"), rule)
	j.name(meta.in("namespace"), dnsLabel())
	j.labelsAndAnnotations(meta)
	for _, key := range []string{"uid", "managedFields"} {
		if p := meta.in(key); !p.IsEmpty() {
			f := j.fail(p, "is for the API server to set")
			f.OnlyHelm = 4
			f.Hint = "remove it: server-side apply refuses it in a new object"
		}
	}
	for _, finalizer := range meta.in("finalizers").each() {
		j.name(finalizer, labelKey())
	}
}

func (j *judge) labelsAndAnnotations(meta *place) {
	j.labels(meta.in("labels"))
	size := 0
	for _, a := range meta.in("annotations").each() {
		size += len(a.step.Key) + len(a.Str())
		if a.step.Index < 0 && !kube.IsLabelKey(strings.ToLower(a.step.Key)) {
			j.fail(a, "has an invalid key: it must be %s", labelKey().want)
		}
	}
	if size > maxAnnotationBytes {
		j.fail(meta.in("annotations"), "hold %d bytes, over the limit of %d", size, maxAnnotationBytes)
	}
}

func (j *judge) labels(labels *place) {
	for _, label := range labels.each() {
		if !kube.IsLabelKey(label.step.Key) {
			j.fail(label, "has an invalid key: it must be %s", labelKey().want)
		}
		j.name(label, labelValue())
	}
}

func (j *judge) selector(selector *place) {
	j.labels(selector.in("matchLabels"))
	for _, e := range selector.in("matchExpressions").each() {
		j.requirement(e, "In", "NotIn", "Exists", "DoesNotExist")
		for _, value := range e.in("values").each() {
			j.name(value, labelValue())
		}
	}
}

func (j *judge) requirement(e *place, operators ...string) {
	j.requireName(e.in("key"), labelKey())
	j.requireOneOf(e.in("operator"), operators...)
	operator := e.Get("operator").Str()
	list := e.in("values")
	switch operator {
	case "In", "NotIn", "Gt", "Lt":
		j.require(list)
	case "Exists", "DoesNotExist":
		if !list.IsEmpty() {
			j.fail(list, "must be empty with the operator %s", operator)
		}
	}
}
