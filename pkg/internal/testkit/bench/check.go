package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

const kubeVersion = "1.34.3"

// reportCheck times aicr check beside helm template on the same bundle. Both take the same archives.
func reportCheck(aicr, helm, catalog, charts string, runs int) (err error) {
	dir, err := os.MkdirTemp("", "aicr-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	bundle := filepath.Join(dir, "bundle")
	if _, err := inTurn(append(bundleCommand(aicr, catalog, bundle), "--vendor-charts", "--offline", "--chart-dir", charts)); err != nil {
		return err
	}
	templates, err := templateCommands(helm, bundle)
	if err != nil {
		return err
	}
	check := func(cache string, flags ...string) (cost, error) {
		command := []string{"env", "AICR_CACHE_DIR=" + cache, aicr, "check", bundle, "--offline", "--kube-version", kubeVersion}
		stdout, c, err := execute(append(command, flags...))
		// Findings are a result like any other.
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 && strings.HasPrefix(stdout, "Checked") {
			err = nil
		}
		return c, err
	}
	fmt.Println()
	return report([]row{
		{name: fmt.Sprintf("helm template, %d releases", len(templates)), run: func(string) (cost, error) { return inTurn(templates...) }},
		{name: "aicr check --skip-values, cold", maxRatio: 0.5, maxMiB: 500, run: func(empty string) (cost, error) { return check(empty, "--skip-values") }},
		{name: "aicr check --skip-values, unchanged", maxRatio: 0.1, maxMiB: 500, run: func(string) (cost, error) { return check(filepath.Join(dir, "cache"), "--skip-values") }},
		{name: "aicr check, cold", maxRatio: 2, maxMiB: 500, run: func(empty string) (cost, error) { return check(empty) }},
	}, helm, runs, wallTime)
}

// templateCommands returns a helm template command for each release of a vendored bundle.
func templateCommands(helm, bundle string) ([][]string, error) {
	var record struct {
		Releases []struct {
			Name, Folder, Namespace string
			Chart                   *struct{ Path string }
		}
	}
	data, err := os.ReadFile(filepath.Join(bundle, "bundle.yaml"))
	if err == nil {
		err = yaml.Unmarshal(data, &record)
	}
	var commands [][]string
	for _, r := range record.Releases {
		folder := filepath.Join(bundle, r.Folder)
		command := []string{helm, "template", "--include-crds", "--kube-version", kubeVersion, "--namespace", r.Namespace, r.Name}
		if r.Chart == nil {
			command = append(command, folder)
		} else {
			command = append(command, filepath.Join(folder, r.Chart.Path), "-f", filepath.Join(folder, "values.yaml"), "-f", filepath.Join(folder, "cluster-values.yaml"))
		}
		commands = append(commands, command)
	}
	return commands, err
}
