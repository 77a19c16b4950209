apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: default.namespace.shop
  labels:
    bundle.aicr/name: default
spec:
  clusterSelector:
    matchLabels:
      site: lab
  stopMatchingBehavior: LeavePolicies
  policyRefs:
    - kind: ConfigMap
      namespace: projectsveltos
      name: default.namespace.shop-0
      deploymentType: Remote
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: default.web-pre
  labels:
    bundle.aicr/name: default
spec:
  clusterSelector:
    matchLabels:
      site: lab
  dependsOn:
    - default.namespace.shop
  policyRefs:
    - kind: ConfigMap
      namespace: projectsveltos
      name: default.web-pre.objects-0
      deploymentType: Remote
