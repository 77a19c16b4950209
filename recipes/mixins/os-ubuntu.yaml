# Ubuntu enforces no Pod Security level, so nothing has to move.
apiVersion: aicr.run/v1alpha2
kind: RecipeMixin
metadata:
  name: os-ubuntu
spec:
  constraints:
    - name: OS.release.ID
      value: ubuntu
