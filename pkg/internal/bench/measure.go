package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is what a command used: user plus system time, and peak resident memory.
type cost struct {
	cpu time.Duration
	mib float64
}

// measure takes the rows in turn, so that a change in the machine's load hits all alike.
func measure(rows []row, runs int) ([]cost, error) {
	times := make([][]time.Duration, len(rows))
	costs := make([]cost, len(rows))
	for run := range runs + 1 {
		for i, r := range rows {
			c, err := r.once()
			if err != nil {
				return nil, err
			}
			if run > 0 { // The first round only warms the page cache.
				times[i] = append(times[i], c.cpu)
				costs[i].mib = max(costs[i].mib, c.mib)
			}
		}
	}
	for i := range rows {
		slices.Sort(times[i])
		costs[i].cpu = times[i][runs/2]
	}
	return costs, nil
}

func (r row) once() (cost, error) {
	out, err := os.MkdirTemp("", "aicr-bench-")
	if err != nil {
		return cost{}, err
	}
	_, c, err := execute(r.command(out))
	return c, errors.Join(err, os.RemoveAll(out))
}

func execute(command []string) (stdout string, c cost, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", c, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.mib = float64(usage.Maxrss) / 1024
		if runtime.GOOS == "darwin" { // It counts bytes, where Linux counts KiB.
			c.mib /= 1024
		}
	}
	return strings.TrimSpace(string(output)), c, nil
}
