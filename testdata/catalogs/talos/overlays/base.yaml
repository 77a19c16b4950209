apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: base
spec:
  componentRefs:
    - {name: driver, namespace: driver, source: "https://charts.example.invalid", version: 1.0.0}
    - {name: dashboard, namespace: dashboard, source: "https://charts.example.invalid", version: 2.0.0, dependencyRefs: [driver]}
