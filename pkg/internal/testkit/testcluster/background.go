package testcluster

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Process is a program that runs beside the test.
type Process struct {
	t     testing.TB
	ended chan struct{}
	// These are set before ended is closed.
	result Result
	err    error
	line   []string
}

// Start begins a program, and does not wait for it. It ends with the test at the latest.
func (s Shell) Start(program string, args ...string) *Process {
	s.t.Helper()
	p := &Process{t: s.t, ended: make(chan struct{}), line: append([]string{program}, args...)}
	ctx, cancel := context.WithTimeout(s.t.Context(), cmp.Or(s.Timeout, runTimeout))
	cmd := s.command(ctx, program, args)
	go func() {
		defer close(p.ended)
		defer cancel()
		var stdout, stderr strings.Builder
		cmd.Stdout = &stdout
		cmd.Stderr = &stderr
		err := cmd.Run()
		if _, exitedNonZero := errors.AsType[*exec.ExitError](err); exitedNonZero {
			err = nil
		}
		p.err = errors.Join(err, ctx.Err())
		p.result = Result{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	}()
	s.t.Cleanup(func() { <-p.ended })
	return p
}

// Wait returns how the program ended. One that did not run to its end fails the test.
func (p *Process) Wait() Result {
	p.t.Helper()
	<-p.ended
	if p.err != nil {
		p.t.Fatalf("%q: %v\n%s%s", p.line, p.err, p.result.Stdout, p.result.Stderr)
	}
	return p.result
}

// Serve runs a server, such as a controller, until the test ends, and returns the path of its log.
// A server that ends sooner fails the test.
func (s Shell) Serve(program string, args ...string) (logPath string) {
	s.t.Helper()
	logPath = filepath.Join(s.t.TempDir(), filepath.Base(program)+".log")
	log, err := os.Create(logPath)
	if err != nil {
		s.t.Fatal(err)
	}
	cmd := s.command(s.t.Context(), program, args)
	cmd.Stdout = log
	cmd.Stderr = log
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer log.Close()
		err := cmd.Run()
		if s.t.Context().Err() == nil {
			text, _ := os.ReadFile(logPath)
			s.t.Errorf("%s ended: %v\n%s", program, err, text[max(0, len(text)-logTail):])
		}
	}()
	s.t.Cleanup(func() { <-ended })
	return logPath
}

func (s Shell) command(ctx context.Context, program string, args []string) *exec.Cmd {
	s.t.Helper()
	cmd, err := command(ctx, program, args...)
	if err != nil {
		s.t.Fatal(err)
	}
	cmd.Dir = s.Dir
	cmd.Env = s.env
	return cmd
}

// FreePorts returns ports of the loopback interface on which nothing listens.
func FreePorts(t testing.TB, count int) []string {
	t.Helper()
	ports, err := freePorts(count)
	if err != nil {
		t.Fatal(err)
	}
	return ports
}
