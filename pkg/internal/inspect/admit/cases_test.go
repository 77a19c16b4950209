package admit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Paths in the sound objects.
const (
	container  = "spec.containers[0]"
	schemaRoot = "spec.versions[0].schema.openAPIV3Schema"
	specRule   = schemaRoot + ".properties.spec.x-kubernetes-validations[0]"
	route      = "spec.rules[0].http.paths[0]"
)

// change sets one value of a sound object.
type change struct {
	base, path, value string
	// want lists the faults as "CODE PATH", where $ stands for the path that was set. After the code,
	// ? marks a fault that is tolerated, and /4 one of Helm 4 alone.
	want string
}

func (c change) object(t *testing.T) kube.Object {
	t.Helper()
	path, err := yml.ParsePath(c.path)
	if err != nil {
		t.Fatal(err)
	}
	value := parse(t, "v: "+c.value).Node.Get("v")
	return kube.Object{Node: parse(t, c.base).Node.Set(path, value)}
}

// changes is the table of both TestFaults and TestServerAgrees.
func changes() []change {
	return slices.Concat(
		podChanges(), workloadChanges(), networkChanges(), otherChanges(), crdChanges(), customResourceChanges(),
		metadataChanges(), quotaChanges(), plumbingChanges(),
	)
}

func metadataChanges() []change {
	const owners = "metadata.ownerReferences"
	return []change{
		{configMap, "metadata.finalizers", "[cleanup, orphan, a.io/b]", "invalid-object $[0]"},
		{configMap, owners, "[{apiVersion: v1, kind: Pod, name: p}]", "invalid-object $[0].uid"},
		{configMap, owners, "[{apiVersion: v1, kind: Pod, name: p, uid: u}]", ""},
	}
}

func quotaChanges() []change {
	const quota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {pods: 1}}}`
	const limits = `
{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}`
	return []change{
		{quota, "spec.hard.gpu", "1", "invalid-object $"},
		{quota, "spec.hard", "{requests.nvidia.com/gpu: 1, requests.hugepages-2Mi: 2Mi, limits.cpu: 1}", ""},
		{
			quota, "spec.scopeSelector.matchExpressions", "[{scopeName: PriorityClass, operator: In}]",
			"invalid-object $[0].values",
		},
		{limits, "spec.limits[0].min.cpu", "2", "invalid-object $"},
		{limits, "spec.limits[0].min.cpu", "500m", ""},
	}
}

func plumbingChanges() []change {
	const (
		driver    = `{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: a}, spec: {}}`
		endpoints = `{apiVersion: v1, kind: Endpoints, metadata: {name: a}}`
		slice     = `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv4}`
	)
	const class = `
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: a}, spec: {controller: a.io/b}}`
	const indexedJob = `
apiVersion: batch/v1
kind: Job
metadata: {name: a}
spec: {completionMode: Indexed, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}`
	const policyBinding = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: a}
spec: {policyName: a, validationActions: [Deny]}`
	const apiService = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.a.io}
