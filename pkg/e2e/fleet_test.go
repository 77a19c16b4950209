package e2e

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const gitopsFleet = `apiVersion: bundle.aicr/v1
kind: Fleet
spec:
  defaults: {criteria: {service: lab}, repo: "https://git.example.test/fleet.git", set: ["local:enabled=false"]}
  clusters:
    - {name: a, deployer: argocd}
    - {name: b, deployer: argocd-helm}
    - {name: c, deployer: flux}
    - {name: d, deployer: sveltos, repo: null}
    - {name: e, deployer: sveltos, repo: null}
`

// The ApplicationSet's CRD is so large that it would hold up the CRDs of other tests, so this one
// runs alone and on a control plane of its own.
func TestFleetEntryPointsAreAccepted(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	data := t.TempDir()
	s := site{Shell: cluster.Shell(t, testcluster.Helm4), t: t, cluster: cluster, namespace: "lab"}
	s.gitopsEngines("applicationset")
	s.gitopsCatalog("https://charts.example.test", "oci://registry.example.test/charts").Write(t, data)
	testcluster.Files{"fleet.yaml": gitopsFleet}.Write(t, s.Dir)
	s.Run(binary, "fleet", "build", "fleet.yaml", "--external-only", "--data", data, "--offline", "-o", "out")

	argoAndFlux := s.gitopsRead("out/_fleet/argocd/*.yaml", "out/_fleet/flux/*/*.yaml")
	s.gitopsWantAccepted(argoAndFlux, map[string]int{"applicationset": 2, "kustomization": 1})
	sveltos := s.Run("kubectl", "kustomize", "out/_fleet/sveltos").Stdout
	s.gitopsWantAccepted(sveltos, map[string]int{"clusterprofile": 12, "configmap": 10})
}
