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
