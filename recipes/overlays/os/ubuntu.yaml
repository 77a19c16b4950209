# Ubuntu: the GPU Operator installs the driver and the container toolkit, as it does by default.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: ubuntu
spec:
  criteria:
    os: ubuntu
  mixins: [os-ubuntu]
