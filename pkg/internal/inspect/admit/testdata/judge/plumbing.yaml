# Sound objects of the kinds that few charts have.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.gadgets.example.com
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1, v1beta1]
    failurePolicy: Ignore
    reinvocationPolicy: IfNeeded
    clientConfig: {service: {name: inject, namespace: gadgets, path: /mutate/v1, port: 8443}}
    objectSelector: {matchExpressions: [{key: inject, operator: In, values: ["yes"]}]}
    matchConditions: [{name: named, expression: "object.metadata.name != 'a'"}]
    rules:
      - {apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [things, things/status]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sized}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [none.example.com], apiVersions: [v1], operations: [UPDATE], resources: [things], resourceNames: [a]}
  matchConditions: [{name: limited, expression: has(params.data)}]
  variables: [{name: size, expression: object.spec.size}]
  validations:
    - {expression: variables.size < 5, message: too big, messageExpression: "'too ' + 'big'", reason: Invalid}
  auditAnnotations: [{key: size, valueExpression: string(variables.size)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sized}
spec:
  policyName: sized
  validationActions: [Warn, Audit]
  paramRef: {name: limits, namespace: gadgets, parameterNotFoundAction: Allow}
  matchResources: {namespaceSelector: {matchLabels: {sized: "yes"}}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {sharing: none}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one-gpu}
spec:
  metadata: {labels: {device: gpu}}
  spec:
    devices:
      requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}]
      constraints: [{requests: [gpu], matchAttribute: gpu.example.com/model}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disks.example.com
parameters: {type: ssd}
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disks.example.com}
spec: {attachRequired: false, fsGroupPolicy: File, tokenRequests: [{audience: a, expirationSeconds: 3600}]}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandboxed}
handler: sandboxed
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {sandbox: "yes"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: database}
addressType: IPv4
endpoints: [{addresses: [192.0.2.7], hostname: primary}]
ports: [{name: sql, port: 5432}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: volumes}
spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Pi}}]}
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerClass: example.com/balancer
  selector: {app: balanced}
  ports: [{name: web, port: 443, targetPort: web}]
