package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

// row is one job of a table.
type row struct {
	name   string
	target target
	// run is given an empty folder.
	run func(dir string) (cost, error)
}

// target is the most that a job may cost. The zero value is no target.
type target struct {
	// ratio is in multiples of the baseline's time.
	ratio float64
	mib   float64
}

func (t target) verdict(ratio, mib float64) string {
	if t == (target{}) {
		return ""
	}
	word := "met"
	if ratio > t.ratio || mib > t.mib {
		word = "MISSED"
	}
	if math.IsInf(t.mib, 1) {
		return fmt.Sprintf("%.2f: %s", t.ratio, word)
	}
	return fmt.Sprintf("%.2f, %.0f MiB: %s", t.ratio, t.mib, word)
}

// report measures rows and prints them, with the first as the baseline.
func (b bench) report(rows []row, runs int, by clock) error {
	version, _, err := command{b.helm, "version", "--short"}.execute()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(version, "v4.") {
		return fmt.Errorf("%s is %s; the targets are set against Helm 4", b.helm, version)
	}
	costs, err := measure(rows, runs, by)
	if err != nil {
		return err
	}
	fmt.Printf("Median %s time and highest RSS of %d interleaved runs; Helm %s\n\n", by, runs, version)
	t := newTable(by, 100*time.Microsecond)
	for i, r := range rows {
		t.add(r.name, costs[i], costs[0], r.target)
	}
	return t.print()
}

type table struct {
	columns   *tabwriter.Writer
	by        clock
	precision time.Duration
}

func newTable(by clock, precision time.Duration) table {
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "COMMAND\tTIME\tRATIO\tRSS\tTARGET")
	return table{columns: columns, by: by, precision: precision}
}

func (t table) add(name string, c, baseline cost, limit target) {
	took := c.time(t.by)
	ratio := float64(took) / float64(baseline.time(t.by))
	fmt.Fprintf(t.columns, "%s\t%v\t%.2f\t%.1f MiB\t%s\n",
		name, took.Round(t.precision), ratio, c.mib, limit.verdict(ratio, c.mib))
}

func (t table) print() error { return t.columns.Flush() }
