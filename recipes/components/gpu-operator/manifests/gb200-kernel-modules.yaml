apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ (index .Values "gpu-operator").driver.kernelModuleConfig.name | quote }}
  namespace: "{{ .Release.Namespace }}"
data:
  # Otherwise Linux takes GPU memory for NUMA nodes, and the kubelet counts it as the host's.
  nvidia.conf: |
    NVreg_CoherentGPUMemoryMode=driver
