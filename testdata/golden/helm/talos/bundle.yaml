apiVersion: bundle.aicr/v1
kind: Bundle
deployer: helm
name: default
criteria:
  service: any
  accelerator: any
  os: talos
  intent: any
  platform: any
constraints:
  - name: OS.release.ID
    value: talos
releases:
  - name: driver-pre
    folder: 001-driver-pre
    component: driver
    phase: pre
    namespace: privileged-driver
    createNamespace: false
    declares:
      - privileged-driver
    wait: true
    timeout: 10m
    retries: 5
  - name: driver
    folder: 002-driver
    component: driver
    phase: main
    namespace: privileged-driver
    createNamespace: false
    needs:
      - driver-pre
    chart:
      repository: https://charts.example.invalid
      name: driver
      version: 1.0.0
    wait: true
    timeout: 10m
    retries: 5
  - name: dashboard
    folder: 003-dashboard
    component: dashboard
    phase: main
    namespace: dashboard
    createNamespace: true
    needs:
      - driver
    chart:
      repository: https://charts.example.invalid
      name: dashboard
      version: 2.0.0
    wait: true
    timeout: 10m
    retries: 5
