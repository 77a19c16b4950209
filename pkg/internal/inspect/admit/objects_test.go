package admit

// Sound objects, which the cases change.
const (
	pod = `
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {volumes: [{name: data}], containers: [{name: c, image: i}]}`

	deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}`

	cronJob = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: a}
spec:
  schedule: "*/5 0-3,7 ? jan MON-fri"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}`

	service      = `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{name: a, port: 80}]}}`
	configMap    = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, creationTimestamp: null}, data: {a: b}}`
	secret       = `{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}}`
	namespace    = `{apiVersion: v1, kind: Namespace, metadata: {name: a}}`
	budget       = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 50%}}`
	storageClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a}`
	priority     = `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}, value: 1}`

	pullSecret = `
apiVersion: v1
kind: Secret
metadata: {name: a}
type: kubernetes.io/dockerconfigjson
data: {.dockerconfigjson: e30=}`

	claim = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: a}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`

	volume = `
apiVersion: v1
kind: PersistentVolume
metadata: {name: a}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /a}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}`

	role = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "a:B"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`

	binding = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: a}
roleRef: {kind: ClusterRole, name: a}
subjects: [{kind: ServiceAccount, name: a, namespace: a}]`

	apiService = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.a.example}
spec: {group: a.example, version: v1, groupPriorityMinimum: 1, versionPriority: 1}`

	ingress = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a}
spec:
  rules:
    - host: "*.a.example"
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}`

	netPolicy = `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a}
spec: {egress: [{to: [{podSelector: {}}]}]}`

	scaler = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: a}
spec:
  maxReplicas: 2
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]`

	webhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: a}
webhooks:
  - name: a.b.example
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: {service: {name: a, namespace: a}}`

	widget = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}`

	crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {ready: {type: boolean}}}
            spec:
              type: object
              required: [size, limit]
              x-kubernetes-validations: [{rule: self.size <= self.limit, message: too big}]
              properties:
                size: {type: integer}
                limit: {type: integer, default: 5}
                description: {type: string, enum: [a, b]}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                bare: {type: object}
                open:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {inner: {type: object, properties: {a: {type: string}}}}
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                parts: {type: object, additionalProperties: {type: object, properties: {count: {type: integer}}}}`
)
