# Training: jobs span nodes, so NVIDIA NICs get an operator. It idles until given a NicClusterPolicy.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: training
spec:
  criteria:
    intent: training
  componentRefs:
    - name: network-operator
      valuesFile: components/network-operator/values.yaml
      dependencyRefs:
        - nfd # defines NodeFeatureRule
