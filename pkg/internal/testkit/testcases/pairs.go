package testcases

import "strings"

func namespaces() []Pair {
	return []Pair{
		{
			Name: "absent namespace",
			Code: "missing-namespace",
			Says: `namespaces "\S+" not found`,
			Text: configMap("c, namespace: NS-x") + "«¦" + namespace("NS-x") + "»",
		},
		{
			Name:     "chart renders its namespace",
			Code:     "chart-namespace",
			OnlyHelm: 3,
			Says:     "already exists",
			Text:     configMap("c") + "«¦" + file("a.pre") + "»" + namespace("NS"),
		},
		{
			Name: "chart renders an unowned namespace",
			Code: "chart-namespace",
			Says: "invalid ownership",
			Text: namespace("NS-x") + file("existing") + namespace("NS-«x¦y»"),
		},
		{
			Name: "hook namespace",
			Code: "hook-namespace",
			Says: "release a is gone|failed pre-install|being terminated",
			Text: configMap("c") + file("b") + object("v1", "«Namespace¦ConfigMap»", "NS"+preInstall),
		},
		{
			Name: "label of an administrator",
			Code: "namespace-conflict",
			Says: "conflict",
			Text: file("a.pre") + namespace("NS, labels: {team: ml}") +
				file("existing") + namespace("NS, labels: {team: «ops¦ml»}"),
		},
		{
			Name: "misspelt level",
			Code: "invalid-object",
			Says: "must be one of privileged",
			Text: namespace("NS-x, labels: {" + enforce + ": «privilged¦privileged»}"),
		},
	}
}

func duplicates() []Pair {
	const owned = "c, namespace: NS, labels: {app.kubernetes.io/managed-by: Helm}, " +
		"annotations: {meta.helm.sh/release-name: «other¦a», meta.helm.sh/release-namespace: NS}"
	return []Pair{
		{
			Name: "object in two releases",
			Code: "duplicate-object",
			Says: "invalid ownership",
			Text: configMap("c") + file("b") + configMap("«c¦d»"),
		},
		{
			Name:     "object twice in a chart",
			Code:     "duplicate-object",
			OnlyHelm: 3,
			Says:     "already exists",
			Text:     configMap("c") + configMap("«c¦d»"),
		},
		{
			Name:     "object is also a hook",
			Code:     "duplicate-object",
			OnlyHelm: 3,
			Says:     "already exists",
			Text:     configMap("c") + configMap("«c¦d»"+preInstall),
		},
		{
			Name:     "hook that is still there",
			Code:     "duplicate-object",
			OnlyHelm: 3,
			Says:     "already exists",
			Text: configMap(`c, annotations: {helm.sh/hook: "pre-install,post-install", ` +
				`helm.sh/hook-delete-policy: hook-«failed¦succeeded»}`),
		},
		{
			Name: "existing object of another release",
			Code: "duplicate-object",
			Says: "invalid ownership",
			Text: configMap("c") + file("existing") + namespace("NS") + configMap(owned),
		},
		{
			Name: "CRD in crds and later in templates",
			Code: "duplicate-object",
			Says: "invalid ownership",
			Text: file("a/crds/w.yaml") + crd("") + file("b«¦/crds/w.yaml»") + crd(""),
		},
	}
}

