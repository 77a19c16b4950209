apiVersion: bundle.aicr/v1
kind: Fleet
spec:
  defaults:
    criteria: {service: lab}
    labels: {site: ams}
    set: ["site:replicas=3"]
    systemNodeSelector: {pool: system}
  clusters:
    - {name: helm, vendorCharts: true, dynamic: ["web:site"]}
    - {name: helmfile, deployer: helmfile}
    - {name: argocd, deployer: argocd, repo: "https://git.example.com/fleet.git"}
    - {name: argocd-helm, deployer: argocd-helm, repo: "https://git.example.com/fleet.git"}
    - {name: flux, deployer: flux, repo: "https://git.example.com/fleet.git"}
    - {name: sveltos, deployer: sveltos}
    - {name: manifests, deployer: manifests}
    - {name: talos, deployer: talos}
    - name: omni
      deployer: omni
      talosVersion: v1.13.9
      kubeVersion: v1.34.3
      machinePools:
        - {name: cp, role: controlplane, labels: {pool: cp}}
        - {name: gpu, role: worker, labels: {pool: gpu}}
