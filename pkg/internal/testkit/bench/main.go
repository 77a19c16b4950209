// Command bench reports the time and memory of aicr commands. Times are
// judged against Helm's in the same run, so that they compare across machines.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

// row is one job and its targets.
type row struct {
	name string
	// run is given an empty folder.
	run func(dir string) (cost, error)
	// maxRatio is in multiples of the first row's time. Zero means no target.
	maxRatio, maxMiB float64
}

func bundleCommand(aicr, catalog, out string) []string {
	return []string{
		aicr, "bundle", "--external-only", "--data", catalog, "--service", "eks", "--accelerator", "h100",
		"--os", "ubuntu", "--intent", "training", "--platform", "kubeflow", "-o", out,
	}
}

func rows(aicr, helm, catalog string) []row {
	return []row{
		{name: "helm version", run: func(string) (cost, error) { return inTurn([]string{helm, "version"}) }},
		{name: "aicr bundle eks/h100/ubuntu/training/kubeflow", maxRatio: 1, maxMiB: 60, run: func(dir string) (cost, error) {
			return inTurn(bundleCommand(aicr, catalog, dir))
		}},
	}
}

func main() {
	aicr := flag.String("aicr", "bin/aicr", "the binary to measure")
	helm := flag.String("helm", "helm", "Helm 4, the yardstick")
	catalog := flag.String("catalog", "", "the catalog to compile")
	runs := flag.Int("runs", 31, "runs of each command")
	charts := flag.String("charts", "", "a folder of the chart archives of that catalog and the built-in one; adds the rows of aicr check and of rendered fleets")
	checkRuns := flag.Int("check-runs", 3, "runs of each of those rows")
	generator := flag.String("generator", "", "a program that writes synthetic catalogs; adds the rows of large catalogs and fleets")
	flag.Parse()
	if *catalog == "" || *runs < 1 || *checkRuns < 1 {
		flag.Usage()
		os.Exit(2)
	}
	err := report(rows(*aicr, *helm, *catalog), *helm, *runs, cpuTime)
	if err == nil && *charts != "" {
		err = reportCheck(*aicr, *helm, *catalog, *charts, *checkRuns)
	}
	if err == nil && *charts != "" {
		err = reportRendered(*aicr, *helm, *charts, *checkRuns)
	}
	if err == nil && *generator != "" {
		err = reportLarge(*aicr, *helm, *catalog, *generator, *runs)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func report(rows []row, helm string, runs int, by clock) error {
	version, _, err := execute([]string{helm, "version", "--short"})
	if err != nil {
		return err
	}
	if !strings.HasPrefix(version, "v4.") {
		return fmt.Errorf("%s is %s; the targets are set against Helm 4", helm, version)
	}
	costs, err := measure(rows, runs, by)
	if err != nil {
		return err
	}
	fmt.Printf("Median %s time and highest RSS of %d interleaved runs; Helm %s\n\n", by, runs, version)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMMAND\tTIME\tRATIO\tRSS\tTARGET")
	for i, r := range rows {
		c := costs[i]
		ratio := float64(c.time(by)) / float64(costs[0].time(by))
		fmt.Fprintf(table, "%s\t%v\t%.2f\t%.1f MiB\t%s\n", r.name, c.time(by).Round(100*time.Microsecond), ratio, c.mib, r.verdict(ratio, c.mib))
	}
	return table.Flush()
}

func (r row) verdict(ratio, mib float64) string {
	if r.maxRatio == 0 {
		return ""
	}
	word := "met"
	if ratio > r.maxRatio || mib > r.maxMiB {
		word = "MISSED"
	}
	return fmt.Sprintf("%.2f, %.0f MiB: %s", r.maxRatio, r.maxMiB, word)
}
