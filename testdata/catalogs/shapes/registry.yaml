apiVersion: aicr.run/v1alpha2
kind: ComponentRegistry
components:
  - name: web
    helm: {defaultRepository: "https://charts.example.invalid", defaultVersion: "1.10.0", defaultNamespace: shop}
    nodeScheduling:
      system: {tolerationPaths: [tolerations]}
  - name: cache
    helm: {defaultRepository: "oci://registry.example.invalid:5000/charts/", defaultVersion: v2.0.0, defaultNamespace: shop}
