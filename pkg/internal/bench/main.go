// Command bench reports the CPU time and memory of aicr commands. Times are
// judged against helm version in the same run, so that they compare across machines.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

// row is one command and its targets.
type row struct {
	name string
	// command is given an empty folder for its output.
	command func(out string) []string
	// maxRatio is in multiples of the first row's CPU time. Zero means no target.
	maxRatio, maxMiB float64
}

func rows(aicr, helm, catalog string) []row {
	return []row{
		{name: "helm version", command: func(string) []string { return []string{helm, "version"} }},
		{name: "aicr bundle eks/h100/ubuntu/training/kubeflow", maxRatio: 1, maxMiB: 60, command: func(out string) []string {
			return []string{
				aicr, "bundle", "--external-only", "--data", catalog, "--service", "eks", "--accelerator", "h100",
				"--os", "ubuntu", "--intent", "training", "--platform", "kubeflow", "-o", out,
			}
		}},
	}
}

func main() {
	aicr := flag.String("aicr", "bin/aicr", "the binary to measure")
	helm := flag.String("helm", "helm", "Helm 4, the yardstick")
	catalog := flag.String("catalog", "", "the catalog to compile")
	runs := flag.Int("runs", 31, "runs of each command")
	flag.Parse()
	if *catalog == "" || *runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := report(rows(*aicr, *helm, *catalog), *helm, *runs); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func report(rows []row, helm string, runs int) error {
	version, _, err := execute([]string{helm, "version", "--short"})
	if err != nil {
		return err
	}
	if !strings.HasPrefix(version, "v4.") {
		return fmt.Errorf("%s is %s; the targets are set against Helm 4", helm, version)
	}
	costs, err := measure(rows, runs)
	if err != nil {
		return err
	}
	fmt.Printf("Median CPU time and highest RSS of %d interleaved runs; Helm %s\n\n", runs, version)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMMAND\tCPU\tRATIO\tRSS\tTARGET")
	for i, r := range rows {
		c := costs[i]
		ratio := float64(c.cpu) / float64(costs[0].cpu)
		fmt.Fprintf(table, "%s\t%v\t%.2f\t%.1f MiB\t%s\n", r.name, c.cpu.Round(100*time.Microsecond), ratio, c.mib, r.verdict(ratio, c.mib))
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
