controller:
  # Tags each new volume as this cluster's.
  k8sTagClusterId: ${aicr:vars.clusterName:text:omit}
  serviceAccount:
    annotations:
      # A role with AmazonEBSCSIDriverPolicy. Without it, the nodes' own role must have that policy.
      eks.amazonaws.com/role-arn: ${aicr:vars.ebsRoleArn:omit}
