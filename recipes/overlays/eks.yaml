# Amazon EKS: GPU instances reach each other through Elastic Fabric Adapters.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: eks
spec:
  criteria:
    service: eks
  componentRefs:
    - name: aws-efa