spec: {group: a.io, version: v1, groupPriorityMinimum: 1, versionPriority: 1}`
	return []change{
		{apiService, "metadata.name", "metrics", "invalid-object $"},
		{apiService, "spec.versionPriority", "2", ""},
		{driver, "spec.fsGroupPolicy", "file", "invalid-object $"},
		{class, "spec.controller", "nginx", "invalid-object $"},
		{endpoints, "subsets", "[{addresses: [{ip: db.example.com}]}]", "invalid-object $[0].addresses[0].ip"},
		{slice, "endpoints", "[{addresses: [db.example.com]}]", "invalid-object $[0].addresses[0]"},
		{slice, "endpoints", "[{addresses: [10.0.0.1]}]", ""},
		{slice, "endpoints", "[{addresses: [10.0.0.1, 10.0.0.1]}]", "invalid-object/4 $[0].addresses[1]"},
		{secret, "type", "kubernetes.io/basic-auth", "invalid-object data.password; invalid-object data.username"},
		{claim, "spec.accessModes", "[ReadWriteOnce, ReadWriteOncePod]", "invalid-object $"},
		{indexedJob, "spec.parallelism", "2", "invalid-object spec.completions"},
		{policyBinding, "spec.validationActions", "null", "invalid-object $"},
	}
}

func podChanges() []change {
	return []change{
		{pod, container + ".Image", "i", "unknown-field/4 $"},
		{
			pod, container + ".env", "[{name: A, value: 1}, {name: B, value: yes}]",
			"wrong-type $[0].value; wrong-type $[1].value",
		},
		{pod, container + ".env", "[{name: A}, {name: A}]", "invalid-pod/4 $[1]"},
		{
			pod, container + ".env", "[{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]",
			"invalid-pod $[0].valueFrom",
		},
		{pod, container + ".image", "null", "invalid-pod $"},
		{pod, container + ".imagePullPolicy", "always", "invalid-pod $"},
		{pod, container + ".ports", "[{containerPort: 53}, {containerPort: 53, protocol: UDP}]", ""},
		{pod, container + ".ports", "[{containerPort: 53}, {containerPort: 53, protocol: TCP}]", "invalid-pod/4 $[1]"},
		{
			pod, container + ".ports", "[{name: far-too-long-a-name, containerPort: 70000}]",
			"invalid-pod $[0].containerPort; invalid-pod $[0].name",
		},
		{pod, container + ".ports[0].containerPort", `"80"`, "wrong-type $"},
		{
			pod, container + ".volumeMounts", "[{name: data, mountPath: /a}, {name: date, mountPath: /a}]",
			"invalid-pod $[1].mountPath; invalid-pod $[1].name",
		},
		{pod, container + ".resources", "{requests: {cpu: 0.5}, limits: {cpu: 500m, a.example/gpu: 1}}", ""},
		{pod, container + ".resources", "{requests: {cpu: 2}, limits: {cpu: 500m}}", "invalid-pod $.requests.cpu"},
		{pod, container + ".resources.limits.memory", "1GB", "wrong-type $"},
		{pod, container + ".resources.limits.gpu", "1", "invalid-pod $"},
		{pod, container + ".livenessProbe", "{periodSeconds: 1}", "invalid-pod $"},
		{
			pod, container + ".securityContext", "{privileged: true, allowPrivilegeEscalation: false}",
			"invalid-pod $.allowPrivilegeEscalation",
		},
		{pod, container + ".resources", "{requests: {cpu: 0.0009}, limits: {cpu: 0.0001}}", ""},
		{pod, "spec.containers", "[]", "invalid-pod $"},
		{pod, "spec.containers", "{name: c}", "wrong-type $"},
		{pod, "spec.initContainers", "[{name: c, image: i}]", "invalid-pod $[0].name"},
		{
			pod, "spec.tolerations", "[{operator: Exists}, {key: a, operator: Exists, value: b}]",
			"invalid-pod $[1].value",
		},
		{
			pod, container + ".env",
			`[{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a']"}}}, ` +
				`{name: B, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]`,
			"invalid-pod $[1].valueFrom.fieldRef.fieldPath",
		},
		{pod, container + ".envFrom", "[{secretRef: {name: null}}]", "invalid-pod $[0].secretRef.name"},
		{pod, container + ".resources", "{requests: {cpu: 1}, limits: {cpu: null}}", "invalid-pod $.requests.cpu"},
		{
			pod, container + ".resources", "{limits: {a.example/gpu: 0.5}, claims: [{name: gpu}]}",
			`invalid-pod $.claims[0].name; invalid-pod $.limits.a\.example/gpu`,
		},
		{
			pod, container + ".lifecycle", "{postStart: {exec: {}}, preStop: {sleep: {seconds: 1}}}",
			"invalid-pod $.postStart.exec.command",
		},
		{
			pod, "spec.securityContext", "{runAsUser: -1, seccompProfile: {type: runtime/default}}",
			"invalid-pod $.runAsUser; invalid-pod $.seccompProfile.type",
		},
		{
			pod, "spec.volumes[0].secret",
			"{secretName: a, defaultMode: 0644, items: [{key: a, path: /a, mode: 644}]}",
			"invalid-pod $.items[0].mode; invalid-pod $.items[0].path",
		},
		{
			pod, "spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0]", "{weight: 200}",
			"invalid-pod $.podAffinityTerm.topologyKey; invalid-pod $.weight",
		},
		{
			pod, "spec.topologySpreadConstraints[0]", "{maxSkew: 1, topologyKey: zone}",
			"invalid-pod $.whenUnsatisfiable",
		},
	}
}

