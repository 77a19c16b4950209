apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: default.web-post
  labels:
    bundle.aicr/name: default
spec:
  clusterSelector:
    matchLabels:
      site: lab
  dependsOn:
    - default.web
  policyRefs:
    - kind: ConfigMap
      namespace: projectsveltos
      name: default.web-post.objects-0
      deploymentType: Remote
