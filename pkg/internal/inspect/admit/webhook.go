package admit

func (v *validator) validateWebhooks(webhooks []*field) {
	v.unique(webhooks, "name")
	for _, webhook := range webhooks {
		v.requireFormat(webhook.child("name"), webhookName())
		v.requireOneOf(webhook.child("sideEffects"), "None", "NoneOnDryRun")
		v.require(webhook.child("admissionReviewVersions"))
		v.oneOf(webhook.child("failurePolicy"), "Fail", "Ignore")
		v.between(webhook.child("timeoutSeconds"), 1, 30)
		v.validateLabelSelector(webhook.child("namespaceSelector"))
		v.validateLabelSelector(webhook.child("objectSelector"))
		v.validateWebhookClient(webhook.child("clientConfig"))
		for _, rule := range webhook.child("rules").children() {
			v.validateWebhookRule(rule)
		}
	}
}

func (v *validator) validateWebhookRule(rule *field) {
	for _, key := range []string{"apiGroups", "apiVersions", "operations", "resources"} {
		v.require(rule.child(key))
	}
	for _, operation := range rule.child("operations").children() {
		v.requireOneOf(operation, "CREATE", "UPDATE", "DELETE", "CONNECT", "*")
	}
}

func (v *validator) validateWebhookClient(client *field) {
	v.requireExactlyOne(client, "service", "url")
	v.hasFormat(client.child("url"), httpsURL())
	if service := client.child("service"); service.isSet() {
		v.require(service.child("name"))
		v.require(service.child("namespace"))
		v.hasFormat(service.child("path"), absolutePath())
	}
}

func (v *validator) validatePolicyBinding(spec *field) {
	v.require(spec.child("policyName"))
	actions := spec.child("validationActions")
	v.require(actions)
	for _, action := range actions.children() {
		v.oneOf(action, "Deny", "Warn", "Audit")
	}
}

func (v *validator) validateAPIService(root *field) {
	name := root.child("metadata", "name")
	want := root.Get("spec", "version").Str() + "." + root.Get("spec", "group").Str()
	if name.isSet() && name.Str() != want {
		v.fail(name, "must be %q: the version, a dot and the group", want)
	}
}
