// Package all lists the deployers.
package all

import (
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/argocd"
	"github.com/aicr/aicr/pkg/internal/deployer/flux"
	"github.com/aicr/aicr/pkg/internal/deployer/helm"
	"github.com/aicr/aicr/pkg/internal/deployer/helmfile"
	"github.com/aicr/aicr/pkg/internal/deployer/manifests"
	"github.com/aicr/aicr/pkg/internal/deployer/omni"
	"github.com/aicr/aicr/pkg/internal/deployer/sveltos"
	"github.com/aicr/aicr/pkg/internal/deployer/talos"
)

// Deployers returns every deployer. The first is the default.
func Deployers() []deployer.Deployer {
	return []deployer.Deployer{
		helm.Deployer(),
		argocd.Plain(),
		argocd.Chart(),
		flux.Deployer(),
		helmfile.Deployer(),
		sveltos.Deployer(),
		manifests.Deployer(),
		talos.Deployer(),
		omni.Deployer(),
	}
}

// Find returns the deployer of that name, or the default for "".
func Find(name string) (deployer.Deployer, bool) {
	for _, candidate := range Deployers() {
		if candidate.Name == name || name == "" {
			return candidate, true
		}
	}
	return deployer.Deployer{}, false
}

// Names returns the names of the deployers that keep accepts.
func Names(keep func(deployer.Deployer) bool) []string {
	var names []string
	for _, candidate := range Deployers() {
		if keep(candidate) {
			names = append(names, candidate.Name)
		}
	}
	return names
}
