apiVersion: bundle.aicr/v1
kind: Bundle
deployer: helm
name: default
criteria:
  service: any
  accelerator: any
  os: any
  intent: any
  platform: kustomize
releases:
  - name: agent
    folder: 001-agent
    component: agent
    phase: main
    namespace: agents
    createNamespace: true
    wait: true
    timeout: 10m
    retries: 5
