apiVersion: aicr.run/v1alpha2
kind: ComponentRegistry
components:
  - name: web
    valueOverrideKeys: [site]
    helm: {defaultRepository: "https://charts.example.com", defaultChart: web, defaultVersion: ^1.0.0, defaultNamespace: web}
    nodeScheduling:
      system: {nodeSelectorPaths: [nodeSelector]}
