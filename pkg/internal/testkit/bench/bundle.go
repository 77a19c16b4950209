package main

import "path/filepath"

// reportBundle times one everyday bundle.
func (b bench) reportBundle(string) error {
	bundle := row{
		name:   "aicr bundle eks/h100/ubuntu/training/kubeflow",
		target: target{ratio: 1.4, mib: 60},
		run:    func(out string) (cost, error) { return costOf(b.bundleCommand(out)) },
	}
	return b.report([]row{b.helmVersionRow(), bundle}, b.runs, cpuTime)
}

func (b bench) bundleCommand(out string) command {
	return command{
		b.aicr, "bundle", "--external-only", "--data", b.catalog, "--service", "eks", "--accelerator", "h100",
		"--os", "ubuntu", "--intent", "training", "--platform", "kubeflow", "-o", out,
	}
}

func (b bench) helmVersionRow() row {
	return row{
		name: "helm version",
		run:  func(string) (cost, error) { return costOf(command{b.helm, "version"}) },
	}
}

// reportLargeCatalogs times the largest bundle and a catalog of very many overlays.
func (b bench) reportLargeCatalogs(dir string) error {
	wide := filepath.Join(dir, "components")
	deep := filepath.Join(dir, "overlays")
	if _, err := costOf(command{b.generator, wide, "999", "1"}, command{b.generator, deep, "10", "10000"}); err != nil {
		return err
	}
	bundle := row{
		name:   "aicr bundle, 999 components",
		target: target{ratio: 12, mib: 500},
		run: func(out string) (cost, error) {
			return costOf(command{b.aicr, "bundle", "--external-only", "--data", wide, "--service", "s0", "-o", out})
		},
	}
	recipe := row{
		name:   "aicr recipe, 10,000 overlays",
		target: target{ratio: 10, mib: 500},
		run: func(string) (cost, error) {
			return costOf(command{b.aicr, "recipe", "--external-only", "--data", deep, "--service", "s5000"})
		},
	}
	return b.report([]row{b.helmVersionRow(), bundle, recipe}, b.runs, cpuTime)
}
