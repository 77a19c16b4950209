package update

import "slices"

// upgrade is one row of the table. old and new are laid over base, and a list in them replaces base's.
type upgrade struct {
	name, base, old, new string
	// want is the outcome: ok, replaced, or a word and the start of the path, as in "immutable spec.selector".
	// The words are immutable, conflict and lost.
	want string
	// serverSide and sync are the outcome under those methods, where it is another.
	serverSide, sync string
	// class is the StorageClass of a claim.
	class string
}

const (
	ok       = "ok"
	replaced = "replaced"

	template = `template: {metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: main, image: "a:1"}]}}`
	selector = `selector: {matchLabels: {app: a}}`

	aDeployment = `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 0, ` + selector + `, ` + template + `}}`
	aSet        = `{apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 0, serviceName: a, ` +
		selector + `, ` + template + `}}`
	aJob = `{apiVersion: batch/v1, kind: Job,
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "a:1"}]}}}}`
	aPod     = `{apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: "a:1"}]}}`
	aService = `{apiVersion: v1, kind: Service, spec: {selector: {app: a}, ports: [{name: web, port: 80}]}}`
	aClaim   = `{apiVersion: v1, kind: PersistentVolumeClaim,
		spec: {storageClassName: fixed, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}`
	aSecret  = `{apiVersion: v1, kind: Secret}`
	aBinding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}}`
	aWidget  = `{apiVersion: example.com/v1, kind: Widget, spec: {size: 1}}`

	fixedClass   = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: a.io/b}`
	growingClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a.io/b, allowVolumeExpansion: true,
		metadata: {name: growing, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`

	widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [
		{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
		spec: {type: object, properties: {size: {type: integer}, zone: {type: string, default: east,
		x-kubernetes-validations: [{rule: self == oldSelf, message: is fixed}]}}}}}}}]}}`
)

func container(fields string) string {
	return `{spec: {template: {spec: {containers: [{name: main, image: "a:1", ` + fields + `}]}}}}`
}

func claimTemplate(size, fields string) string {
	return `{spec: {volumeClaimTemplates: [{metadata: {name: data},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: ` + size + `}}, ` + fields + `}}]}}`
}

func upgrades() []upgrade {
	return slices.Concat(workloadUpgrades(), jobAndPodUpgrades(), serviceUpgrades(), claimUpgrades(), otherUpgrades())
}

func workloadUpgrades() []upgrade {
	const first = "spec.template.spec.containers[0]"
	return []upgrade{
		{name: "new image", base: aDeployment, new: container(`imagePullPolicy: Always`), want: ok},
		{
			name: "selector", base: aDeployment, new: `{spec: {selector: {matchLabels: {tier: b}}}}`,
			want: "immutable spec.selector",
		},
		{name: "Recreate from no strategy", base: aDeployment, new: `{spec: {strategy: {type: Recreate}}}`,
			want: ok, serverSide: "conflict spec.strategy"},
		{name: "Recreate with a null", base: aDeployment,
			new:  `{spec: {strategy: {type: Recreate, rollingUpdate: null}}}`,
			want: ok, serverSide: "conflict spec.strategy"},
		{
			name: "Recreate from a spelt-out strategy", base: aDeployment, want: ok,
			old: `{spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}`, new: `{spec: {strategy: {type: Recreate}}}`,
		},
		{
			name: "OnDelete from no strategy", base: aSet, new: `{spec: {updateStrategy: {type: OnDelete}}}`,
			want: "conflict spec.updateStrategy",
		},
		{
			name: "type of a probe", base: aDeployment, want: ok,
			old: container(`livenessProbe: {httpGet: {port: 80}}`),
			new: container(`livenessProbe: {tcpSocket: {port: 80}}`),
		},
		{
			name: "type of a volume", base: aDeployment, want: ok,
			old: `{spec: {template: {spec: {volumes: [{name: a, configMap: {name: a}}]}}}}`,
			new: `{spec: {template: {spec: {volumes: [{name: a, secret: {secretName: a}}]}}}}`,
		},
		{
			name: "type of a volume that had none", base: aDeployment,
			old:  `{spec: {template: {spec: {volumes: [{name: a}]}}}}`,
			new:  `{spec: {template: {spec: {volumes: [{name: a, secret: {secretName: a}}]}}}}`,
			want: ok, serverSide: "conflict spec.template.spec.volumes[0]",
		},
		{
			name: "value to valueFrom", base: aDeployment, want: ok,
			old: container(`env: [{name: A, value: a}]`),
			new: container(`env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]`),
		},
		{
			name: "number of a named port", base: aDeployment, want: ok,
			old: container(`ports: [{name: a, containerPort: 80}]`),
			new: container(`ports: [{name: a, containerPort: 81}]`),
		},
		{
			name: "UDP beside TCP", base: aDeployment,
			old:  container(`ports: [{name: a, containerPort: 53}]`),
			new:  container(`ports: [{name: a, containerPort: 53}, {name: b, containerPort: 53, protocol: UDP}]`),
			want: "lost " + first + ".ports", serverSide: ok,
		},
		{
			name: "a repeated variable, set once", base: aDeployment,
			old:  container(`env: [{name: A, value: a}, {name: B}, {name: A, value: b}]`),
			new:  container(`env: [{name: B}, {name: A, value: b}]`),
			want: "lost " + first + ".env[1]", serverSide: notInstalled,
		},
		{
			name: "the last value of a repeated variable", base: aDeployment,
			old:  container(`env: [{name: A, value: a}, {name: A, value: b}]`),
			new:  container(`env: [{name: A, value: a}, {name: A, value: c}]`),
			want: "lost " + first + ".env[1]", serverSide: notInstalled,
		},
		{
			name: "both values of a repeated variable", base: aDeployment,
			old:  container(`env: [{name: A, value: a}, {name: B, value: a}, {name: A, value: b}]`),
			new:  container(`env: [{name: A, value: c}, {name: B, value: c}, {name: A, value: d}]`),
			want: "conflict " + first + ".env", serverSide: notInstalled,
		},
		{
			name: "beside a repeated variable", base: aDeployment, want: ok, serverSide: notInstalled,
			old: container(`env: [{name: A, value: a}, {name: A, value: b}]`),
			new: container(`env: [{name: A, value: a}, {name: A, value: b}], args: [a]`),
		},
		{name: "service of a set", base: aSet, new: `{spec: {serviceName: b}}`, want: "immutable spec.serviceName"},
		{name: "a default written out", base: aSet, new: `{spec: {podManagementPolicy: OrderedReady}}`, want: ok},
		{name: "a default left out", base: aSet, old: `{spec: {podManagementPolicy: OrderedReady}}`, want: ok},
		{
			name: "a policy left out", base: aSet, old: `{spec: {podManagementPolicy: Parallel}}`,
			want: "immutable spec.podManagementPolicy",
		},
		{
			name: "size of a claim template", base: aSet, old: claimTemplate("1Gi", ""), new: claimTemplate("2Gi", ""),
			want: "immutable spec.volumeClaimTemplates",
		},
		{
			name: "spelling of a claim template", base: aSet, want: ok,
			old: claimTemplate("1Gi", ""), new: claimTemplate("1024Mi", "volumeMode: Filesystem"),
		},
	}
}

