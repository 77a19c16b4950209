# Inference: a model may span nodes, and its replicas scale on metrics.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: inference
spec:
  criteria:
    intent: inference
  componentRefs:
    - name: lws
    - name: prometheus-adapter
      valuesFile: components/prometheus-adapter/values.yaml
