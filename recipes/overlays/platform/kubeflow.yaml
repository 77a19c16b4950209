# Kubeflow Trainer, with JobSet.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: kubeflow
spec:
  criteria:
    platform: kubeflow
  requires:
    - intent: [any, training]
      reason: Kubeflow Trainer runs training jobs
  componentRefs:
    - name: kubeflow-trainer
