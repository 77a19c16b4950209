package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// syncBench runs commands against a control plane of its own.
type syncBench struct {
	bench
	// env starts each command, and leaves out whatever could lead to another cluster.
	env command
}

// syncCosts are those of one stack.
type syncCosts struct{ first, again cost }

// reportSync times aicr sync beside deploy.sh and helmfile, and beside itself on ten times the releases.
func (b bench) reportSync(dir string) error {
	var small, large syncCosts
	var deploy, helmfile cost
	var helmfileName string
	err := b.onCluster(dir, func(s syncBench) (err error) {
		small, err = s.measureSync(stack{"small", dir, b.releases})
		if err != nil {
			return err
		}
		deploy, err = s.measureDeploy(stack{"deploy", dir, b.releases})
		if err != nil {
			return err
		}
		helmfileName, helmfile, err = s.measureHelmfile(stack{"helmfile", dir, b.releases})
		return err
	})
	if err != nil {
		return err
	}
	err = b.onCluster(dir, func(s syncBench) (err error) {
		large, err = s.measureSync(stack{"large", dir, 10 * b.releases})
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("Wall time on %d small releases: one first install, and the median of %d runs with nothing to do\n\n",
		b.releases, b.checkRuns)
	t := newTable(wallTime, time.Millisecond)
	anySize := math.Inf(1)
	t.add(helmfileName, helmfile, helmfile, target{})
	t.add("aicr sync, nothing to do", small.again, helmfile, target{ratio: 0.2, mib: 200})
	t.add("deploy.sh, first install", deploy, deploy, target{})
	t.add("aicr sync, first install", small.first, deploy, target{ratio: 0.6, mib: anySize})
	tenTimes := fmt.Sprintf("%d releases against %d, ", 10*b.releases, b.releases)
	t.add(tenTimes+"nothing to do", large.again, small.again, target{ratio: 11, mib: anySize})
	t.add(tenTimes+"first install", large.first, small.first, target{ratio: 11, mib: anySize})
	return t.print()
}

func (b bench) onCluster(dir string, work func(syncBench) error) error {
	helm, err := exec.LookPath(b.helm)
	if err != nil {
		return err
	}
	plugins, _, err := command{helm, "env", "HELM_PLUGINS"}.execute()
	if err != nil {
		return err
	}
	path := filepath.Dir(helm) + string(filepath.ListSeparator) + os.Getenv("PATH")
	return testcluster.With(testcluster.Options{}, func(c *testcluster.Cluster) error {
		env := command{
			"env", "-i", "PATH=" + path, "HOME=" + dir, "HELM_PLUGINS=" + plugins, "KUBECONFIG=" + c.Kubeconfig,
		}
		return work(syncBench{bench: b, env: env})
	})
}

func (s syncBench) command(words ...string) command { return slices.Concat(s.env, words) }

// repeated is the row of a command that can run any number of times.
func (s syncBench) repeated(name string, words ...string) row {
	return row{name: name, run: func(string) (cost, error) { return costOf(s.command(words...)) }}
}

func (s syncBench) build(st stack) error {
	if err := st.write(); err != nil {
		return err
	}
	_, err := costOf(s.command(s.aicr, "bundle", "--external-only", "--data", st.path("catalog"),
		"--service", "lab", "--name", st.name, "-o", st.path("bundle")))
	return err
}

func (s syncBench) measureSync(st stack) (costs syncCosts, err error) {
	if err := s.build(st); err != nil {
		return costs, err
	}
	sync := s.repeated("", s.aicr, "sync", st.path("bundle"))
	costs.first, err = sync.runOnce()
	if err != nil {
		return costs, err
	}
	again, err := measure([]row{sync}, s.checkRuns, wallTime)
	if err != nil {
		return costs, err
	}
	costs.again = again[0]
	return costs, nil
}

func (s syncBench) measureDeploy(st stack) (cost, error) {
	if err := s.build(st); err != nil {
		return cost{}, err
	}
	return costOf(s.command(st.path("bundle/deploy.sh")))
}

// measureHelmfile returns the fastest of several ways to run helmfile with nothing to do. It waits for
// nothing, and with helm-diff compares only with what Helm has stored.
func (s syncBench) measureHelmfile(st stack) (name string, best cost, err error) {
	if err := st.write(); err != nil {
		return "", best, err
	}
	helmfile := []string{"helmfile", "-f", st.path("helmfile.yaml"), "--skip-deps", "--skip-refresh"}
	if _, err := costOf(s.command(append(helmfile, "sync", "--concurrency", "4")...)); err != nil {
		return "", best, err
	}
	verb := "sync"
	plugin := "without helm-diff, which is not installed"
	if version, _, err := s.command("helm", "diff", "version").execute(); err == nil {
		verb = "apply"
		plugin = "with helm-diff " + version
	}
	var rows []row
	for _, workers := range []int{runtime.NumCPU(), 2 * runtime.NumCPU(), 0} {
		words := []string{verb, "--concurrency", strconv.Itoa(workers)}
		name := fmt.Sprintf("helmfile %s --concurrency %d, %s", verb, workers, plugin)
		rows = append(rows, s.repeated(name, slices.Concat(helmfile, words)...))
	}
	costs, err := measure(rows, s.checkRuns, wallTime)
	for i, c := range costs {
		if name == "" || c.wall < best.wall {
			name = rows[i].name
			best = c
		}
	}
	return name, best, err
}
