# What every GPU cluster gets. Each other overlay adds what follows from one fact.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: base
spec:
  constraints:
    - name: K8s.server.version
      value: ">= 1.34"
      remediation: Upgrade Kubernetes. The DRA driver needs the resource.k8s.io API, which is on by default from 1.34.
  componentRefs:
    - name: cert-manager
      valuesFile: components/cert-manager/values.yaml

    - name: gpu-operator
      valuesFile: components/gpu-operator/values.yaml
      dependencyRefs:
        - nfd # labels the nodes that have a GPU

    - name: nfd

    - name: nodewright-operator

    - name: nvidia-dra-driver-gpu
      valuesFile: components/nvidia-dra-driver-gpu/values.yaml
      dependencyRefs:
        - gpu-operator # provides the driver that the kubelet plugin waits for

    - name: nvsentinel
      dependencyRefs:
        - cert-manager # issues certificates for its optional datastore and webhooks
        - gpu-operator # provides DCGM and the nvidia RuntimeClass
        - prometheus-operator-crds # defines PodMonitor

    - name: prometheus-operator-crds
