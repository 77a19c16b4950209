# Ray, for training and for serving.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: ray
spec:
  criteria:
    platform: ray
  componentRefs:
    - name: kuberay
