package all_test

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func TestEveryDeployerIsWellFormed(t *testing.T) {
	declared := map[string]bool{deployer.ParamsFlag: true}
	for _, setting := range settings.Of(settings.DeployerSettings{}) {
		declared[setting.Flag] = true
	}
	seen := map[string]bool{}
	for i, d := range all.Deployers() {
		if d.Name == "" || d.Installer == "" || d.Emit == nil || d.Read == nil {
			t.Errorf("deployer %d (%q) lacks one of Name, Installer, Emit and Read", i, d.Name)
		}
		if seen[d.Name] {
			t.Errorf("two deployers are named %s", d.Name)
		}
		seen[d.Name] = true
		for _, flag := range d.Reads {
			if !declared[flag] {
				t.Errorf("%s reads --%s, which settings.DeployerSettings does not declare", d.Name, flag)
			}
		}
	}
}
