package admit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	pod        = `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: [{name: data}], containers: [{name: c, image: i}]}}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}}}`
	cronJob = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: "*/5 0-3,7 ? jan MON-fri",
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}}}`
	service   = `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{name: a, port: 80}]}}`
	configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, creationTimestamp: null}, data: {a: b}}`
	secret    = `{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}}`
	namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: a}}`
	claim     = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	role      = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "a:B"}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`
	binding   = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a},
  roleRef: {kind: ClusterRole, name: a}, subjects: [{kind: ServiceAccount, name: a, namespace: a}]}`
	apiService = `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a.example},
  spec: {group: a.example, version: v1, groupPriorityMinimum: 1, versionPriority: 1}}`
	crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [{name: v1, served: true, storage: true,
  subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
    status: {type: object, properties: {ready: {type: boolean}}},
    spec: {type: object, required: [size, limit], x-kubernetes-validations: [{rule: self.size <= self.limit, message: too big}], properties: {
      size: {type: integer}, limit: {type: integer, default: 5}, description: {type: string, enum: [a, b]},
      port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]},
      bare: {type: object}, open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {inner: {type: object, properties: {a: {type: string}}}}},
      tags: {type: array, items: {type: string}, x-kubernetes-list-type: set},
      parts: {type: object, additionalProperties: {type: object, properties: {count: {type: integer}}}}}}}}}}]}}`
	ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a},
  spec: {rules: [{host: "*.a.example", http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}}`
	netPolicy = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {egress: [{to: [{podSelector: {}}]}]}}`
	scaler    = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {maxReplicas: 2,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}}`
	budget = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 50%}}`
	volume = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi},
  local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}`
	storageClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a}`
	priority     = `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}, value: 1}`
	webhook      = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a},
  webhooks: [{name: a.b.example, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}}]}`
	pullSecret = `{apiVersion: v1, kind: Secret, metadata: {name: a}, type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: e30=}}`
	widget     = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}`

	container  = "spec.containers[0]"
	schemaRoot = "spec.versions[0].schema.openAPIV3Schema"
	specRule   = schemaRoot + ".properties.spec.x-kubernetes-validations[0]"
	route      = "spec.rules[0].http.paths[0]"
)

func parse(t *testing.T, text string) kube.Object {
	t.Helper()
	var d diag.List
	n := yml.ParseOne(&diag.Source{Name: "test.yaml", Text: text}, &d)
	if d.HasErrors() {
		t.Fatal(d)
	}
	return kube.Object{Node: n}
}

// change sets one value of a sound object. want lists the faults as "code path", where $ is the
// path that was set /4 marks one of Helm 4 alone, and ? one that is tolerated.
type change struct{ base, path, value, want string }

func (c change) object(t *testing.T) kube.Object {
	t.Helper()
	path, err := yml.ParsePath(c.path)
	if err != nil {
		t.Fatal(err)
	}
	return kube.Object{Node: parse(t, c.base).Node.Set(path, parse(t, "v: "+c.value).Node.Get("v"))}
}