func workloadChanges() []change {
	return []change{
		{deployment, "spec.strategy.rollingUpdate", "{maxSurge: 200%, maxUnavailable: 0}", ""},
		{
			deployment, "spec.strategy.rollingUpdate", "{maxSurge: 0%, maxUnavailable: 0}",
			"invalid-object $.maxUnavailable",
		},
		{deployment, "spec.revisionHistoryLimit", "-1", "invalid-object $"},
		{strings.Replace(deployment, "Deployment", "StatefulSet", 1), "spec.revisionHistoryLimit", "-1", ""},
		{deployment, "spec.template.spec.activeDeadlineSeconds", "5", "invalid-pod $"},
		{cronJob, "spec.jobTemplate.spec.selector", "{matchLabels: {app: a}}", "invalid-object $"},
		{scaler, "spec.minReplicas", "3", "invalid-object spec.maxReplicas"},
		{
			scaler, "spec.metrics[0].resource.target.averageUtilization", "null",
			"invalid-object $",
		},
		{budget, "spec.minAvailable", `"1"`, "invalid-object $"},
		{deployment, "spec.replicas", "-1", "invalid-object $"},
		{deployment, "spec.replicas", "1.5", "wrong-type $"},
		{deployment, "spec.selector", "{}", "invalid-object $"},
		{deployment, "spec.selector.matchLabels.app", "b", "invalid-object $"},
		{
			deployment, "spec.selector.matchExpressions[0]", "{key: app, operator: NotIn, values: [a]}",
			"invalid-object spec.selector",
		},
		{deployment, "spec.template.spec.restartPolicy", "Never", "invalid-pod $"},
		{cronJob, "spec.schedule", `"@every 1h"`, ""},
		{cronJob, "spec.timeZone", "Europe/Berlin", ""},
		{cronJob, "spec.timeZone", "Europe/Berln", "invalid-object $"},
		{cronJob, "spec.timeZone", "Local", "invalid-object $"},
		{cronJob, "spec.schedule", `"0 0 * * 7"`, "invalid-object $"},
		{cronJob, "spec.schedule", `"0 0 * * * *"`, "invalid-object $"},
		{cronJob, "spec.jobTemplate.spec.template.spec.restartPolicy", "null", "invalid-pod $"},
		{cronJob, "metadata.name", strings.Repeat("a", 53), "invalid-object $"},
	}
}

func networkChanges() []change {
	return []change{
		{service, "spec.externalTrafficPolicy", "Local", "invalid-object $"},
		{service, "spec.clusterIP", "none", "invalid-object $"},
		{
			service, "spec",
			`{type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [" 10.0.0.0/8", 10.0.0.1]}`,
			"invalid-object $.loadBalancerSourceRanges[1]",
		},
		{ingress, "spec.rules[0].host", "a.example:80", "invalid-object $"},
		{ingress, route + ".pathType", "null", "invalid-object $"},
		{ingress, route + ".backend.service.port.name", "http", "invalid-object " + route + ".backend"},
		{netPolicy, "spec.egress[0].to[0]", "{podSelector: null}", "invalid-object $"},
		{
			netPolicy, "spec.egress[0].to[1].ipBlock", "{cidr: 10.0.0.0/8, except: [10.1.0.0/16, 11.0.0.0/16]}",
			"invalid-object $.except[1]",
		},
		{service, "metadata.name", "1a", "invalid-object $"},
		{service, "spec", "{clusterIP: None}", ""},
		{service, "spec.ports[1]", "{port: 80}", "invalid-object $; invalid-object $.name"},
		{service, "spec.ports[0].targetPort", `"80"`, "invalid-object $"},
	}
}

