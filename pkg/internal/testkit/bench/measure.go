package main

import (
	"cmp"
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
	for run := range runs + 1 {
		for i, r := range rows {
			c, err := r.once()
			if err != nil {
				return nil, err
			}
			if run > 0 { // The first round only warms the caches.
				samples[i] = append(samples[i], c)
			}
		}
	}
	costs := make([]cost, len(rows))
	for i, all := range samples {
		slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(a.time(by), b.time(by)) })
		costs[i] = all[runs/2]
		for _, c := range all {
			costs[i].mib = max(costs[i].mib, c.mib)
		}
	}
	return costs, nil
}

func (r row) once() (cost, error) {
	dir, err := os.MkdirTemp("", "aicr-bench-")
	if err != nil {
		return cost{}, err
	}
	c, err := r.run(dir)
	return c, errors.Join(err, os.RemoveAll(dir))
}

// inTurn runs one command after another, and adds up their times.
func inTurn(commands ...[]string) (cost, error) {
	var total cost
	for _, command := range commands {
		_, c, err := execute(command)
		if err != nil {
			return total, err
		}
		total = cost{total.cpu + c.cpu, total.wall + c.wall, max(total.mib, c.mib)}
	}
	return total, nil
}

func execute(command []string) (stdout string, c cost, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	output, err := cmd.Output()
	c.wall = time.Since(start)
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	if cmd.ProcessState == nil {
		return "", c, err
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.mib = float64(usage.Maxrss) / 1024
		if runtime.GOOS == "darwin" { // It counts bytes, where Linux counts KiB.
			c.mib /= 1024
		}
	}
	return strings.TrimSpace(string(output)), c, err
}