func changes() []change {
	return []change{
		{pod, container + ".Image", "i", "unknown-field/4 $"},
		{pod, container + ".env", "[{name: A, value: 1}, {name: B, value: yes}]", "wrong-type $[0].value; wrong-type $[1].value"},
		{pod, container + ".env", "[{name: A}, {name: A}]", "invalid-pod/4 $[1]"},
		{pod, container + ".env", "[{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]", "invalid-pod $[0].valueFrom"},
		{pod, container + ".image", "null", "invalid-pod $"},
		{pod, container + ".imagePullPolicy", "always", "invalid-pod $"},
		{pod, container + ".ports", "[{containerPort: 53}, {containerPort: 53, protocol: UDP}]", ""},
		{pod, container + ".ports", "[{containerPort: 53}, {containerPort: 53, protocol: TCP}]", "invalid-pod/4 $[1]"},
		{pod, container + ".ports", "[{name: far-too-long-a-name, containerPort: 70000}]", "invalid-pod $[0].name; invalid-pod $[0].containerPort"},
		{pod, container + ".ports[0].containerPort", `"80"`, "wrong-type $"},
		{pod, container + ".volumeMounts", "[{name: data, mountPath: /a}, {name: date, mountPath: /a}]", "invalid-pod $[1].mountPath; invalid-pod $[1].name"},
		{pod, container + ".resources", "{requests: {cpu: 0.5}, limits: {cpu: 500m, a.example/gpu: 1}}", ""},
		{pod, container + ".resources", "{requests: {cpu: 2}, limits: {cpu: 500m}}", "invalid-pod $.requests.cpu"},
		{pod, container + ".resources.limits.memory", "1GB", "wrong-type $"},
		{pod, container + ".resources.limits.gpu", "1", "invalid-pod $"},
		{pod, container + ".livenessProbe", "{periodSeconds: 1}", "invalid-pod $"},
		{pod, container + ".securityContext", "{privileged: true, allowPrivilegeEscalation: false}", "invalid-pod $.allowPrivilegeEscalation"},
		{pod, "spec.containers", "[]", "invalid-pod $"},
		{pod, "spec.containers", "{name: c}", "wrong-type $"},
		{pod, "spec.initContainers", "[{name: c, image: i}]", "invalid-pod $[0].name"},
		{pod, "spec.tolerations", "[{operator: Exists}, {key: a, operator: Exists, value: b}]", "invalid-pod $[1].value"},
		{pod, container + ".env", `[{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a']"}}}, {name: B, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]`, "invalid-pod $[1].valueFrom.fieldRef.fieldPath"},
		{pod, container + ".envFrom", "[{secretRef: {name: null}}]", "invalid-pod $[0].secretRef.name"},
		{pod, container + ".resources", "{requests: {cpu: 1}, limits: {cpu: null}}", "invalid-pod $.requests.cpu"},
		{pod, container + ".resources", "{limits: {a.example/gpu: 0.5}, claims: [{name: gpu}]}", `invalid-pod $.limits.a\.example/gpu; invalid-pod $.claims[0].name`},
		{pod, container + ".lifecycle", "{postStart: {exec: {}}, preStop: {sleep: {seconds: 1}}}", "invalid-pod $.postStart.exec.command"},
		{pod, "spec.securityContext", "{runAsUser: -1, seccompProfile: {type: runtime/default}}", "invalid-pod $.runAsUser; invalid-pod $.seccompProfile.type"},
		{pod, "spec.volumes[0].secret", "{secretName: a, defaultMode: 0644, items: [{key: a, path: /a, mode: 644}]}", "invalid-pod $.items[0].path; invalid-pod $.items[0].mode"},
		{pod, "spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0]", "{weight: 200}", "invalid-pod $.weight; invalid-pod $.podAffinityTerm.topologyKey"},
		{pod, "spec.topologySpreadConstraints[0]", "{maxSkew: 1, topologyKey: zone}", "invalid-pod $.whenUnsatisfiable"},
		{deployment, "spec.strategy.rollingUpdate", "{maxSurge: 200%, maxUnavailable: 0}", ""},
		{deployment, "spec.strategy.rollingUpdate", "{maxSurge: 0%, maxUnavailable: 0}", "invalid-object $.maxUnavailable"},
		{deployment, "spec.revisionHistoryLimit", "-1", "invalid-object $"},
		{strings.Replace(deployment, "Deployment", "StatefulSet", 1), "spec.revisionHistoryLimit", "-1", ""},
		{deployment, "spec.template.spec.activeDeadlineSeconds", "5", "invalid-object $"},
		{cronJob, "spec.jobTemplate.spec.selector", "{matchLabels: {app: a}}", "invalid-object $"},
		{service, "spec.externalTrafficPolicy", "Local", "invalid-object $"},
		{service, "spec.clusterIP", "none", "invalid-object $"},
		{service, "spec", `{type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [" 10.0.0.0/8", 10.0.0.1]}`, "invalid-object $.loadBalancerSourceRanges[1]"},
		{ingress, "spec.rules[0].host", "a.example:80", "invalid-object $"},
		{ingress, route + ".pathType", "null", "invalid-object $"},
		{ingress, route + ".backend.service.port.name", "http", "invalid-object " + route + ".backend.service.port"},
		{netPolicy, "spec.egress[0].to[0]", "{podSelector: null}", "invalid-object $"},
		{netPolicy, "spec.egress[0].to[1].ipBlock", "{cidr: 10.0.0.0/8, except: [10.1.0.0/16, 11.0.0.0/16]}", "invalid-object $.except[1]"},
		{scaler, "spec.minReplicas", "3", "invalid-object spec.maxReplicas"},
		{scaler, "spec.metrics[0].resource.target.averageUtilization", "null", "invalid-object spec.metrics[0].resource.target"},
		{budget, "spec.minAvailable", `"1"`, "invalid-object $"},
		{volume, "spec.nodeAffinity", "null", "invalid-object $.required.nodeSelectorTerms"},
		{storageClass, "reclaimPolicy", "retain", "invalid-object $"},
		{priority, "value", "2000000000", "invalid-object $"},
		{webhook, "webhooks[0].timeoutSeconds", "60", "invalid-object $"},
		{webhook, "webhooks[0].clientConfig.service.namespace", "null", "invalid-object $"},
		{pullSecret, `data.\.dockerconfigjson`, "YQ==", "invalid-object $"},
		{configMap, "metadata.uid", "a", "invalid-object/4 $"},
		{deployment, "spec.replicas", "-1", "invalid-object $"},
		{deployment, "spec.replicas", "1.5", "wrong-type $"},
		{deployment, "spec.selector", "{}", "invalid-object $"},
		{deployment, "spec.selector.matchLabels.app", "b", "invalid-object $"},
		{deployment, "spec.selector.matchExpressions[0]", "{key: app, operator: NotIn, values: [a]}", "invalid-object $"},
		{deployment, "spec.template.spec.restartPolicy", "Never", "invalid-pod $"},
		{cronJob, "spec.schedule", `"@every 1h"`, ""},
		{cronJob, "spec.schedule", `"0 0 * * 7"`, "invalid-object $"},
		{cronJob, "spec.schedule", `"0 0 * * * *"`, "invalid-object $"},
		{cronJob, "spec.jobTemplate.spec.template.spec.restartPolicy", "null", "invalid-pod $"},
		{cronJob, "metadata.name", strings.Repeat("a", 53), "invalid-object $"},
		{service, "metadata.name", "1a", "invalid-object $"},
		{service, "spec", "{clusterIP: None}", ""},
		{service, "spec.ports[1]", "{port: 80}", "invalid-object $.name; invalid-object $"},
		{service, "spec.ports[0].targetPort", `"80"`, "invalid-object $"},
		{configMap, "metadata.name", "Bad_Name", "invalid-object $"},
		{configMap, "metadata.labels.a", strings.Repeat("a", 64), "invalid-object $"},
		{configMap, "metadata.annotations.a", strings.Repeat("a", maxAnnotationBytes), "invalid-object metadata.annotations"},
		{configMap, "data.a", "true", "wrong-type $"},
		{configMap, "data.a/b", "c", "invalid-object $"},
		{configMap, "data.a", strings.Repeat("a", maxDataBytes+1), "invalid-object data"},
		{secret, "data.a", "plain!", "wrong-type $"},
		{namespace, "metadata.name", "a.b", "invalid-object $"},
		{namespace, `metadata.labels.pod-security\.kubernetes\.io/enforce`, "priviliged", "invalid-object $"},
		{namespace, `metadata.labels.pod-security\.kubernetes\.io/enforced`, "baseline", ""},
		{claim, "spec.resources.requests.storage", "0", "invalid-object $"},
		{role, "rules[0].verbs", "[]", "invalid-object $"},
		{binding, "roleRef.kind", "Role", "invalid-object $"},
		{binding, "subjects[0].namespace", "null", "invalid-object $"},
		{apiService, "metadata.labels.a", "1", "wrong-type $"},
		{crd, "metadata.name", "widget.example.com", "invalid-crd $"},
		{crd, "spec.group", "a.k8s.io", `invalid-crd metadata.name; invalid-crd metadata.annotations.api-approved\.kubernetes\.io`},
		{crd, "spec.versions[0].storage", "false", "invalid-crd spec.versions"},
		{crd, schemaRoot + ".properties.a", "{description: a}", "invalid-crd $.type"},
		{crd, schemaRoot + ".properties.a", "{type: array}", "invalid-crd $.items"},
		{crd, schemaRoot + ".properties.a", `{type: string, pattern: "(?=a)"}`, "invalid-crd $.pattern"},
		{crd, schemaRoot + ".properties.a", "{type: string, oneOf: [{type: string}]}", "invalid-crd $.oneOf[0].type"},
		{crd, schemaRoot + ".properties.a", "{type: string, colour: red}", "unknown-field/4 $.colour"},
		{crd, schemaRoot + ".properties.a", "{type: array, items: {type: string, colour: red}}", ""},
		{crd, "spec.versions[0].additionalPrinterColumns[0]", "{name: A, type: int, jsonPath: .spec.size}", "invalid-crd $.type"},
		{crd, specRule + ".rule", "self.sise > 0", "invalid-crd $"},
		{crd, specRule + ".rule", "self.size", "invalid-crd $"},
		{crd, specRule + ".rule", `"self.parts.all(k, self.parts[k].count > 0) && self.description == oldSelf.description"`, ""},
		{crd, specRule + ".rule", `"self.tags.all(a, self.tags.exists_one(b, a == b))"`, "invalid-crd $"},
		{crd, specRule + ".messageExpression", "self.size", "invalid-crd $"},
		{crd, specRule + ".fieldPath", ".tags", ""},
		{crd, specRule + ".fieldPath", ".tag", "invalid-crd $"},
		{crd, schemaRoot + ".x-kubernetes-validations", `[{rule: "self.metadata.name != 'a'"}, {rule: "self.metadata.namespace != 'a'"}]`, "invalid-crd $[1].rule"},
		{crd, schemaRoot + ".properties.a", listOfRules(10, 1, "self.contains('a')"), ""},
		{crd, schemaRoot + ".properties.a", listOfRules(100, 1, "self.contains('a')"), "invalid-crd $.items.x-kubernetes-validations[0].rule"},
		{crd, schemaRoot + ".properties.a", listOfRules(30, 11, "self.contains('a')"), "invalid-crd " + schemaRoot},
		{crd, schemaRoot + ".properties.a", listOfRules(1, 1, "self == oldSelf"), "invalid-crd $.items.x-kubernetes-validations[0].rule"},
		{widget, "spec.bare.a", "1", "unknown-field? $"},
		{widget, "spec.open", "{any: 1, inner: {b: 1}}", "unknown-field? $.inner.b"},
		{widget, "status.other", "1", "unknown-field/4 $"},
		{widget, "spec.sise", "1", "unknown-field/4 $"},
		{widget, "metadata.lables", "{}", "unknown-field/4 $"},
		{widget, `spec.parts.a\.b.cont`, "1", "unknown-field/4 $"},
		{widget, `spec.parts.a\.b.count`, "x", "invalid-resource $"},
		{widget, "spec.size", "null", "invalid-resource $"},
		{widget, "spec.size", "6", "invalid-resource spec"},
		{widget, "spec.description", "c", "invalid-resource $"},
		{widget, "spec.description", "null", "invalid-resource/4 $"},
		{widget, "spec.parts", "null", "invalid-resource/4 $"},
		{widget, "spec.tags", "null", "invalid-resource/4 $"},
		{widget, "spec.limit", "null", ""},
		{widget, "spec.tags", "[a, a]", "invalid-resource $[1]"},
		{widget, "status.ready", "true", ""},
		{widget, "metadata.name", "A", "invalid-object $"},
	}
}