func jobAndPodUpgrades() []upgrade {
	const (
		nodes     = `{spec: {template: {spec: {nodeSelector: {a: b}}}}}`
		noLabels  = `{spec: {template: {metadata: {labels: null}}}}`
		tolerates = `{spec: {tolerations: [{key: a, operator: Exists}]}}`
	)
	return []upgrade{
		{name: "label of a Job", base: aJob, new: `{metadata: {labels: {a: b}}, spec: {backoffLimit: 2}}`, want: ok},
		{name: "command of a Job", base: aJob, new: container(`args: [a]`), want: "immutable spec.template",
			sync: replaced},
		{name: "nodes of a started Job", base: aJob, new: nodes, want: "immutable spec.template", sync: replaced},
		{
			name: "nodes of a suspended Job", base: aJob, want: ok, old: `{spec: {suspend: true}}`,
			new: `{spec: {suspend: true, template: {spec: {nodeSelector: {a: b}}}}}`,
		},
		{name: "blank labels of a Job", base: aJob, old: noLabels, new: noLabels, want: "immutable spec",
			serverSide: ok},
		{name: "image of a Pod", base: aPod, new: `{spec: {containers: [{name: main, image: "a:2"}]}}`, want: ok},
		{
			name: "command of a Pod", base: aPod, new: `{spec: {containers: [{name: main, image: "a:1", args: [a]}]}}`,
			want: "immutable spec",
		},
		{name: "a Pod tolerates more", base: aPod, new: tolerates, want: ok},
		{name: "a Pod tolerates less", base: aPod, old: tolerates, want: "immutable spec"},
		{name: "a Pod's account written out", base: aPod, new: `{spec: {serviceAccountName: default}}`, want: ok},
		{
			name: "blank volumes of a Pod", base: aPod, old: `{spec: {volumes: null}}`, new: `{spec: {volumes: null}}`,
			want: "immutable spec", serverSide: ok,
		},
	}
}

