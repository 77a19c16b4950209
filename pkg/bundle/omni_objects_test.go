package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcharts"
)

func TestOmniLeavesPlaceholdersToControllers(t *testing.T) {
	const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: %s}\n"
	const keys = "data: {ca.crt: '', tls.key: ''}"
	for name, c := range map[string]struct{ ref, secret, pod, stays, says string }{
		"all empty":   {secret: keys + ", stringData: {token: }"},
		"one-time":    {ref: "syncMode: one-time", secret: keys, stays: "ca.crt tls.key"},
		"immutable":   {secret: "immutable: true, " + keys, stays: "ca.crt tls.key"},
		"typed":       {secret: "type: kubernetes.io/tls, " + keys, stays: "tls.key", says: "without tls.key"},
		"with values": {secret: "data: {ca.crt: '', pin: '', user: YQ==}", stays: "pin user", says: "plain text"},
		"whole mount": {secret: keys, pod: "{volumes: [{secret: {secretName: s}}]}"},
		"mounted key": {
			secret: keys, pod: "{volumes: [{secret: {secretName: s, items: [{key: ca.crt}]}}]}",
			stays: "ca.crt", says: "cannot do without ca.crt",
		},
		"variable": {
			secret: "data: {a: '', b: ''}",
			pod:    "{containers: [{env: [{valueFrom: {secretKeyRef: {name: s, key: a}} }]}]}",
			stays:  "a",
		},
		"waived": {
			ref:    "waivers: [{code: placeholder-secret, reason: unused}]",
			secret: "type: kubernetes.io/tls, " + keys, stays: "tls.key",
		},
	} {
		t.Run(name, func(t *testing.T) {
			template := "{apiVersion: v1, kind: Secret, metadata: {name: s}, " + c.secret + " }\n"
			if c.pod != "" {
				template += fmt.Sprintf(pod, c.pod)
			}
			r := recipeOf(t, part{name: "a", ref: c.ref, template: template})
			b, d := bundle.Build(t.Context(), r, forOmni(omniSettings{}))
			assertSays(t, d, c.says)
			secret := objectsIn(t, b.File("001-a/a.yaml"))[1].Node
			stay := append(secret.Get("data").Keys(), secret.Get("stringData").Keys()...)
			assertLines(t, []string{secret.Get("kind").Str(), strings.Join(stay, " ")}, "Secret", c.stays)
		})
	}
}

func TestOmniJobsStay(t *testing.T) {
	job := strings.Replace(hookOf("name: job", "pre-install", 0), "spec: {", "spec: {ttlSecondsAfterFinished: 0, ", 1)
	for mode, keepsTTL := range map[string]bool{"full": false, "one-time": true} {
		r := recipeOf(t, part{name: "a", ref: "hooks: keep, syncMode: " + mode, template: job})
		b, d := bundle.Build(t.Context(), r, forOmni(omniSettings{}))
		hasTTL := strings.Contains(string(b.File("001-a/a.yaml")), "ttlSecondsAfterFinished")
		if hasTTL != keepsTTL || strings.Contains(d.String(), "info: Job job of a loses its ttl") == keepsTTL {
			t.Errorf("%s: got %s\n%s", mode, d, b.File("001-a/a.yaml"))
		}
	}
}

func TestOmniWarnsOfAWebhookThatBlocksItsRepair(t *testing.T) {
	const webhook = `---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: judge}
webhooks:
  - name: maps.example.com
    clientConfig: {service: {namespace: shop, name: judge}}
    rules: [{operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]
`
	const blocks = "judges the bundle's own ConfigMap/shop/a"
	const namespaces = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s} }\n    rules"
	for _, c := range []struct{ old, replacement, ref, want string }{
		{want: "`kubectl delete validatingwebhookconfiguration/judge`"},
		{old: "configmaps", replacement: "'*/*'", want: blocks[:24]},
		{old: "rules", replacement: fmt.Sprintf(namespaces, "shop"), want: blocks},
		{old: "rules", replacement: fmt.Sprintf(namespaces, "other")},
		{old: "rules", replacement: "failurePolicy: Ignore\n    rules"},
		{old: "rules", replacement: "objectSelector: {matchLabels: {judged: 'yes'} }\n    rules"},
		{old: "configmaps", replacement: "configmaps/status, secrets"},
		{old: "resources", replacement: "scope: Cluster, resources"},
		{old: ", UPDATE"},
		{old: "namespace: shop", replacement: "namespace: elsewhere"},
		{ref: "waivers: [{code: blocking-webhook, reason: known}]"},
	} {
		judge := objectOf("v1", "Service", "name: judge") + strings.Replace(webhook, c.old, c.replacement, 1)
		r := recipeOf(t, part{name: "a", template: mapOf("a", "")}, part{name: "judge", ref: c.ref, template: judge})
		_, d := bundle.Build(t.Context(), r, forOmni(omniSettings{}))
		assertSays(t, d, c.want)
	}
}

func TestOmniWithRealControllers(t *testing.T) {
	var parts []part
	for _, r := range testcharts.Rendered(t) {
		if r.Name != "kueue" && r.Name != "kubeflow-trainer" {
			continue
		}
		var objects strings.Builder
		for _, f := range r.Files {
			objects.WriteString("---\n" + strings.ReplaceAll(f.Text, "{{", `{{"{{"}}`))
		}
		parts = append(parts, part{
			name: r.Name, namespace: r.Namespace, ref: "hooks: drop", template: objects.String(),
		})
	}
	b, d := bundle.Build(t.Context(), recipeOf(t, parts...), forOmni(omniSettings{}))
	assertSays(t, d, "the webhook vdeployment.kb.io of kueue judges the bundle's own Deployment/")
	secrets := string(b.File("001-kubeflow-trainer/kubeflow-trainer.secret.yaml"))
	if !strings.Contains(secrets, "jobset-webhook-server-cert") || strings.Contains(secrets, "tls.key") {
		t.Errorf("got:\n%s", secrets)
	}
}