// listOfRules returns the schema of a list of strings that have the same rule several times.
func listOfRules(maxItems, times int, rule string) string {
	return fmt.Sprintf("{type: array, maxItems: %d, items: {type: string, x-kubernetes-validations: [%s]}}", maxItems, strings.Repeat(`{rule: "`+rule+`"},`, times))
}

func judgeAny(t *testing.T, o kube.Object) []Fault {
	t.Helper()
	if o.APIVersion() == "example.com/v1" {
		return NewDefinition(parse(t, crd)).Judge(o)
	}
	return Builtin(o)
}

func TestFaults(t *testing.T) {
	for _, c := range changes() {
		if faults := judgeAny(t, parse(t, c.base)); faults != nil {
			t.Fatalf("a sound object has faults: %v", faults)
		}
		var got []string
		for _, f := range judgeAny(t, c.object(t)) {
			if f.Tolerated {
				f.Code += "?"
			}
			got = append(got, strings.Replace(fmt.Sprintf("%s/%d %s", f.Code, f.OnlyHelm, f.Path), "/0 ", " ", 1))
		}
		joined := strings.Join(got, "; ")
		want := strings.ReplaceAll(c.want, "$", c.path)
		if joined != want {
			t.Errorf("%s: %.80s\n got %s\nwant %s", c.path, c.value, joined, want)
		}
	}
}

