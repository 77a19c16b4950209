package releases

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr/aicr/pkg/internal/live/conn"
)

// stopDelay is how long a program has to end after TERM. Helm needs some to mark its release as failed.
const stopDelay = 30 * time.Second

// steeringVariables send a script to another cluster, or change what it does there.
const steeringVariables = `KUBECONFIG KUBECONFIG_FLAG KUBE_CONTEXT KUBERNETES_MASTER HELM_NAMESPACE
	DRY_RUN_FLAG HELM_DEBUG_FLAG COMPONENT_WAIT_ARGS AICR_ADOPT AICR_RELABEL AICR_PRINT AICR_PRINTED AICR_TIMEOUT
	AICR_SYNC AICR_RENDER AICR_HELM_MAJOR AICR_NAMESPACE_EXISTS AICR_SHOW_SECRETS`

// Command returns the command that runs a script of the bundle against c's cluster, whatever Env
// holds. env is added to that. Append the script's arguments to Args.
func (b Bundle) Command(ctx context.Context, c *conn.Conn, script string, env ...string) *exec.Cmd {
	cmd := b.Program(ctx, c, "bash", filepath.Join(b.Dir, script))
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Program is Command for a program on Env's PATH, such as Helm.
func (b Bundle) Program(ctx context.Context, c *conn.Conn, name string, args ...string) *exec.Cmd {
	path, lookErr := lookPath(b.Env, name)
	cmd := exec.CommandContext(ctx, path, args...)
	target, err := targetVariables(c)
	cmd.Env = append(slices.DeleteFunc(slices.Clone(b.Env), isSteering), target...)
	if err != nil {
		cmd.Err = err
	}
	if lookErr != nil {
		cmd.Err = lookErr
	}
	// In a group of its own it gets no Ctrl-C from the terminal, and so is stopped once, by the caller.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = stopDelay
	return cmd
}

func isSteering(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "HELM_KUBE") || slices.Contains(strings.Fields(steeringVariables), name)
}

// targetVariables names c's cluster to Helm and kubectl. The context is always named, since the
// current one may change while a script runs.
func targetVariables(c *conn.Conn) ([]string, error) {
	var files []string
	for _, file := range filepath.SplitList(c.Kubeconfig) {
		if file == "" {
			continue
		}
		absolute, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		files = append(files, absolute)
	}
	if len(files) == 0 {
		return []string{"KUBECONFIG=" + os.DevNull}, nil // both then use the Pod's own account
	}
	config, err := (&clientcmd.ClientConfigLoadingRules{Precedence: files}).Load()
	if err != nil {
		return nil, err
	}
	name := c.Context
	if name == "" {
		name = config.CurrentContext
	}
	if chosen := config.Contexts[name]; chosen != nil {
		cluster := config.Clusters[chosen.Cluster]
		if cluster != nil && !isSameServer(cluster.Server, c.Config.Host) {
			return nil, fmt.Errorf("the kubeconfig has changed: the context %s is another cluster", name)
		}
	}
	kubeconfig := strings.Join(files, string(filepath.ListSeparator))
	return []string{"KUBECONFIG=" + kubeconfig, "HELM_KUBECONTEXT=" + name}, nil
}

// isSameServer allows for the query that a client drops from an address.
func isSameServer(configured, connected string) bool {
	address, _, _ := strings.Cut(configured, "?")
	return address == connected
}

// lookPath finds a program as a shell with that environment would.
func lookPath(env []string, name string) (string, error) {
	dirs, _ := lookupEnv(env, "PATH")
	for _, dir := range filepath.SplitList(dirs) {
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	return name, fmt.Errorf("%s is not on PATH", name)
}

// lookupEnv returns a variable's last value, which is the one that a program gets.
func lookupEnv(env []string, name string) (value string, found bool) {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value, true
		}
	}
	return "", false
}
