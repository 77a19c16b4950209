# The GPU Operator's driver container mounts the driver here.
nvidiaDriverRoot: /run/nvidia/driver
resources:
  gpus:
    # The GPU Operator's device plugin hands out GPUs; two allocators could give one away twice.
    enabled: false
