package testcases

import (
	"fmt"
	"strings"
)

// Parts of objects, in YAML's flow style.
const (
	plainContainer      = "containers: [{name: c, image: i}]"
	privilegedContainer = "containers: [{name: c, image: i, securityContext: {privileged: true}}]"
	privilegedIfFaulty  = "containers: [{name: c, image: i, securityContext: {privileged: «true¦false»}}]"
	enforce             = "pod-security.kubernetes.io/enforce"
	preInstall          = ", annotations: {helm.sh/hook: pre-install}"
)

// object returns a document. The name may be followed by more metadata.
func object(apiVersion, kind, name string, fields ...string) string {
	const document = "\n---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n"
	return fmt.Sprintf(document, apiVersion, kind, name, strings.Join(fields, "\n"))
}

func file(name string) string { return "\n-- " + name + " --\n" }

func namespace(name string) string { return object("v1", "Namespace", name) }

func account(name string) string { return object("v1", "ServiceAccount", name) }

func configMap(name string, fields ...string) string {
	return object("v1", "ConfigMap", name, fields...)
}

func pod(spec string) string { return object("v1", "Pod", "w", "spec: {"+spec+"}") }

func workload(kind, spec string) string {
	template := "{metadata: {labels: {app: w}}, spec: {" + spec + "}}"
	return object("apps/v1", kind, "w", "spec: {selector: {matchLabels: {app: w}}, template: "+template+"}")
}

func job(metadata, spec string) string {
	return object("batch/v1", "Job", "w"+metadata, "spec: {template: {spec: {restartPolicy: Never, "+spec+"}}}")
}

// crd defines Widget, whose spec has an integer size. limits are more keywords for that.
func crd(limits string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.NS.test", `spec:
  group: NS.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties: {spec: {type: object, properties: {size: {type: integer`+limits+`}}}}`)
}

func widget(spec string) string { return object("NS.test/v1", "Widget", "w", "spec: {"+spec+"}") }
