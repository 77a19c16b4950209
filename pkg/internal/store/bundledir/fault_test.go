package bundledir

import (
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// The three bundles renumber an edited release, add and drop others, and swap a file and a folder.
func oldBundle() fileset.Set   { return withFiles(bundle("v1", "app"), "x") }
func newBundle() fileset.Set   { return withFiles(bundle("v2", "db", "app"), "x/y") }
func otherBundle() fileset.Set { return bundle("v3", "app") }

// usedFolder holds the old bundle, an edit and a foreign file.
func usedFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, oldBundle())
	put(t, dir, "001-app/cluster-values.yaml", edit)
	put(t, dir, "notes", "foreign")
	return dir
}

// usedFolderAfter returns what usedFolder must look like after a write of files.
func usedFolderAfter(files fileset.Set) snapshot {
	want := freshBuild(files)
	want["notes"] = plainFile("foreign")
	for p := range want {
		if strings.HasSuffix(p, "-app/cluster-values.yaml") {
			want[p] = plainFile(edit)
		}
	}
	return want
}

// writeFailing makes step n of a write fail. With kill, no later step happens either.
func writeFailing(dir string, files fileset.Set, n int, kill bool) (diags diag.List, reached bool) {
	steps := 0
	hook := func(string, string) error {
		steps++
		if steps == n || (kill && steps > n) {
			return syscall.ENOSPC
		}
		return nil
	}
	_, diags = folder{dir: dir, beforeStep: hook}.write(files)
	return diags, steps >= n
}

// expectWholeOrRefused checks the state that a kill may leave.
func expectWholeOrRefused(t *testing.T, dir string, whole ...snapshot) {
	t.Helper()
	got := snapshotOf(t, dir)
	maps.DeleteFunc(got, func(p, _ string) bool { return strings.HasPrefix(p, stagingDir) })
	_, listed := got[fileset.ChecksumsFile]
	refused := verify(dir).Diagnostics.HasErrors()
	if refused == listed {
		t.Fatalf("refused: %t, with %v", refused, got)
	}
	for _, want := range whole {
		if !listed || cmp.Equal(want, got) {
			return
		}
	}
	t.Fatalf("checksums.txt is in a partial bundle: %v", got)
}

// eachStep runs a test for n = 1, 2, ... until it reports that there is no step n.
func eachStep(t *testing.T, test func(t *testing.T, n int) (reached bool)) {
	t.Helper()
	n := 0
	for more := true; more; {
		n++
		more = false
		t.Run(strconv.Itoa(n), func(t *testing.T) { more = test(t, n) })
	}
	if n < 10 && !t.Failed() {
		t.Fatalf("only %d steps", n)
	}
}

func TestFailedRebuildChangesNothing(t *testing.T) {
	eachStep(t, func(t *testing.T, n int) bool {
		dir := usedFolder(t)
		diags, reached := writeFailing(dir, newBundle(), n, false)
		if diags.HasErrors() {
			d := diags[0]
			if d.Class != diag.Invalid || !strings.HasSuffix(d.Message, "no space left on device") {
				t.Fatalf("class %d: %s", d.Class, diags)
			}
			expectFolder(t, dir, usedFolderAfter(oldBundle()))
		} else if reached {
			must(t, verify(dir).Diagnostics.Err())
			expectWholeOrRefused(t, dir, usedFolderAfter(newBundle()))
		}
		write(t, dir, newBundle())
		expectFolder(t, dir, usedFolderAfter(newBundle()))
		return reached
	})
}

func TestFailedFirstBuildLeavesNoFolder(t *testing.T) {
	eachStep(t, func(t *testing.T, n int) bool {
		parent := t.TempDir()
		dir := parent + "/out/bundle"
		diags, reached := writeFailing(dir, newBundle(), n, false)
		if diags.HasErrors() {
			expectFolder(t, parent, snapshot{})
		} else {
			must(t, verify(dir).Diagnostics.Err())
		}
		return reached
	})
}

func TestKilledFirstBuildIsRepaired(t *testing.T) {
	eachStep(t, func(t *testing.T, n int) bool {
		dir := t.TempDir()
		_, reached := writeFailing(dir, newBundle(), n, true)
		expectWholeOrRefused(t, dir, freshBuild(newBundle()))
		write(t, dir, otherBundle())
		expectFolder(t, dir, freshBuild(otherBundle()))
		return reached
	})
}

