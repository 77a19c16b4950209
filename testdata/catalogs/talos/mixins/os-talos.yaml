apiVersion: aicr.run/v1alpha2
kind: RecipeMixin
metadata:
  name: os-talos
spec:
  constraints:
    - {name: OS.release.ID, value: talos}
  componentRefs:
    - {name: driver, namespace: privileged-driver, preManifestFiles: [files/privileged.yaml]}
    # No overlay has this one, so it stays out.
    - {name: fabric, optional: true, namespace: privileged-fabric, preManifestFiles: [files/privileged.yaml]}
