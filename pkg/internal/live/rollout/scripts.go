package rollout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/releases"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// guard runs bash with the given arguments, and ends their process group if aicr dies: descriptor 3
// then closes without a line. No Helm may be left running when the next run takes over the Lease.
const guard = `{ trap '' TERM; read -r -u 3 || { kill -TERM 0; sleep 5; kill -KILL 0; }; } &>/dev/null &
exec "$BASH" "$@" 3<&-`

// loadLibrary starts a call into the lib/ of the folder in $0.
const loadLibrary = `source "$0/lib/common.sh" || exit 4
load cluster options releases chart objects data steps takeover
read_cluster_variables
make_work_dir
`

// The steps of deploy.sh that are rare enough to be left to its own functions.
const (
	recoverRelease = `bundle=$1 timeout=$3; recover_release "$2"`
	deleteDropped  = `load remove; timeout=$3
now=$(objects_of "$1")
was=$(objects_of "$1" "$2")
delete_objects "$1" "$(without "$was" "$now")"`
	listCRDs     = `root=$1 folders=("$2") charts=("$3"); crd_names 0 || (($? == 1)) # 1: there are none`
	keepingData  = `bundle=$1; keeping_data "$2" stoppable "$BASH" "$3"`
	checkSecrets = `load render makers; eval "$(sed -n '/^bundle=/,/^$/p' "$root/deploy.sh")"
chosen=$1; check_secrets "$2"`
)

// maxErrorLines bounds what is quoted of a script's output.
const maxErrorLines = 20

// call is one start of a script.
type call struct {
	// args are bash's: a script, or -c and its text, and then their own.
	args []string
	env  []string
	// release is whose progress the script's messages are. Without one they are not shown.
	release string
	stdout  io.Writer
}

func script(b releases.Bundle, name string, args ...string) call {
	return call{args: append([]string{filepath.Join(b.Dir, name)}, args...)}
}

func library(b releases.Bundle, text string, args ...string) call {
	return call{args: append([]string{"-c", loadLibrary + text, b.Dir}, args...)}
}

// hasLibrary is false for the bundles of the first release, whose scripts do not keep data in an upgrade.
func hasLibrary(b releases.Bundle) bool {
	_, err := os.Stat(filepath.Join(b.Dir, "lib", "common.sh"))
	return err == nil
}

// scriptError is a script that has failed.
type scriptError struct {
	status int
	lines  []string
}

func (e *scriptError) Error() string {
	if len(e.lines) == 0 {
		return fmt.Sprintf("the script ended with status %d", e.status)
	}
	text := strings.Join(e.lines[max(0, len(e.lines)-maxErrorLines):], "\n")
	return diag.Mask(strings.TrimPrefix(text, "Error: "))
}

// Is makes Helm's timeout one of the class that has its own exit code.
func (e *scriptError) Is(target error) bool {
	return target == context.DeadlineExceeded && isTimeout(e.Error())
}

// run runs a script to its end. If ctx ends first, the script is stopped and given time to clean up.
func (s *session) run(ctx context.Context, c call) error {
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	defer held.Close()
	stderr := &messages{session: s, release: c.release}
	cmd := s.tools.Program(ctx, s.conn, "bash", append([]string{"-c", guard, "aicr"}, c.args...)...)
	cmd.Env = slices.Concat(cmd.Env, c.env, []string{"AICR_HELM_MAJOR=" + s.helmMajor})
	cmd.ExtraFiles = []*os.File{lifeline}
	cmd.Stdout = c.stdout // Helm's report has the chart's notes, which may hold secrets
	cmd.Stderr = stderr
	err = cmd.Run()
	if ctx.Err() != nil && err != nil {
		return context.Cause(ctx) // and the guard ends whatever has outlasted the script
	}
	_, _ = held.WriteString("\n") // the guard may be gone already
	_, _ = stderr.Write([]byte("\n"))
	if exit, hasFailed := errors.AsType[*exec.ExitError](err); hasFailed {
		return &scriptError{status: exit.ExitCode(), lines: stderr.lines}
	}
	return err
}

// messages takes a script's standard error. It is progress up to Helm's first error.
type messages struct {
	session   *session
	release   string
	rest      []byte
	lines     []string
	hasFailed bool
}

func (m *messages) Write(text []byte) (int, error) {
	m.rest = append(m.rest, text...)
	for {
		line, rest, isWhole := bytes.Cut(m.rest, []byte("\n"))
		if !isWhole {
			return len(text), nil
		}
		m.rest = rest
		m.take(string(line))
	}
}

func (m *messages) take(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	if kept, isKept := strings.CutPrefix(line, "Kept from release "); isKept {
		id, object, _ := strings.Cut(kept, ": ")
		m.session.mu.Lock()
		defer m.session.mu.Unlock()
		m.session.result.Kept = append(m.session.result.Kept, object+", from release "+id)
		return
	}
	if !m.hasFailed && strings.HasPrefix(line, "Error") {
		m.hasFailed = true
		m.lines = nil
	}
	m.lines = append(m.lines, line)
	if !m.hasFailed && m.release != "" && !isChatter(line) {
		m.session.say(m.release, withoutLogHeader(line))
	}
}

// checkPrograms makes sure of what the scripts need, and reports whether all is there.
func (s *session) checkPrograms(ctx context.Context) bool {
	for _, name := range []string{"bash", "helm", "kubectl"} {
		if err := s.tools.Program(ctx, s.conn, name).Err; err != nil {
			s.d.Errorf(diag.Pos{}, "%v", err).WithHint("a helm bundle is installed with bash, Helm and kubectl")
			return false
		}
	}
	err := s.readHelmVersion(ctx)
	if tooOld, isTooOld := errors.AsType[refusal](err); isTooOld {
		s.d.Errorf(diag.Pos{}, "%v", tooOld)
	} else if err != nil {
		s.fail(ctx, "cannot run helm version", err)
	}
	return err == nil
}

// readHelmVersion sets helmMajor. Its error is a refusal if Helm is too old.
func (s *session) readHelmVersion(ctx context.Context) error {
	output, err := s.tools.Program(ctx, s.conn, "helm", "version", "--short").Output()
	if err != nil {
		return err
	}
	version, isVersion := spec.ParseVersion(string(output))
	if !isVersion || slices.Compare(version, []int{3, 13, 2}) < 0 {
		return refusal(fmt.Sprintf("Helm 3.13.2 or later is needed, and helm is %s", bytes.TrimSpace(output)))
	}
	s.helmMajor = fmt.Sprint(version[0])
	return nil
}
