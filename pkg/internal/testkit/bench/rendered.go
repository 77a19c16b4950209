package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// reportRendered times a fleet of rendered bundles of the built-in catalog beside one such bundle.
func reportRendered(aicr, helm, charts string, runs int) error {
	build := func(clusters int) row {
		text := "apiVersion: bundle.aicr/v1\nkind: Fleet\nspec:\n  defaults:\n    deployer: manifests\n" +
			"    criteria: {service: metal, accelerator: h100, os: talos, intent: training}\n  clusters:\n"
		for i := range clusters {
			text += fmt.Sprintf("    - {name: c%d, labels: {site: s%[1]d}}\n", i)
		}
		return row{name: fmt.Sprintf("aicr fleet build, %d rendered", clusters), run: func(dir string) (cost, error) {
			name := filepath.Join(dir, "fleet.yaml")
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				return cost{}, err
			}
			return inTurn([]string{aicr, "fleet", "build", name, "--offline", "--chart-dir", charts, "-o", filepath.Join(dir, "out")})
		}}
	}
	fmt.Println()
	return report([]row{build(1), build(100)}, helm, runs, cpuTime)
}
