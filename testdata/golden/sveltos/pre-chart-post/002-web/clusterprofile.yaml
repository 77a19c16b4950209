apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: default.web
  labels:
    bundle.aicr/name: default
spec:
  clusterSelector:
    matchLabels:
      site: lab
  dependsOn:
    - default.web-pre
  helmCharts:
    - repositoryURL: https://charts.example.invalid
      repositoryName: aicr-1326d463e0
      chartName: aicr-1326d463e0/web
      chartVersion: 1.0.0
      releaseName: web
      releaseNamespace: shop
      valuesFrom:
        - kind: ConfigMap
          namespace: projectsveltos
          name: default.web.values
      options:
        wait: true
        timeout: 10m
        labels:
          bundle.aicr/name: default
        installOptions:
          createNamespace: false
        upgradeOptions:
          resetValues: true
          upgradeCRDs: false
