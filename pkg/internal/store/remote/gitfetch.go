package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	gitProtocols = "https:http:ssh:git:file"
	// gitInherits leads git to credentials, CAs and proxies. The rest of the environment stays out,
	// since inside a Git hook it names the user's own repository.
	gitInherits = `PATH HOME USER TMPDIR XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK
		GIT_SSH GIT_SSH_COMMAND GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GH_TOKEN GITHUB_TOKEN
		GIT_SSL_CAINFO GIT_SSL_CAPATH GIT_SSL_CERT GIT_SSL_KEY SSL_CERT_FILE SSL_CERT_DIR GIT_CONFIG_COUNT`
)

var errNoRevision = errors.New("the repository has no such tag, branch or commit")

// gitRepo is a bare repository in a temporary folder. Nothing is checked out, so no filter or
// submodule comes into play.
type gitRepo struct {
	dir string
	env []string
}

// fetchObjects returns a revision's commit, and its objects as `git cat-file --batch` prints them.
func (c *Client) fetchObjects(ctx context.Context, address string, r BaseRequest) (string, []byte, error) {
	temp, err := os.MkdirTemp("", "aicr-git-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	var repo gitRepo
	var commit string
	for _, format := range []string{"sha1", "sha256"} {
		repo = gitRepo{dir: temp + "/" + format, env: c.gitEnv()}
		if _, err := repo.run(ctx, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
			return "", nil, err
		}
		commit, err = repo.fetch(ctx, address, cmp.Or(r.Commit, r.Tag, "HEAD"))
		if err == nil || !strings.Contains(err.Error(), "mismatched algorithms") {
			break
		}
	}
	if err != nil {
		return "", nil, err
	}
	if r.Commit != "" && commit != r.Commit {
		return "", nil, errNoRevision
	}
	ids, err := repo.run(ctx, nil, "rev-list", "--objects", "--no-object-names", "--no-walk", commit, "--")
	if err != nil {
		return "", nil, err
	}
	objects, err := repo.run(ctx, ids, "cat-file", "--batch")
	return commit, objects, err
}

func (c *Client) gitEnv() []string {
	env := []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never",
		"SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false", // ssh puts its questions to a program that declines
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_ALLOW_PROTOCOL=" + gitProtocols}
	if c.config.InsecureTLS {
		env = append(env, "GIT_SSL_NO_VERIFY=1")
	}
	for name := range strings.FieldsSeq(gitInherits) {
		if value := c.config.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	for i := 0; c.config.Getenv(fmt.Sprint("GIT_CONFIG_KEY_", i)) != ""; i++ {
		for _, name := range []string{fmt.Sprint("GIT_CONFIG_KEY_", i), fmt.Sprint("GIT_CONFIG_VALUE_", i)} {
			env = append(env, name+"="+c.config.Getenv(name))
		}
	}
	// git reads HTTP_PROXY only in lower case.
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		if value := c.proxyVariable(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// fetch gets a revision and returns its commit.
func (g gitRepo) fetch(ctx context.Context, address, revision string) (string, error) {
	fetch := func(args ...string) error {
		_, err := g.run(ctx, nil, slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, args)...)
		return err
	}
	name := "FETCH_HEAD"
	err := fetch("--depth=1", "--", address, revision)
	if err != nil && strings.Contains(err.Error(), "support shallow") {
		err = fetch("--", address, revision)
	}
	// A short commit ID cannot be asked for, and some servers refuse a whole one too.
	if err != nil && len(revision) >= 4 && onlyHexDigits(revision) {
		name = revision
		err = fetch("--", address, "+refs/heads/*:refs/remotes/source/*", "+refs/tags/*:refs/remotes/tags/*")
	}
	if err != nil {
		if strings.Contains(err.Error(), "couldn't find remote ref") {
			return "", errNoRevision
		}
		return "", err
	}
	commit, err := g.run(ctx, nil, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	if err != nil {
		return "", cmp.Or(ctx.Err(), errNoRevision)
	}
	return strings.TrimSpace(string(commit)), nil
}

func (g gitRepo) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	options := []string{"--git-dir=" + g.dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var stderr strings.Builder
	cmd.Env = g.env
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that git can clean up
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run git: %w", err)
	}
	out, readErr := io.ReadAll(io.LimitReader(stdout, maxBaseSize+1))
	if len(out) > maxBaseSize {
		readErr = errBaseTooLarge
		_ = cmd.Cancel() // it may have ended already
	}
	// A shared ssh connection outlives git, and keeps its stderr open.
	err = cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n\n"); err != nil && said != "" {
		err = errors.New(strings.Join(strings.Fields(strings.ReplaceAll(said, "fatal: ", "")), " "))
	}
	return out, cmp.Or(ctx.Err(), readErr, err)
}