func customResources() []Pair {
	const noKind = "no matches for kind"
	crds := file("a/crds/w.yaml")
	return []Pair{
		{
			Name: "CRD beside its resource",
			Code: "missing-crd",
			Says: noKind,
			Text: widget("size: 1") + "«¦" + crds + "»" + crd(""),
		},
		{
			Name: "CRD in a later release",
			Code: "missing-crd",
			Says: noKind,
			Text: file("«b¦a»") + crd("") + file("«a¦b»") + widget("size: 1"),
		},
		{
			Name: "version that the existing CRD lacks",
			Code: "missing-crd",
			Says: noKind,
			Text: object("NS.test/«v2¦v1»", "Widget", "w") + file("existing") + crd(""),
		},
		{
			Name:     "existing CRD is older",
			Code:     "invalid-resource",
			OnlyHelm: 3,
			Says:     "less than or equal to",
			Text:     widget("size: «7¦3»") + crds + crd(", maximum: 9") + file("existing") + crd(", maximum: 5"),
		},
		{
			Name:     "existing CRD is looser",
			Code:     "invalid-resource",
			OnlyHelm: 4,
			Says:     "less than or equal to",
			Text: file("a/crds/w.yaml") + crd(", maximum: 5") +
				file("b") + widget("size: «7¦3»") +
				file("existing") + crd(", maximum: 9"),
		},
		{
			Name:     "unknown field in a resource",
			Code:     "unknown-field",
			OnlyHelm: 4,
			Says:     "field not declared",
			Text:     widget("«sise¦size»: 1") + crds + crd(""),
		},
		{
			Name: "wrong type in a resource",
			Code: "invalid-resource",
			Says: "must be of type integer|expected numeric",
			Text: widget("size: «big¦1»") + crds + crd(""),
		},
		{
			Name: "CEL rule",
			Code: "invalid-resource",
			Says: "must be even",
			Text: widget("size: «3¦4»") + crds +
				crd(`, x-kubernetes-validations: [{rule: "self % 2 == 0", message: must be even}]`),
		},
		{
			Name: "CRD with a wrong default",
			Code: "invalid-crd",
			Says: "default",
			Text: crd(", default: «big¦1»"),
		},
	}
}

func builtinKinds() []Pair {
	return []Pair{
		{
			Name:     "unknown field",
			Code:     "unknown-field",
			OnlyHelm: 4,
			Says:     "field not declared",
			Text:     configMap("c", "«date¦data»: {k: v}"),
		},
		{
			Name: "wrong type",
			Code: "wrong-type",
			Says: "cannot unmarshal|expected string",
			Text: configMap("c", `data: {k: «1¦"1"»}`),
		},
		{
			Name: "removed API",
			Code: "unserved-api",
			Says: "no matches for kind",
			Text: object("policy/v1«beta1¦»", "PodDisruptionBudget", "p", "spec: {maxUnavailable: 1}"),
		},
		{
			Name: "object name",
			Code: "invalid-object",
			Says: "RFC 1123",
			Text: configMap("«Bad_Name¦good.name»"),
		},
		{
			Name: "Service name",
			Code: "invalid-object",
			Says: "1035",
			Text: object("v1", "Service", "«1a¦a1»", "spec: {ports: [{port: 80}]}"),
		},
		{
			Name: "namespace name",
			Code: "invalid-object",
			Says: "must not contain dots",
			Text: namespace("NS«.¦-»x"),
		},
		{
			Name: "long label",
			Code: "invalid-object",
			Says: "no more than 63",
			Text: configMap("c, labels: {k: «x¦»" + strings.Repeat("x", 63) + "}"),
		},
		{
			Name: "numeric label",
			Code: "wrong-type",
			Says: "cannot unmarshal number|expected string",
			Text: configMap(`c, labels: {k: «1¦"1"»}`),
		},
		{
			Name: "selector without values",
			Code: "invalid-object",
			Says: "must be specified",
			Text: object("networking.k8s.io/v1", "NetworkPolicy", "p",
				"spec: {podSelector: {matchExpressions: [{key: k, operator: «In¦Exists»}]}}"),
		},
	}
}

