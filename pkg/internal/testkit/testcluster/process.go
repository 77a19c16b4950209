package testcluster

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// tether runs "$@" beside a watcher that kills their process group when
// standard input closes. The kernel closes it however the test process ends.
const tether = `exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`

// command prepares a program that, with all its children, outlives neither ctx
// nor the test process.
func command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", tether, "sh", program}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	_, err := cmd.StdinPipe() // cmd holds the pipe open until Wait returns.
	return cmd, err
}
