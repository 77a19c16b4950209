package cli

import (
	"path/filepath"
	"slices"

	"github.com/aicr/aicr/pkg/bundle"
)

// defaultDeployer is what --deployer shows as its default.
const defaultDeployer = "helm"

func rendersCharts(o bundle.Options) bool {
	return o.VendorCharts || len(o.ImageMirrors) > 0 ||
		slices.Contains([]string{"manifests", "talos", "omni"}, o.Deployer)
}

// nextStep returns what to do with a bundle that lies in dir.
func nextStep(deployer, dir string) string {
	in := func(name string) string {
		name = filepath.Join(dir, name)
		if filepath.IsLocal(name) {
			name = "./" + name
		}
		return shellWord(name)
	}
	switch deployer {
	case "helm":
		return in("deploy.sh")
	case "helmfile":
		return "helmfile sync -f " + in("helmfile.yaml")
	case "manifests":
		return "aicr sync " + in("")
	case "sveltos":
		return "kubectl apply --server-side -k " + in("")
	}
	return "follow " + in("README.md")
}