func serviceUpgrades() []upgrade {
	const (
		headless = `{spec: {clusterIP: None}}`
		balancer = `{spec: {type: LoadBalancer, externalTrafficPolicy: Local}}`
		external = `{spec: {type: ExternalName, externalName: a.example.com}}`
	)
	return []upgrade{
		{name: "to headless", base: aService, new: headless, want: "immutable spec.clusterIP"},
		{name: "headless left out", base: aService, old: headless, want: ok},
		{name: "headless to NodePort", base: aService, old: headless, new: `{spec: {type: NodePort}}`,
			want: "conflict spec"},
		{name: "blank address", base: aService, new: `{spec: {clusterIP: ""}}`, want: ok},
		{name: "to NodePort", base: aService, new: `{spec: {type: NodePort}}`, want: ok},
		{name: "from NodePort", base: aService, old: `{spec: {type: NodePort}}`, want: ok},
		{name: "from LoadBalancer", base: aService, old: balancer, new: `{spec: {type: ClusterIP}}`, want: ok},
		{name: "to ExternalName", base: aService, old: balancer, new: external, want: ok},
		{name: "from ExternalName", base: aService, old: external, new: headless, want: ok},
		{name: "family written out", base: aService, new: `{spec: {ipFamilies: [IPv4]}}`, want: ok},
		{
			name: "class of a balancer", base: aService, old: balancer, want: "immutable spec.loadBalancerClass",
			new: `{spec: {type: LoadBalancer, loadBalancerClass: a.io/b}}`,
		},
		{
			name: "port of the health check", base: aService, old: balancer, want: "immutable spec.healthCheckNodePort",
			new: `{spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001}}`,
		},
		{name: "number of a port", base: aService, new: `{spec: {ports: [{name: web, port: 81}]}}`, want: ok},
		{
			name: "a port for UDP no more", base: aService, want: ok,
			old: `{spec: {ports: [{name: web, port: 80}, {name: quic, port: 80, protocol: UDP}]}}`,
		},
		{
			name: "a port for TCP no more", base: aService, want: "conflict spec.ports", serverSide: ok,
			old: `{spec: {ports: [{name: quic, port: 80, protocol: UDP}, {name: web, port: 80}]}}`,
			new: `{spec: {ports: [{name: quic, port: 80, protocol: UDP}]}}`,
		},
		{
			name: "a port for UDP too", base: aService, want: "lost spec.ports", serverSide: ok,
			new: `{spec: {ports: [{name: web, port: 80}, {name: quic, port: 80, protocol: UDP}]}}`,
		},
	}
}

func claimUpgrades() []upgrade {
	const (
		size    = "immutable spec.resources.requests.storage"
		noClass = `{spec: {storageClassName: null}}`
		larger  = `{spec: {resources: {requests: {storage: 3Gi}}}}`
		blank   = `{spec: {volumeName: ""}}`
	)
	return []upgrade{
		{name: "spelling of a size", base: aClaim, new: `{spec: {resources: {requests: {storage: 2048Mi}}}}`, want: ok},
		{name: "shrinks", base: aClaim, new: `{spec: {resources: {requests: {storage: 1Gi}}}}`, want: size},
		{name: "cannot grow", base: aClaim, class: fixedClass, new: larger, want: size},
		{
			name: "grows", base: aClaim, class: growingClass, want: ok, old: `{spec: {storageClassName: growing}}`,
			new: `{spec: {storageClassName: growing, resources: {requests: {storage: 3Gi}}}}`,
		},
		{
			name: "grows without a class", base: aClaim, want: size, old: `{spec: {storageClassName: ""}}`,
			new: `{spec: {storageClassName: "", resources: {requests: {storage: 3Gi}}}}`,
		},
		{name: "class", base: aClaim, new: `{spec: {storageClassName: growing}}`,
			want: "immutable spec.storageClassName"},
		{
			name: "default class written out", base: aClaim, class: growingClass, want: ok,
			old: noClass, new: `{spec: {storageClassName: growing}}`,
		},
		{
			name: "blank class", base: aClaim, class: growingClass, old: noClass, new: noClass,
			want: "immutable spec.storageClassName",
		},
		{name: "blank volume", base: aClaim, old: blank, new: blank, want: "immutable spec.volumeName"},
		{name: "blank volume left out", base: aClaim, old: blank, want: "immutable spec.volumeName", serverSide: ok},
	}
}

func otherUpgrades() []upgrade {
	const frozen = `{immutable: true, stringData: {a: a, b: b}}`
	return []upgrade{
		{name: "type of a Secret", base: aSecret, new: `{type: a.io/b}`, want: "immutable type"},
		{
			name: "stringData to data", base: aSecret, want: ok,
			old: frozen, new: `{immutable: true, data: {a: YQ==, b: Yg==}}`,
		},
		{
			name: "frozen value", base: aSecret, old: frozen, new: `{immutable: true, stringData: {a: a, b: c}}`,
			want: "immutable stringData.b",
		},
		{
			name: "frozen key left out", base: aSecret, old: frozen, new: `{immutable: true, stringData: {a: a}}`,
			want: ok, sync: "immutable data",
		},
		{name: "role", base: aBinding, new: `{roleRef: {name: b}}`, want: "immutable roleRef"},
		{name: "group of a role", base: aBinding, new: `{roleRef: {apiGroup: rbac.authorization.k8s.io}}`, want: ok},
		{name: "size of a Widget", base: aWidget, new: `{spec: {size: 2, zone: east}}`, want: ok},
		{name: "zone of a Widget", base: aWidget, new: `{spec: {zone: west}}`, want: "immutable spec.zone"},
		{name: "zone left out", base: aWidget, old: `{spec: {zone: west}}`, want: "immutable spec.zone"},
	}
}