func pods() []Pair {
	const refused = "violates PodSecurity"
	open := ", labels: {" + enforce + ": privileged}"
	return []Pair{
		{
			Name:     "duplicate env",
			Code:     "invalid-pod",
			OnlyHelm: 4,
			Says:     "duplicate entries",
			Text: workload("Deployment",
				"containers: [{name: c, image: i, env: [{name: A, value: x}, {name: «A¦B», value: z}]}]"),
		},
		{
			Name: "mount without its volume",
			Code: "invalid-pod",
			Says: "Not found",
			Text: workload("Deployment", "volumes: [{name: «u¦v», emptyDir: {}}], "+
				"containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]"),
		},
		{
			Name: "selector misses its template",
			Code: "invalid-object",
			Says: "does not match template",
			Text: strings.Replace(workload("Deployment", plainContainer), "app: w", "app: «x¦w»", 1),
		},
		{
			Name: "privileged Pod",
			Code: "pod-security",
			Says: refused,
			Text: pod(privilegedContainer) + "«¦" + file("a.pre") + namespace("NS"+open) + "»",
		},
		{
			Name:   "privileged DaemonSet",
			Code:   "pod-security",
			Stalls: true,
			Says:   refused,
			Text:   workload("DaemonSet", privilegedIfFaulty),
		},
		{
			Name:   "StatefulSet that nothing waits for",
			Code:   "pod-security",
			Stalls: true,
			Says:   refused,
			Text: workload("StatefulSet", "hostNetwork: «true¦false», "+plainContainer) +
				file("a.entry") + "install: {wait: false}",
		},
		{
			Name:   "privileged hook Job",
			Code:   "pod-security",
			Stalls: true,
			Says:   refused,
			Text:   job(preInstall, privilegedIfFaulty),
		},
		{
			Name: "existing restricted namespace",
			Code: "pod-security",
			Says: refused,
			Text: pod(plainContainer) +
				file("existing") + namespace("NS, labels: {"+enforce+": «restricted¦baseline»}"),
		},
		{
			Name:   "absent ServiceAccount",
			Code:   "missing-reference",
			Stalls: true,
			Says:   "serviceaccount .* not found",
			Text:   workload("Deployment", "serviceAccountName: s, "+plainContainer) + account("«t¦s»"),
		},
		{
			Name:   "hook before its ServiceAccount",
			Code:   "missing-reference",
			Stalls: true,
			Says:   "serviceaccount .* not found",
			Text: job(", annotations: {helm.sh/hook: «pre¦post»-install}", "serviceAccountName: s, "+plainContainer) +
				account("s"),
		},
		{
			Name:   "hooks of one weight",
			Code:   "missing-reference",
			Stalls: true,
			Says:   "serviceaccount .* not found",
			Text:   job(preInstall, "serviceAccountName: «x¦w», "+plainContainer) + account("«x¦w»"+preInstall),
		},
		{
			Name: "absent PriorityClass",
			Code: "missing-reference",
			Says: "no PriorityClass",
			Text: pod("priorityClassName: NS, "+plainContainer) +
				object("scheduling.k8s.io/v1", "PriorityClass", "NS«-x¦»", "value: 1"),
		},
		{
			Name: "Pod before its RuntimeClass",
			Code: "missing-reference",
			Says: "RuntimeClass .* not found",
			Text: pod("runtimeClassName: NS, "+plainContainer) + "«¦" +
				file("a.pre") + "»" + object("node.k8s.io/v1", "RuntimeClass", "NS", "handler: h"),
		},
	}
}

func charts() []Pair {
	return []Pair{
		{
			Name: "large unused file",
			Code: "release-size",
			Says: "Too long",
			Text: file("a/charts/sub/Chart.yaml") + "{apiVersion: v2, name: sub, version: 1.0.0}" +
				file("a/«¦charts/sub/»blob") + "NOISE(900)",
		},
		{
			Name: "large template is stored twice",
			Code: "release-size",
			Says: "Too long",
			Text: configMap("c", `data: {k: "NOISE(«450¦300»)"}`),
		},
		{
			Name: "kubeVersion",
			Code: "kube-version",
			Says: "chart requires kubeVersion",
			Text: file("a/Chart.yaml") + `kubeVersion: ">=1.«35¦34».0-0"`,
		},
		{
			Name: "values schema",
			Code: "values-schema",
			Says: "don't meet the specifications",
			Text: file("a/values.schema.json") + `{"properties": {"size": {"type": "integer"}}}` +
				file("a.ref") + "overrides: {size: «big¦1»}",
		},
		{
			Name: "required value",
			Code: "template",
			Says: "size is needed",
			Text: configMap("c", `data: {k: {{ required "size is needed" .Values.size }} }`) +
				file("a.ref") + "overrides: {«sise¦size»: big}",
		},
		{
			Name: "lookup in an absent API",
			Code: "unserved-api",
			Says: "error calling lookup",
			Text: configMap("c", `data: {k: "{{ len (lookup "«NS.test¦apps»/v1" "Deployment" "NS" "w") }}"}`),
		},
		{
			Name: "List without items",
			Code: "template",
			Says: "invalid object to validate",
			Text: configMap("c") + "---\n{apiVersion: v1, kind: List, items: «null¦[]»}",
		},
		{
			Name: "braces of another language",
			Code: "template",
			Says: "undefined variable",
			Text: file("a/«templates¦files»/rule.yaml") + configMap("c", `data: {k: "{{ $labels.x }}"}`) +
				file("a") + `{{ .Files.Get "files/rule.yaml" }}`,
		},
	}
}
