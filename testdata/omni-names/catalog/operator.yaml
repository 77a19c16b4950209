apiVersion: v1
kind: Secret
metadata: {name: certificate}
data: {tls.crt: "", tls.key: ""}
---
apiVersion: batch/v1
kind: Job
metadata: {name: setup}
spec:
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: Never
      containers: [{name: setup, image: "setup:1"}]