func otherChanges() []change {
	return []change{
		{volume, "spec.nodeAffinity", "null", "invalid-object $"},
		{storageClass, "reclaimPolicy", "retain", "invalid-object $"},
		{priority, "value", "2000000000", "invalid-object $"},
		{priority, "value", "2147483648", "wrong-type/3 $"},
		{deployment, "spec.replicas", "2147483648", "wrong-type/3 $; invalid-object $"},
		{pod, "spec.imagePullSecrets", "[null]", "invalid-pod/4 $[0]"},
		{webhook, "webhooks[0].timeoutSeconds", "60", "invalid-object $"},
		{webhook, "webhooks[0].clientConfig.service.namespace", "null", "invalid-object $"},
		{pullSecret, `data.\.dockerconfigjson`, "YQ==", "invalid-object $"},
		{configMap, "metadata.uid", "a", "invalid-object/4 $"},
		{configMap, "metadata.name", "Bad_Name", "invalid-object $"},
		{configMap, "metadata.labels.a", strings.Repeat("a", 64), "invalid-object $"},
		{
			configMap, "metadata.annotations.a", strings.Repeat("a", maxAnnotationBytes),
			"invalid-object metadata.annotations",
		},
		{configMap, "data.a", "true", "wrong-type $"},
		{configMap, "data.a/b", "c", "invalid-object $"},
		{configMap, "data.a", strings.Repeat("a", 1<<20+1), "invalid-object data"},
		{secret, "data.a", "plain!", "wrong-type $"},
		{namespace, "metadata.name", "a.b", "invalid-object $"},
		{namespace, `metadata.labels.pod-security\.kubernetes\.io/enforce`, "priviliged", "invalid-object $"},
		{namespace, `metadata.labels.pod-security\.kubernetes\.io/enforced`, "baseline", ""},
		{claim, "spec.resources.requests.storage", "0", "invalid-object $"},
		{role, "rules[0].verbs", "[]", "invalid-object $"},
		{binding, "roleRef.kind", "Role", "invalid-object $"},
		{binding, "subjects[0].namespace", "null", "invalid-object $"},
		{apiService, "metadata.labels.a", "1", "wrong-type $"},
	}
}

func crdChanges() []change {
	return []change{
		{crd, "metadata.name", "widget.example.com", "invalid-crd $"},
		{
			crd, "spec.group", "a.k8s.io",
			`invalid-crd metadata.name; invalid-crd metadata.annotations.api-approved\.kubernetes\.io`,
		},
		{crd, "spec.versions[0].storage", "false", "invalid-crd spec.versions"},
		{crd, schemaRoot + ".properties.a", "{description: a}", "invalid-crd $.type"},
		{crd, schemaRoot + ".properties.a", "{type: array}", "invalid-crd $.items"},
		{crd, schemaRoot + ".properties.a", `{type: string, pattern: "(?=a)"}`, "invalid-crd $.pattern"},
		{crd, schemaRoot + ".properties.a", "{type: string, oneOf: [{type: string}]}", "invalid-crd $.oneOf[0].type"},
		{crd, schemaRoot + ".properties.a", "{type: string, colour: red}", "unknown-field/4 $.colour"},
		{crd, schemaRoot + ".properties.a", "{type: array, items: {type: string, colour: red}}", ""},
		{
			crd, "spec.versions[0].additionalPrinterColumns[0]", "{name: A, type: int, jsonPath: .spec.size}",
			"invalid-crd $.type",
		},
		{crd, specRule + ".rule", "self.sise > 0", "invalid-crd $"},
		{crd, specRule + ".rule", "self.size", "invalid-crd $"},
		{
			crd, specRule + ".rule",
			`"self.parts.all(k, self.parts[k].count > 0) && self.description == oldSelf.description"`,
			"",
		},
		{crd, specRule + ".rule", `"self.tags.all(a, self.tags.exists_one(b, a == b))"`, "invalid-crd $"},
		{crd, specRule + ".messageExpression", "self.size", "invalid-crd $"},
		{crd, specRule + ".fieldPath", ".tags", ""},
		{crd, specRule + ".fieldPath", ".tag", "invalid-crd $"},
		{
			crd, schemaRoot + ".x-kubernetes-validations",
			`[{rule: "self.metadata.name != 'a'"}, {rule: "self.metadata.namespace != 'a'"}]`,
			"invalid-crd $[1].rule",
		},
		{crd, schemaRoot + ".properties.a", listOfRules(10, 1, "self.contains('a')"), ""},
		{
			crd, schemaRoot + ".properties.a", listOfRules(100, 1, "self.contains('a')"),
			"invalid-crd $.items.x-kubernetes-validations[0].rule",
		},
		{crd, schemaRoot + ".properties.a", listOfRules(30, 11, "self.contains('a')"), "invalid-crd " + schemaRoot},
		{
			crd, schemaRoot + ".properties.a", listOfRules(1, 1, "self == oldSelf"),
			"invalid-crd $.items.x-kubernetes-validations[0].rule",
		},
	}
}

func customResourceChanges() []change {
	return []change{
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
	const schema = "{type: array, maxItems: %d, items: {type: string, x-kubernetes-validations: [%s]}}"
	return fmt.Sprintf(schema, maxItems, strings.Repeat(`{rule: "`+rule+`"},`, times))
}
