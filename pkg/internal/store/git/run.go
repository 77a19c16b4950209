package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// inherited leads git to credentials, CAs and proxies. The rest of the environment stays out, since
// inside a Git hook it names the user's own repository.
const inherited = `
	PATH HOME USER TMPDIR XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK
	GIT_SSH GIT_SSH_COMMAND GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GH_TOKEN GITHUB_TOKEN
	GIT_SSL_CAINFO GIT_SSL_CAPATH GIT_SSL_CERT GIT_SSL_KEY SSL_CERT_FILE SSL_CERT_DIR GIT_CONFIG_COUNT`

// environment returns the variables for a git that never prompts.
func environment(access settings.Access) []string {
	env := []string{
		"LC_ALL=C",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_ASKPASS=",
		"GCM_INTERACTIVE=never",
		// ssh puts its questions to a program that declines.
		"SSH_ASKPASS_REQUIRE=force",
		"SSH_ASKPASS=false",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_ALLOW_PROTOCOL=" + protocols,
	}
	if access.InsecureTLS {
		env = append(env, "GIT_SSL_NO_VERIFY=1")
	}
	user := transport.Env(access.Getenv)
	for name := range strings.FieldsSeq(inherited) {
		if value := user.Get(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	// git reads HTTP_PROXY only in lower case.
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		if value := user.ProxyVariable(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return append(env, configVariables(user)...)
}

// configVariables returns the pairs that GIT_CONFIG_COUNT counts.
func configVariables(user transport.Env) []string {
	var env []string
	for i := 0; ; i++ {
		key := fmt.Sprint("GIT_CONFIG_KEY_", i)
		value := fmt.Sprint("GIT_CONFIG_VALUE_", i)
		if user.Get(key) == "" {
			return env
		}
		env = append(env, key+"="+user.Get(key), value+"="+user.Get(value))
	}
}

func (r repository) command(ctx context.Context, args []string) *exec.Cmd {
	options := []string{
		"--git-dir=" + r.dir,
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "gc.auto=0",
		"-c", "maintenance.auto=false",
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = r.env
	// SIGTERM lets git clean up.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	// A shared ssh connection outlives git, and keeps its stderr open.
	cmd.WaitDelay = time.Second
	return cmd
}

// run returns what a git command prints, up to maxSize.
func (r repository) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := r.command(ctx, args)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run git: %w", err)
	}
	output, readErr := io.ReadAll(io.LimitReader(stdout, maxSize+1))
	if len(output) > maxSize {
		readErr = errTooLarge
		_ = cmd.Cancel() // it may have ended already
	}
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case readErr != nil:
		return nil, readErr
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, gitError(err, stderr.String())
	}
	return output, nil
}

// gitError returns the first paragraph of git's complaint on one line, or else the exit status.
func gitError(exit error, stderr string) error {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n\n")
	if paragraph == "" {
		return exit
	}
	words := strings.Fields(strings.ReplaceAll(paragraph, "fatal: ", ""))
	return errors.New(strings.Join(words, " "))
}

// gitSaid reports whether git failed with these words. Its exit status does not tell failures apart.
func gitSaid(err error, words string) bool {
	return err != nil && strings.Contains(err.Error(), words)
}
