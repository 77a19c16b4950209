package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const (
	kubeVersion = "1.34.3"
	// findingsExitCode is that of a check which has run to its end and found something.
	findingsExitCode = 2
)

// reportCheck times aicr check beside helm template on the same bundle. Both take the same archives.
func (b bench) reportCheck(dir string) error {
	bundle := filepath.Join(dir, "bundle")
	vendor := append(b.bundleCommand(bundle), "--vendor-charts", "--offline", "--chart-dir", b.charts)
	if _, err := costOf(vendor); err != nil {
		return err
	}
	templates, err := b.templateCommands(bundle)
	if err != nil {
		return err
	}
	warmCache := filepath.Join(dir, "cache")
	rows := []row{{
		name: fmt.Sprintf("helm template, %d releases", len(templates)),
		run:  func(string) (cost, error) { return costOf(templates...) },
	}, {
		name:   "aicr check --skip-values, cold",
		target: target{ratio: 0.5, mib: 500},
		run:    func(empty string) (cost, error) { return b.check(bundle, empty, "--skip-values") },
	}, {
		name:   "aicr check --skip-values, unchanged",
		target: target{ratio: 0.1, mib: 500},
		run:    func(string) (cost, error) { return b.check(bundle, warmCache, "--skip-values") },
	}, {
		name:   "aicr check, cold",
		target: target{ratio: 2, mib: 500},
		run:    func(empty string) (cost, error) { return b.check(bundle, empty) },
	}}
	if err := b.report(rows, b.checkRuns, wallTime); err != nil {
		return err
	}
	return b.reportUpgrade(bundle, vendor)
}

// reportUpgrade times check --from beside check. In the old bundle every workload that can be placed is elsewhere.
func (b bench) reportUpgrade(bundle string, vendor command) error {
	old := bundle + "-old"
	build := slices.Clone(vendor)
	build[slices.Index(build, bundle)] = old
	build = append(build, "--system-node-selector", "generation=old", "--accelerated-node-selector", "generation=old")
	if _, err := costOf(build); err != nil {
		return err
	}
	rows := []row{{
		name: "aicr check, cold",
		run:  func(empty string) (cost, error) { return b.check(bundle, empty) },
	}, {
		name:   "aicr check --from, cold",
		target: target{ratio: 2.2, mib: math.Inf(1)},
		run:    func(empty string) (cost, error) { return b.check(bundle, empty, "--from", old) },
	}}
	fmt.Println()
	return b.report(rows, b.checkRuns, wallTime)
}

// check takes findings for a result like any other.
func (b bench) check(bundle, cache string, flags ...string) (cost, error) {
	check := command{
		"env", "AICR_CACHE_DIR=" + cache, b.aicr, "check", bundle, "--offline", "--kube-version", kubeVersion,
	}
	stdout, c, err := append(check, flags...).execute()
	exit, exited := errors.AsType[*exec.ExitError](err)
	if exited && exit.ExitCode() == findingsExitCode && strings.HasPrefix(stdout, "Checked") {
		return c, nil
	}
	return c, err
}

// release is the part of a release in bundle.yaml that helm template needs.
type release struct {
	Name, Folder, Namespace string
	// Chart is nil if the folder is the chart.
	Chart *struct{ Path string }
}

// templateCommands returns a helm template command for each release of a vendored bundle.
func (b bench) templateCommands(bundle string) ([]command, error) {
	text, err := os.ReadFile(filepath.Join(bundle, "bundle.yaml"))
	if err != nil {
		return nil, err
	}
	var record struct{ Releases []release }
	if err := yaml.Unmarshal(text, &record); err != nil {
		return nil, err
	}
	var commands []command
	for _, r := range record.Releases {
		commands = append(commands, b.templateCommand(r, filepath.Join(bundle, r.Folder)))
	}
	return commands, nil
}

func (b bench) templateCommand(r release, folder string) command {
	template := command{
		b.helm, "template", "--include-crds", "--kube-version", kubeVersion, "--namespace", r.Namespace, r.Name,
	}
	if r.Chart == nil {
		return append(template, folder)
	}
	return append(template, filepath.Join(folder, r.Chart.Path),
		"-f", filepath.Join(folder, "values.yaml"),
		"-f", filepath.Join(folder, "cluster-values.yaml"))
}
