package testcases

func workloadUpdates() []UpgradePair {
	const statefulSetSpec = "updates to statefulset spec"
	return []UpgradePair{
		{
			Name: "Deployment selector", Want: allFail(), Says: immutable, Quick: true,
			Text: selecting("Deployment", "matchLabels: {‹app: w→«app: w, tier: t¦\"app\": 'w'»›}", "replicas: 0"),
		},
		{
			Name: "DaemonSet selector as an expression", Want: allFail(), Says: immutable,
			Text: selecting("DaemonSet", "‹matchLabels: {app: w}→«matchExpressions: "+
				"[{key: app, operator: In, values: [w]}]¦matchLabels: {app: w}, matchExpressions: []»›", ""),
		},
		{
			Name: "StatefulSet claim size", Want: allFail(), Says: statefulSetSpec,
			Text: idle("StatefulSet", "volumeClaimTemplates: [{metadata: {name: v}, spec: "+
				"{accessModes: [ReadWriteOnce], resources: {requests: {storage: ‹1Gi→«1000Mi¦1024Mi»›}}}}]"),
		},
		{
			Name: "StatefulSet claim labels", Want: allFail(), Says: statefulSetSpec,
			Text: idle("StatefulSet", "volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, "+
				"metadata: {name: v, labels: {chart: ‹v1→«v2¦v1»›}}, spec: {‹→volumeMode: Filesystem, ›"+oneGi+"}}]"),
		},
		{
			Name: "StatefulSet service name", Want: allFail(), Says: statefulSetSpec,
			Text: idle("StatefulSet", "serviceName: ‹w→«headless¦w», minReadySeconds: 5›"),
		},
		{
			Name: "StatefulSet management policy left out", Want: allFail(), Says: statefulSetSpec,
			Text: idle("StatefulSet", removed("podManagementPolicy: «Parallel¦OrderedReady»")),
		},
		{
			Name: "Job image", Want: helmFails(), Says: immutable,
			Text: imageJob("w‹→«¦-2»›", "‹i→j›", ""),
		},
		{
			Name: "Job completions", Want: helmFails(), Says: immutable,
			Text: imageJob("w", "i", added("completions: «2¦1», completionMode: NonIndexed")),
		},
		{
			Name: "Pod arguments", Want: allFail(), Says: "pod updates may not change",
			Text: pod("containers: [{name: c, image: ‹i→j›, args: [‹a→«b¦a»›]}]"),
		},
		{
			Name: "Pod deadline", Want: allFail(), Says: "less than or equal to previous",
			Text: pod(plainContainer + ", activeDeadlineSeconds: ‹9000→«9900¦8000»›"),
		},
	}
}

func serviceUpdates() []UpgradePair {
	const setOnce = "may not change once set"
	return []UpgradePair{
		{
			Name: "Service becomes headless", Want: allFail(), Says: setOnce,
			Text: service(added(`clusterIP: «None¦""»`)),
		},
		{
			Name: "Service address", Want: allFail(), Says: setOnce,
			Text: service("‹clusterIP: 10.96.0.NUM→«clusterIP: 10.96.1.NUM¦»›"),
		},
		{
			Name: "load balancer class", Want: allFail(), Says: setOnce,
			Text: service("type: ‹LoadBalancer, loadBalancerClass: lb.test/a→«LoadBalancer¦NodePort»›"),
		},
		{
			Name: "traffic policy of a Service that turns internal", Want: allFail(), Says: "externalTrafficPolicy",
			Text: service("type: ‹NodePort→ClusterIP›, externalTrafficPolicy: ‹Local→«Cluster¦Local»›"),
		},
		{
			Name: "renamed Service keeps its node port", Want: allFail(), Says: "already allocated",
			Text: object("v1", "Service", "‹w→x›",
				"spec: {type: NodePort, ports: [{port: 80, ‹nodePort: 300NUM→«nodePort: 300NUM¦»›}]}"),
		},
		{
			Name: "IngressClass controller", Want: allFail(), Says: immutable,
			Text: object("networking.k8s.io/v1", "IngressClass", "NS",
				"spec: {controller: lb.test/‹a→«b¦a», parameters: {kind: Options, name: o}›}"),
		},
		{
			Name: "EndpointSlice address type", Want: allFail(), Says: immutable,
			Text: object("discovery.k8s.io/v1", "EndpointSlice", "w",
				"addressType: ‹IPv4→«IPv6¦IPv4»›", "endpoints: []", "ports: [{port: ‹80→81›}]"),
		},
	}
}

func configUpdates() []UpgradePair {
	return []UpgradePair{
		{
			Name: "immutable ConfigMap", Want: allFail(), Says: immutable,
			Text: configMap("c", "immutable: ‹«true¦false»→true›", "data: {k: ‹a→b›}"),
		},
		{
			Name: "ConfigMap stops being immutable", Want: allFail(), Says: immutable,
			Text: configMap("c", removed("immutable: «true¦false»"), "data: {k: a}"),
		},
		{
			Name: "Secret type", Want: allFail(), Says: immutable,
			Text: object("v1", "Secret", "s", added("type: «kubernetes.io/basic-auth¦Opaque»"),
				"data: {username: YQ==}"),
		},
		{
			Name: "immutable Secret is encoded", Want: allFail(), Says: immutable,
			Text: object("v1", "Secret", "s", "immutable: true", "‹stringData: {k: a}→data: {k: «Yg==¦YQ==»}›"),
		},
	}
}

