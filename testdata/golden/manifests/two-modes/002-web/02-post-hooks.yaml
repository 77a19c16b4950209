apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    bundle.aicr/hook: post-install
  labels:
    bundle.aicr/name: default
  name: warm
  namespace: shop
spec:
  template:
    spec:
      containers:
        - image: a:1
          name: a
      restartPolicy: Never
