package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// clock is the kind of time that a table reports.
type clock string

const (
	cpuTime  clock = "CPU"
	wallTime clock = "wall"
)

// cost is what a command used: user plus system time, elapsed time, and peak resident memory.
type cost struct {
	cpu, wall time.Duration
	mib       float64
}

func (c cost) time(by clock) time.Duration {
	if by == wallTime {
		return c.wall
	}
	return c.cpu
}

// measure takes the rows in turn, so that a change in the machine's load hits all alike.
func measure(rows []row, runs int, by clock) ([]cost, error) {
	samples := make([][]cost, len(rows))
	for range runs + 1 {
		for i, r := range rows {
			c, err := r.runOnce()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], c)
		}
	}
	var costs []cost
	for _, all := range samples {
		costs = append(costs, summarize(all[1:], by)) // the first round only warms the caches
	}
	return costs, nil
}

// summarize returns the median time and the highest memory.
func summarize(samples []cost, by clock) cost {
	slices.SortFunc(samples, func(a, b cost) int { return cmp.Compare(a.time(by), b.time(by)) })
	summary := samples[len(samples)/2]
	for _, c := range samples {
		summary.mib = max(summary.mib, c.mib)
	}
	return summary
}

func (r row) runOnce() (c cost, err error) {
	err = inTempDir(func(dir string) error {
		c, err = r.run(dir)
		return err
	})
	return c, err
}

// command is a program and its arguments.
type command []string

// costOf runs one command after another, and adds up their times.
func costOf(commands ...command) (cost, error) {
	var total cost
	for _, next := range commands {
		_, c, err := next.execute()
		if err != nil {
			return total, err
		}
		total.cpu += c.cpu
		total.wall += c.wall
		total.mib = max(total.mib, c.mib)
	}
	return total, nil
}

// execute returns the output and the cost also of a command that failed.
func (c command) execute() (stdout string, used cost, err error) {
	cmd := exec.Command(c[0], c[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	output, err := cmd.Output()
	used.wall = time.Since(start)
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(c, " "), err, &stderr)
	}
	if state := cmd.ProcessState; state != nil {
		used.cpu = state.UserTime() + state.SystemTime()
		used.mib = peakMiB(state)
	}
	return strings.TrimSpace(string(output)), used, err
}

func peakMiB(state *os.ProcessState) float64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if runtime.GOOS == "darwin" { // it counts bytes, where Linux counts KiB
		return float64(usage.Maxrss) / (1 << 20)
	}
	return float64(usage.Maxrss) / (1 << 10)
}