func TestMessages(t *testing.T) {
	for _, c := range []change{
		{deployment, "spec.replica", "1", `spec.replica is not a known field | did you mean "replicas"?`},
		{configMap, "data.a", "1", "data.a must be text, not 1 | put it in quotes"},
		{widget, "spec.limt", "1", `spec.limt is not a known field | did you mean "limit"?`},
		{widget, "spec.size", "6", "spec is invalid: too big | "},
		{widget, "spec.size", "x", `spec.size must be of type integer: "string" | `},
	} {
		if got := judgeAny(t, c.object(t)); len(got) != 1 || got[0].Message+" | "+got[0].Hint != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestDefinitionWithoutSchemaAcceptsAnything(t *testing.T) {
	d := NewDefinition(change{base: crd, path: "spec.versions[0].schema", value: "null"}.object(t))
	if faults := d.Judge(change{base: widget, path: "spec", value: "[1]"}.object(t)); faults != nil {
		t.Error(faults)
	}
}

// Every value in turn takes every wrong shape: nothing may panic, and each fault says something.
func TestMisshapenObjects(t *testing.T) {
	shapes := parse(t, "v: [null, 1, a, [null], [[1]], {a: null}]").Node.Get("v").List()
	for _, base := range []string{pod, deployment, cronJob, service, secret, claim, role, binding, crd, widget, ingress, netPolicy, scaler, volume, webhook, pullSecret} {
		root := parse(t, base).Node
		root.Walk(func(path yml.Path, _ *yml.Node) bool {
			for _, shape := range shapes {
				o := kube.Object{Node: root.Put(path, shape)}
				faults := slices.Concat(judgeAny(t, o), Policy{"restricted", "latest", 34}.Judge(o), NewDefinition(o).Judge(parse(t, widget)))
				if slices.ContainsFunc(faults, func(f Fault) bool { return f.Code == "" || f.Message == "" }) {
					t.Errorf("%s: %s gives %v", path, shape, faults)
				}
			}
			return true
		})
	}
}

func TestPolicy(t *testing.T) {
	privileged := change{base: deployment, path: "spec.template.spec", value: "{hostPID: true, containers: [{name: c, securityContext: {privileged: true}}]}"}.object(t)
	probing := change{base: pod, path: container + ".livenessProbe.tcpSocket", value: "{host: a, port: 1}"}.object(t)
	for _, c := range []struct {
		policy Policy
		object kube.Object
		want   string
	}{
		{Policy{"privileged", "latest", 34}, privileged, ""},
		{Policy{"baseline", "latest", 34}, privileged, "host namespaces (hostPID=true), privileged"},
		{Policy{"baseline", "latest", 34}, parse(t, cronJob), ""},
		{Policy{"restricted", "latest", 34}, parse(t, cronJob), "runAsNonRoot"},
		{Policy{"restricted", "latest", 34}, parse(t, service), ""},
		{Policy{"baseline", "v1.33", 34}, probing, ""},
		{Policy{"baseline", "latest", 33}, probing, ""},
		{Policy{"baseline", "v1.34", 33}, probing, ""},
		{Policy{"baseline", "latest", 34}, probing, "probe"},
	} {
		got := c.policy.Judge(c.object)
		if c.want == "" && got == nil {
			continue
		}
		if c.want == "" || len(got) != 1 || !strings.Contains(got[0].Message, c.want) || !slices.Equal(got[0].Path, PodSpec(c.object)) {
			t.Errorf("%v on a %s: got %v, want %q", c.policy, c.object.Kind(), got, c.want)
		}
	}
}