func storageUpdates() []UpgradePair {
	const onNode = "nodeAffinity: {required: {nodeSelectorTerms: " +
		"[{matchExpressions: [{key: zone, operator: In, values: [‹a→b›]}]}]}}"
	return []UpgradePair{
		{
			Name: "claim shrinks", Want: allFail(), Says: "can not be less than",
			Text: boundClaim("‹2Gi→«1Gi¦2048Mi»›", "true"),
		},
		{
			Name: "claim grows in a class that cannot", Want: allFail(), Says: "must support resize",
			Text: boundClaim("‹2Gi→3Gi›", "«false¦true»"),
		},
		{
			Name: "claim class", Want: allFail(), Says: immutable,
			Text: claim("", oneGi+", storageClassName: ‹slow→«fast¦slow», volumeMode: Filesystem›"),
		},
		{
			Name: "volume source", Want: allFail(), Says: immutable,
			Text: volume("csi: {driver: disk.test, volumeHandle: ‹h→«g¦h»›}‹→, mountOptions: [ro]›"),
		},
		{
			Name: "volume node affinity", Want: allFail(), Says: immutable,
			Text: volume("csi: {driver: disk.test, volumeHandle: h}, «" + onNode + "¦" +
				"‹→nodeAffinity: {required: {nodeSelectorTerms: " +
				"[{matchExpressions: [{key: z, operator: Exists}]}]}}›»"),
		},
		{
			Name: "StorageClass parameters", Want: allFail(), Says: "updates to parameters are forbidden|immutable",
			Text: storageClass("parameters: {type: ‹hdd→«ssd¦hdd»›}" + added("\nallowVolumeExpansion: true")),
		},
		{
			// To this rule of the server, an empty map is not an absent one.
			Name: "StorageClass gains empty parameters", Want: allFail(), Says: "updates to parameters|immutable",
			Text: storageClass(added("«parameters: {}¦mountOptions: []»")),
		},
		{
			Name: "StorageClass reclaim policy", Want: allFail(), Says: "updates to reclaimPolicy|immutable",
			Text: storageClass(added("reclaimPolicy: «Retain¦Delete»\nvolumeBindingMode: Immediate")),
		},
		{
			Name: "CSIDriver attachment", Want: allFail(), Says: immutable,
			Text: object("storage.k8s.io/v1", "CSIDriver", "NS",
				"spec: {‹→attachRequired: «false¦true», ›podInfoOnMount: ‹false→true›}"),
		},
		{
			Name: "VolumeAttributesClass parameters", Want: allFail(), Says: "updates to parameters|immutable",
			Text: object("storage.k8s.io/v1", "VolumeAttributesClass", "NS‹→, labels: {a: b}›",
				"driverName: disk.test", "parameters: {iops: ‹low→«high¦low»›}"),
		},
	}
}

func policyUpdates() []UpgradePair {
	const rbac = "rbac.authorization.k8s.io"
	return []UpgradePair{
		{
			Name: "RoleBinding role kind", Want: allFail(), Says: "cannot change roleRef",
			Text: object(rbac+"/v1", "RoleBinding", "w",
				"roleRef: {apiGroup: "+rbac+", kind: ‹Role→«ClusterRole¦Role»›, name: r}",
				"subjects: [{kind: ServiceAccount, name: ‹a→b›, namespace: NS}]"),
		},
		{
			Name: "ClusterRoleBinding role", Want: allFail(), Says: "cannot change roleRef",
			Text: object(rbac+"/v1", "ClusterRoleBinding", "NS",
				"roleRef: {‹→apiGroup: "+rbac+", ›kind: ClusterRole, name: NS‹→«-2¦»›}"),
		},
		{
			Name: "PriorityClass value", Want: allFail(), Says: "may not be changed|immutable",
			Text: object("scheduling.k8s.io/v1", "PriorityClass", "NS",
				"value: ‹10→«20¦10»\npreemptionPolicy: PreemptLowerPriority›"),
		},
		{
			Name: "RuntimeClass handler", Want: allFail(), Says: immutable,
			Text: object("node.k8s.io/v1", "RuntimeClass", "NS",
				"handler: ‹runc→«nvidia¦runc»\nscheduling: {nodeSelector: {gpu: here}}›"),
		},
		{
			Name: "quota scopes", Want: allFail(), Says: immutable,
			Text: object("v1", "ResourceQuota", "q",
				"spec: {hard: {pods: ‹5→9›}, scopes: [‹BestEffort, Terminating→Terminating«¦, BestEffort»›]}"),
		},
		{
			Name: "ResourceClaimTemplate count", Want: allFail(), Says: immutable,
			Text: object("resource.k8s.io/v1", "ResourceClaimTemplate", "gpu", "spec: {spec: {devices: {requests: "+
				"[{name: g, exactly: {deviceClassName: gpu‹→, allocationMode: ExactCount, count: «2¦1»›}}]}}}"),
		},
	}
}

// defaultsInTheWay are valid objects that clash with what the server filled into the old ones.
func defaultsInTheWay() []UpgradePair {
	return []UpgradePair{
		{
			Name: "strategy becomes Recreate", Want: Outcomes{Passes, Fails, Fails}, Says: "may not be specified",
			Text: idle("Deployment", "‹«¦strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}»→"+
				"strategy: {type: Recreate}›"),
		},
		{
			Name: "strategy becomes OnDelete", Want: allFail(), Says: "only allowed for updateStrategy",
			Text: idle("StatefulSet", "‹«¦updateStrategy: {type: RollingUpdate}»→updateStrategy: {type: OnDelete}›"),
		},
		{
			Name: "volume gains a source", Want: Outcomes{Passes, Fails, Fails}, Says: "more than 1 volume type",
			Text: object("apps/v1", "Deployment", "w", "spec: {replicas: 0, "+selector+", template: "+
				"{metadata: {labels: {app: w}}, spec: {"+plainContainer+", "+
				"volumes: [{name: v, ‹«¦emptyDir: {}»→downwardAPI: {}›}]}}}"),
		},
	}
}