func TestKilledRebuildIsRepaired(t *testing.T) {
	eachStep(t, func(t *testing.T, n int) bool {
		dir := usedFolder(t)
		_, reached := writeFailing(dir, newBundle(), n, true)
		expectWholeOrRefused(t, dir, usedFolderAfter(oldBundle()), usedFolderAfter(newBundle()))
		// Each next run is killed one step later than the one before, until one finishes.
		killed := true
		for m := 1; killed; m++ {
			_, killed = writeFailing(dir, otherBundle(), m, true)
			if m%8 == 0 {
				expectWholeOrRefused(t, dir,
					usedFolderAfter(oldBundle()), usedFolderAfter(newBundle()), usedFolderAfter(otherBundle()))
			}
		}
		expectFolder(t, dir, usedFolderAfter(otherBundle()))
		return reached
	})
}

// killedBeforeCommit returns a folder in which every rename but the last has happened.
func killedBeforeCommit(t *testing.T) string {
	t.Helper()
	dir := usedFolder(t)
	dead := false
	hook := func(op, name string) error {
		if op == "put in place" && name == dir+"/"+fileset.ChecksumsFile {
			dead = true
		}
		if dead {
			return syscall.EIO
		}
		return nil
	}
	_, _ = folder{dir: dir, beforeStep: hook}.write(newBundle())
	expectInterrupted(t, dir)
	return dir
}

func TestKilledRepairKeepsChangesMadeSince(t *testing.T) {
	eachStep(t, func(t *testing.T, n int) bool {
		dir := killedBeforeCommit(t)
		put(t, dir, "002-app/cluster-values.yaml", "newer")
		put(t, dir, "001-db/mine", "foreign")
		_, reached := writeFailing(dir, otherBundle(), n, true)
		write(t, dir, otherBundle())
		want := usedFolderAfter(otherBundle())
		want["001-app/cluster-values.yaml"] = plainFile("newer")
		want["001-db"] = "drwxr-xr-x "
		want["001-db/mine"] = plainFile("foreign")
		expectFolder(t, dir, want)
		return reached
	})
}

func TestRepairReplacesNothingAndFollowsNoLink(t *testing.T) {
	dir := killedBeforeCommit(t)
	outside := t.TempDir()
	put(t, outside, "templates/db.yaml", "db")
	before := snapshotOf(t, outside)
	link(t, dir, "001-db", outside)
	link(t, dir, "001-app", outside)
	_, diags := WriteDir(dir, otherBundle())
	expectDiags(t, dir, diags, diag.Invalid, ".: error: cannot restore 001-app: file exists")
	expectFolder(t, outside, before)
	must(t, os.Remove(dir+"/001-app"))
	must(t, os.Remove(dir+"/001-db"))
	write(t, dir, otherBundle())
	expectFolder(t, dir, usedFolderAfter(otherBundle()))
}

// child runs the current test again in a process of its own, which finds dir in its environment.
func child(t *testing.T, dir string) (*os.ProcessState, string) {
	t.Helper()
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childDir+"="+dir)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState, string(out)
}

const childDir = "BUNDLEDIR_TEST_DIR"

func TestRealKill(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		hook := func(op, name string) error {
			// The edited file has left its old folder, and has not reached the new one.
			if op == "put in place" && name == dir+"/002-app" {
				must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
				select {}
			}
			return nil
		}
		_, _ = folder{dir: dir, beforeStep: hook}.write(newBundle())
		return
	}
	dir := usedFolder(t)
	if state, out := child(t, dir); state.String() != "signal: killed" {
		t.Fatalf("%s\n%s", state, out)
	}
	expectInterrupted(t, dir)
	write(t, dir, otherBundle())
	expectFolder(t, dir, usedFolderAfter(otherBundle()))
}

func TestRealWriteError(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		files := newBundle()
		files.Add("002-app/large", make([]byte, 1<<17))
		files.Seal()
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 16, Max: 1 << 16}))
		_, diags := WriteDir(dir, files)
		expectDiags(t, dir, diags, diag.Invalid, ".: error: cannot write 002-app/large: file too large")
		return
	}
	dir := usedFolder(t)
	for _, target := range []string{dir, dir + "/new/bundle"} {
		if state, out := child(t, target); !state.Success() {
			t.Fatalf("%s\n%s", state, out)
		}
		expectFolder(t, dir, usedFolderAfter(oldBundle()))
	}
}
