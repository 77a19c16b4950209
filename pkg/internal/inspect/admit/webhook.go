package admit

import (
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

func (j *judge) webhooks(hooks []*place) {
	j.distinct(hooks, "name")
	for _, hook := range hooks {
		j.requireName(hook.in("name"), nameRule{
			func(s string) bool { return kube.IsSubdomain(s) && strings.Count(s, ".") > 1 }, "a domain of at least three parts",
		})
		j.requireOneOf(hook.in("sideEffects"), "None", "NoneOnDryRun")
		j.require(hook.in("admissionReviewVersions"))
		j.oneOf(hook.in("failurePolicy"), "Fail", "Ignore")
		j.between(hook.in("timeoutSeconds"), 1, 30)
		j.selector(hook.in("namespaceSelector"))
		j.selector(hook.in("objectSelector"))
		j.webhookClient(hook.in("clientConfig"))
		for _, rule := range hook.in("rules").each() {
			for _, key := range []string{"apiGroups", "apiVersions", "operations", "resources"} {
				j.require(rule.in(key))
			}
			for _, operation := range rule.in("operations").each() {
				j.requireOneOf(operation, "CREATE", "UPDATE", "DELETE", "CONNECT", "*")
			}
		}
	}
}

func (j *judge) webhookClient(client *place) {
	j.exactlyOne(client, "service", "url")
	j.name(client.in("url"), nameRule{func(s string) bool { return strings.HasPrefix(strings.ToLower(s), "https://") }, "an https URL"})
	if service := client.in("service"); service.isSet() {
		j.require(service.in("name"))
		j.require(service.in("namespace"))
		j.name(service.in("path"), nameRule{func(s string) bool { return s[0] == '/' }, "a path that starts with /"})
	}
}
