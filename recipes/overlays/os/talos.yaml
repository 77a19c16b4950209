# Talos 1.13 or later: system extensions provide the driver and the container toolkit.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: talos
spec:
  base: host-driver
  criteria:
    os: talos
  mixins: [os-talos]
  machine:
    # The driver and the toolkit must be of one version, so both come from the same branch.
    extensions:
      - siderolabs/nvidia-container-toolkit-production
      - siderolabs/nvidia-open-gpu-kernel-modules-production
    # Talos loads no module that its config does not name.
    kernelModules: [{name: nvidia}, {name: nvidia_uvm}, {name: nvidia_drm}, {name: nvidia_modeset}]
  componentRefs:
    - name: gpu-operator
      optional: true
      overrides:
        toolkit:
          # The nvidia-container-toolkit extension has already set up containerd.
          enabled: false
        hostPaths:
          # The extensions put the driver's files here.
          driverInstallDir: /usr/local
    - name: nvidia-dra-driver-gpu
      optional: true
      overrides:
        # The extensions put the driver's files here.
        nvidiaDriverRoot: /usr/local
    - name: nvsentinel
      optional: true
      overrides:
        global:
          syslogHealthMonitor:
            # It reads the systemd journal, and Talos has none.
            enabled: false
