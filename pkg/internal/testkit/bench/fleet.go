package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// reportRenderedFleet times a fleet of rendered bundles of the built-in catalog beside one such bundle.
func (b bench) reportRenderedFleet(string) error {
	return b.report([]row{b.renderedFleetRow(1), b.renderedFleetRow(100)}, b.checkRuns, cpuTime)
}

func (b bench) renderedFleetRow(clusters int) row {
	build := func(dir string) (cost, error) {
		file := filepath.Join(dir, "fleet.yaml")
		if err := os.WriteFile(file, renderedFleet(clusters), 0o600); err != nil {
			return cost{}, err
		}
		out := filepath.Join(dir, "out")
		return costOf(command{b.aicr, "fleet", "build", file, "--offline", "--chart-dir", b.charts, "-o", out})
	}
	return row{name: fmt.Sprintf("aicr fleet build, %d rendered", clusters), run: build}
}

// renderedFleet returns a fleet of one kind of cluster, each with a site of its own.
func renderedFleet(clusters int) []byte {
	text := []byte(`apiVersion: bundle.aicr/v1
kind: Fleet
spec:
  defaults:
    deployer: manifests
    criteria: {service: metal, accelerator: h100, os: talos, intent: training}
  clusters:
`)
	for i := range clusters {
		text = fmt.Appendf(text, "    - {name: c%d, labels: {site: s%[1]d}}\n", i)
	}
	return text
}

// reportLargeFleets runs each row once: together they write some 8 GB.
func (b bench) reportLargeFleets(dir string) error {
	out := filepath.Join(dir, "fleet-1000")
	fresh, err := b.buildMixedFleet(out, 1000)
	if err != nil {
		return err
	}
	again, err := b.buildMixedFleet(out, 1000)
	if err != nil {
		return err
	}
	// The copy goes after the rebuild, whose files it would push out of a small page cache.
	copied, err := costAfterSync(command{"cp", "-r", out, filepath.Join(dir, "copy")})
	if err != nil {
		return err
	}
	large, err := b.buildMixedFleet(filepath.Join(dir, "fleet-10000"), 10000)
	if err != nil {
		return err
	}
	fmt.Print("Wall time and RSS of one run each\n\n")
	t := newTable(wallTime, 10*time.Millisecond)
	t.add("cp -r of 1,000 bundles", copied, copied, target{})
	t.add("aicr fleet build, 1,000 clusters", fresh, copied, target{ratio: 2, mib: 500})
	t.add("the same, nothing changed", again, copied, target{ratio: 1, mib: 500})
	t.add("10,000 clusters, against 1,000", large, fresh, target{ratio: 11, mib: 2 * fresh.mib})
	return t.print()
}

func (b bench) buildMixedFleet(out string, clusters int) (cost, error) {
	file := out + ".yaml"
	if err := os.WriteFile(file, mixedFleet(clusters), 0o600); err != nil {
		return cost{}, err
	}
	return costAfterSync(command{b.aicr, "fleet", "build", file, "--external-only", "--data", b.catalog, "-o", out})
}

// costAfterSync keeps a command from paying for the writes of the one before.
func costAfterSync(c command) (cost, error) {
	_, _ = costOf(command{"sync"}) // without it, the figures are only noisier
	return costOf(c)
}

// mixedFleet returns a fleet that goes round twelve kinds of cluster, each with a site of its own.
func mixedFleet(clusters int) []byte {
	machines := []string{
		"service: eks, accelerator: h100, os: ubuntu",
		"service: eks, accelerator: gb200, os: ubuntu",
		"service: aks, accelerator: h100, os: ubuntu",
		"service: gke, accelerator: h100, os: cos",
	}
	uses := []string{"intent: training", "intent: training, platform: kubeflow", "intent: inference"}
	var kinds []string
	for _, machine := range machines {
		for _, use := range uses {
			kinds = append(kinds, machine+", "+use)
		}
	}
	var b strings.Builder
	b.WriteString("apiVersion: bundle.aicr/v1\nkind: Fleet\nspec:\n  clusters:\n")
	for i := range clusters {
		fmt.Fprintf(&b, "    - {name: c%d, criteria: {%s}, labels: {site: s%[1]d}}\n", i, kinds[i%len(kinds)])
	}
	return []byte(b.String())
}
