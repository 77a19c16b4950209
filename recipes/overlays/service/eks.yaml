# Amazon EKS: GPU instances reach each other through Elastic Fabric Adapters, and volumes are EBS.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: eks
spec:
  criteria:
    service: eks
  componentRefs:
    - name: aws-ebs-csi-driver
    - name: aws-efa
