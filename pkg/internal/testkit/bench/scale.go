package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"
)

// reportScale times the largest bundle and a catalog of very many overlays, both made by generator.
func reportScale(aicr, helm, generator, dir string, runs int) error {
	wide := filepath.Join(dir, "components")
	deep := filepath.Join(dir, "overlays")
	if _, err := inTurn([]string{generator, wide, "999", "1"}, []string{generator, deep, "10", "10000"}); err != nil {
		return err
	}
	fmt.Println()
	return report([]row{
		{name: "helm version", run: func(string) (cost, error) { return inTurn([]string{helm, "version"}) }},
		{name: "aicr bundle, 999 components", maxRatio: 12, maxMiB: 500, run: func(out string) (cost, error) {
			return inTurn([]string{aicr, "bundle", "--external-only", "--data", wide, "--service", "s0", "-o", out})
		}},
		{name: "aicr recipe, 10,000 overlays", maxRatio: 10, maxMiB: 500, run: func(string) (cost, error) {
			return inTurn([]string{aicr, "recipe", "--external-only", "--data", deep, "--service", "s5000"})
		}},
	}, helm, runs, cpuTime)
}

// fleetFile returns a fleet that goes round twelve kinds of cluster, each with a site of its own.
func fleetFile(clusters int) []byte {
	var kinds []string
	for _, place := range []string{"eks, accelerator: h100, os: ubuntu", "eks, accelerator: gb200, os: ubuntu", "aks, accelerator: h100, os: ubuntu", "gke, accelerator: h100, os: cos"} {
		for _, use := range []string{"training", "training, platform: kubeflow", "inference"} {
			kinds = append(kinds, "service: "+place+", intent: "+use)
		}
	}
	var b strings.Builder
	b.WriteString("apiVersion: bundle.aicr/v1\nkind: Fleet\nspec:\n  clusters:\n")
	for i := range clusters {
		fmt.Fprintf(&b, "    - {name: c%d, criteria: {%s}, labels: {site: s%[1]d}}\n", i, kinds[i%len(kinds)])
	}
	return []byte(b.String())
}

// reportFleet runs each row once: together they write some 8 GB.
func reportFleet(aicr, catalog, dir string) error {
	var failure error
	run := func(command ...string) cost {
		_, _ = inTurn([]string{"sync"}) // so that no row pays for the writes of the one before
		c, err := inTurn(command)
		failure = errors.Join(failure, err)
		return c
	}
	build := func(clusters int) cost {
		name := filepath.Join(dir, fmt.Sprint("fleet-", clusters))
		failure = errors.Join(failure, os.WriteFile(name+".yaml", fleetFile(clusters), 0o600))
		return run(aicr, "fleet", "build", name+".yaml", "--external-only", "--data", catalog, "-o", name)
	}
	// The copy goes after the rebuild, whose files it would push out of a small page cache.
	fresh := build(1000)
	again := build(1000)
	copied := run("cp", "-r", filepath.Join(dir, "fleet-1000"), filepath.Join(dir, "copy"))
	large := build(10000)
	if failure != nil {
		return failure
	}
	fmt.Print("\nWall time and RSS of one run each\n\n")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMMAND\tTIME\tRATIO\tRSS\tTARGET")
	line := func(r row, c, baseline cost) {
		ratio := float64(c.wall) / float64(baseline.wall)
		fmt.Fprintf(table, "%s\t%v\t%.2f\t%.1f MiB\t%s\n", r.name, c.wall.Round(10*time.Millisecond), ratio, c.mib, r.verdict(ratio, c.mib))
	}
	line(row{name: "cp -r of 1,000 bundles"}, copied, copied)
	line(row{name: "aicr fleet build, 1,000 clusters", maxRatio: 2, maxMiB: 500}, fresh, copied)
	line(row{name: "the same, nothing changed", maxRatio: 1, maxMiB: 500}, again, copied)
	line(row{name: "10,000 clusters, against 1,000", maxRatio: 11, maxMiB: 2 * fresh.mib}, large, fresh)
	return table.Flush()
}

func reportLarge(aicr, helm, catalog, generator string, runs int) error {
	dir, err := os.MkdirTemp("", "aicr-bench-")
	if err != nil {
		return err
	}
	err = reportScale(aicr, helm, generator, dir, runs)
	if err == nil {
		err = reportFleet(aicr, catalog, dir)
	}
	return errors.Join(err, os.RemoveAll(dir))
}
