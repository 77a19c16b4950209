# Training: jobs queue for quota and span nodes. The Network Operator idles until given a NicClusterPolicy.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: training
spec:
  criteria:
    intent: training
  componentRefs:
    - name: kueue
    - name: network-operator
      valuesFile: components/network-operator/values.yaml
