kind: RecipeMetadata
metadata: {name: nodes}
spec:
  criteria: {service: lab, labels: {site: ams}}
  machine:
    extensions: [siderolabs/gpu]
    kernelModules: [{name: nvidia}]
  componentRefs:
    - {name: seed, namespace: seed, manifestFiles: [seed.yaml], syncMode: one-time}
    - {name: operator, namespace: operator, manifestFiles: [operator.yaml]}
