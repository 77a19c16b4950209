global:
  dcgm:
    service:
      # DCGM's Service is wherever the GPU Operator is.
      endpoint: nvidia-dcgm.${aicr:components.gpu-operator.namespace}.svc
