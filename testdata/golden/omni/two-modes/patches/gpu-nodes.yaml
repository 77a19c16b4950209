machine:
  kernel:
    modules:
      - name: nvidia
        parameters:
          - a=1
  sysctls:
    net.core.bpf_jit_harden: "1"
