# Slurm on Kubernetes, by Slinky. Its controller needs a StorageClass.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: slurm
spec:
  criteria:
    platform: slurm
  requires:
    - intent: [any, training]
      reason: Slurm runs batch jobs, not services
  componentRefs:
    - name: slinky-slurm
      valuesFile: components/slinky-slurm/values.yaml
      waivers:
        - code: lookup
          reason: The chart looks up its keys in order to keep them.
        - code: unstable-output
          reason: The keys are generated at the first install, and kept from then on.
    - name: slinky-slurm-operator
    - name: slinky-slurm-operator-crds
