apiVersion: bundle.aicr/v1
kind: Bundle
deployer: talos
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
      inlined: true
      steps:
        - file: 01-namespaces.yaml
          kind: namespaces
        - file: 02-objects.yaml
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
        - file: 01-namespaces.yaml
          kind: namespaces
        - file: 02-objects.yaml
          kind: objects
        - file: 03-post-hooks.yaml
          kind: hooks
      droppedHooks:
        - Job/probe (test)
