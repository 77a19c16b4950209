package admit

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// validateAdmissionKind takes a kind of admissionregistration.k8s.io. These rules are our own, since Kubernetes'
// package for them links in gRPC, OpenTelemetry and every informer: 370 packages, which each command would start.
func (v *validator) validateAdmissionKind(kind string, root *field) {
	switch kind {
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		v.validateWebhooks(root.child("webhooks").children())
	case "ValidatingAdmissionPolicy":
		v.validateValidatingPolicy(root)
	case "MutatingAdmissionPolicy":
		v.validateMutatingPolicy(root.child("spec"))
	case "ValidatingAdmissionPolicyBinding":
		v.validatePolicyBinding(root.child("spec"))
		v.validateActions(root.child("spec", "validationActions"))
	case "MutatingAdmissionPolicyBinding":
		v.validatePolicyBinding(root.child("spec"))
	}
}

func (v *validator) validateWebhooks(webhooks []*field) {
	v.unique(webhooks, "name")
	for _, webhook := range webhooks {
		v.requireFormat(webhook.child("name"), webhookName())
		v.requireOneOf(webhook.child("sideEffects"), "None", "NoneOnDryRun")
		v.validateReviewVersions(webhook.child("admissionReviewVersions"))
		v.oneOfIfSet(webhook.child("failurePolicy"), "Fail", "Ignore")
		v.oneOfIfSet(webhook.child("reinvocationPolicy"), "Never", "IfNeeded")
		v.between(webhook.child("timeoutSeconds"), 1, 30)
		v.validateMatching(webhook)
		v.validateWebhookClient(webhook.child("clientConfig"))
		v.validateMatchConditions(webhook.child("matchConditions"), false)
		for _, rule := range webhook.child("rules").children() {
			v.validateWebhookRule(rule)
		}
	}
}

// validateMatching takes the fields by which a webhook, a policy or a binding narrows its rules.
func (v *validator) validateMatching(parent *field) {
	v.oneOfIfSet(parent.child("matchPolicy"), "Exact", "Equivalent")
	v.validateLabelSelector(parent.child("namespaceSelector"))
	v.validateLabelSelector(parent.child("objectSelector"))
}

func (v *validator) validateLabelSelector(f *field) {
	var selector metav1.LabelSelector
	if !f.isSet() || json.Unmarshal(f.SentJSON(), &selector) != nil { // validateTypes reports that
		return
	}
	errs := metavalidation.ValidateLabelSelector(
		&selector, metavalidation.LabelSelectorValidationOptions{}, k8sfield.NewPath(f.key()))
	slices.SortStableFunc(errs, func(a, b *k8sfield.Error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, err := range errs {
		below := locate(f.parent.Node, err)
		message := strings.TrimPrefix(describe(f.parent.Node, below, err), below.String()+" ")
		v.add(v.code, slices.Concat(f.parent.path(), below), message)
	}
}

func (v *validator) validateReviewVersions(versions *field) {
	if !v.require(versions) {
		return
	}
	v.uniqueItems(versions)
	for _, version := range versions.children() {
		v.requireFormat(version, dns1035Label())
	}
	if names := stringsOf(versions.Node); !slices.Contains(names, "v1") && !slices.Contains(names, "v1beta1") {
		v.fail(versions, "must include v1 or v1beta1")
	}
}

func (v *validator) validateWebhookRule(rule *field) {
	for _, key := range []string{"apiGroups", "apiVersions", "operations"} {
		list := rule.child(key)
		if v.require(list) && len(list.List()) > 1 && slices.Contains(stringsOf(list.Node), "*") {
			v.fail(list, "can have nothing beside *")
		}
	}
	for _, version := range rule.child("apiVersions").children() {
		v.require(version)
	}
	for _, operation := range rule.child("operations").children() {
		v.requireOneOf(operation, "CREATE", "UPDATE", "DELETE", "CONNECT", "*")
	}
	v.oneOfIfSet(rule.child("scope"), "Cluster", "Namespaced", "*")
	v.validateRuleResources(rule.child("resources"))
}

// validateRuleResources refuses a resource that a wildcard covers, as far as the server notices: an earlier one for
// subresources, and * for the last resource without one.
func (v *validator) validateRuleResources(resources *field) {
	v.require(resources)
	names := stringsOf(resources.Node)
	lastPlain := "*"
	for i, item := range resources.children() {
		if !v.require(item) || !resources.Is(yml.List) {
			continue
		}
		resource, subresource, isSubresource := strings.Cut(item.Str(), "/")
		if !isSubresource {
			lastPlain = resource
		} else if slices.Contains(names[:i], resource+"/*") || slices.Contains(names[:i], "*/"+subresource) {
			v.fail(item, "is %q, which an earlier wildcard covers", item.Str())
		}
	}
	if slices.Contains(names, "*/*") && len(names) > 1 {
		v.fail(resources, "can have nothing beside */*")
	} else if slices.Contains(names, "*") && lastPlain != "*" {
		v.fail(resources, "can have only subresources beside *")
	}
}

func (v *validator) validateWebhookClient(client *field) {
	v.requireExactlyOne(client, "service", "url")
	if address := client.child("url"); address.isSet() && !isWebhookURL(address.Str()) {
		v.fail(address, "must be an https URL with a host, and without a user, a query or a fragment")
	}
	if service := client.child("service"); service.isSet() {
		v.require(service.child("name"))
		v.require(service.child("namespace"))
		v.between(service.child("port"), 1, 65535)
		v.hasFormat(service.child("path"), webhookPath())
	}
}

func isWebhookURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme == "https" && u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}
