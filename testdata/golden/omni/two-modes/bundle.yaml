apiVersion: bundle.aicr/v1
kind: Bundle
deployer: omni
name: default
criteria:
  service: any
  accelerator: any
  os: any
  intent: any
  platform: lab
releases:
  - name: dns
    folder: 001-dns
    component: dns
    phase: main
    namespace: shop
    createNamespace: true
    chart:
      name: dns
      version: 1.0.0
    wait: true
    timeout: 10m
    retries: 5
    rendered:
      syncMode: full
      steps:
        - file: dns.yaml
          kind: objects
  - name: web
    folder: 002-web
    component: web
    phase: main
    namespace: shop
    createNamespace: true
    chart:
      name: web
      version: 1.0.0
    wait: true
    timeout: 10m
    retries: 5
    rendered:
      syncMode: one-time
      steps:
        - file: web.yaml
          kind: objects
      droppedHooks:
        - Job/probe (test)
