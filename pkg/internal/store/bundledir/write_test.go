package bundledir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

func TestRebuildEqualsFreshBuild(t *testing.T) {
	for _, umask := range []int{0o022, 0o077, 0} {
		t.Run(fmt.Sprintf("umask %03o", umask), func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "a/b/bundle")
			defer syscall.Umask(syscall.Umask(umask))
			for _, files := range []fileset.Set{
				withFiles(bundle("v1", "a", "b"), "x"),
				withFiles(bundle("v1", "b"), "x/y/z", "x-y"),
				withFiles(bundle("v2", "b"), "x"),
				bundle("v2"),
			} {
				write(t, dir, files)
				expectFolder(t, dir, underUmask(freshBuild(files), umask))
				must(t, verify(dir).Diagnostics.Err())
				must(t, os.Chmod(dir+"/deploy.sh", 0o600))
			}
			if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != os.FileMode(0o755&^umask) {
				t.Fatalf("the folder: %v, %v", info, err)
			}
		})
	}
}

// underUmask takes a umask's permissions from each mode of a snapshot.
func underUmask(want snapshot, umask int) snapshot {
	for p, text := range want {
		line := []byte(text)
		for bit := range 9 {
			if umask&(1<<bit) != 0 {
				line[9-bit] = '-'
			}
		}
		want[p] = string(line)
	}
	return want
}

func TestAnotherUmaskChangesNoFile(t *testing.T) {
	dir := t.TempDir()
	defer syscall.Umask(syscall.Umask(0o077))
	write(t, dir, bundle("v1", "a"))
	for _, umask := range []int{0o077, 0o022} {
		syscall.Umask(umask)
		if written := write(t, dir, bundle("v1", "a")); written.Changed != 0 {
			t.Errorf("under umask %03o, %d files changed", umask, written.Changed)
		}
	}
}

func TestUnchangedFilesAreNotRewritten(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, bundle("v1", "a", "b"))
	put(t, dir, "001-a/cluster-values.yaml", edit)
	before, err := os.Stat(dir + "/deploy.sh")
	must(t, err)
	got := write(t, dir, bundle("v1", "a"))
	want := Written{Changed: 2, Unchanged: 3, Removed: 2, Kept: []string{"001-a/cluster-values.yaml"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	if after, err := os.Stat(dir + "/deploy.sh"); err != nil || !os.SameFile(before, after) {
		t.Fatalf("deploy.sh was replaced: %v", err)
	}
	hook := func(op, name string) error {
		if name != dir && op != "read" && op != "list" {
			t.Errorf("a rebuild that changes nothing tried to %s %s", op, name)
		}
		return nil
	}
	got, diags := folder{dir: dir, beforeStep: hook}.write(bundle("v1", "a"))
	if len(diags) > 0 || got.Changed != 0 || got.Unchanged != 5 {
		t.Fatalf("%+v\n%s", got, diags)
	}
}

func TestEditFollowsItsRelease(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, bundle("v1", "app", "db"))
	put(t, dir, "001-app/cluster-values.yaml", edit)
	must(t, os.Chmod(dir+"/001-app/cluster-values.yaml", 0o600))
	for i, releases := range [][]string{{"db", "app"}, {"db", "app"}, {"a", "db", "app"}, {"app"}} {
		files := bundle(fmt.Sprint(i), releases...)
		kept := []string{fmt.Sprintf("%03d-app/cluster-values.yaml", len(releases))}
		written := write(t, dir, files)
		want := freshBuild(files)
		want[kept[0]] = "-rw------- " + edit
		expectFolder(t, dir, want)
		report := verify(dir)
		if len(report.Diagnostics) > 0 || !slices.Equal(report.Edited, kept) || !slices.Equal(written.Kept, kept) {
			t.Fatalf("%+v, %+v", written, report)
		}
	}
	before := snapshotOf(t, dir)
	_, diags := WriteDir(dir, bundle("v9", "db"))
	expectDiags(t, dir, diags, diag.Invalid,
		`001-app/cluster-values.yaml: error: the file was edited, `+
			`but the new bundle has no cluster-values.yaml for release "app"`)
	_, diags = WriteDir(dir, bundle("v9", "db", "app", "app"))
	expectDiags(t, dir, diags, diag.Invalid,
		`001-app/cluster-values.yaml: error: the file was edited, but more than one folder is for release "app"`)
	expectFolder(t, dir, before)
}

func TestForeignFilesStayAndEditsWarn(t *testing.T) {
	dir := t.TempDir()
	outside := t.TempDir()
	write(t, dir, withFiles(bundle("v1", "a", "b"), "docs/x"))
	put(t, outside, "x", "docs/x")
	link(t, dir, "docs", outside)
	want := freshBuild(withFiles(bundle("v1", "a"), ".git/HEAD", "002-b/mine", "010-notes/n"))
	for _, p := range []string{".git/HEAD", "002-b/mine", "010-notes/n", "deploy.sh", "002-b/templates/b.yaml"} {
		put(t, dir, p, p)
	}
	want[fileset.ChecksumsFile] = freshBuild(bundle("v1", "a"))[fileset.ChecksumsFile]
	want["docs"] = snapshotOf(t, dir)["docs"]
	_, diags := WriteDir(dir, bundle("v1", "a"))
	const stray = ": warning: this file is not part of the bundle, so aicr verify and deploy.sh will refuse the bundle"
	expectDiags(t, dir, diags, diag.Invalid,
		"002-b/mine"+stray,
		"002-b/templates/b.yaml: warning: the file was edited by hand, and is now removed with the edit",
		"010-notes/n"+stray,
		"deploy.sh: warning: the file was edited by hand, and is now overwritten")
	expectFolder(t, dir, want)
	expectFolder(t, outside, snapshot{"x": plainFile("docs/x")})
}

const inTheWay = " that is not part of an aicr bundle is in the way"

func TestRefusalNamesAllThatIsInTheWay(t *testing.T) {
	dir := t.TempDir()
	outside := t.TempDir()
	write(t, dir, withFiles(bundle("v1", "a"), "x/ours"))
	link(t, dir, "001-a/templates", outside)
	link(t, dir, "deploy.sh", outside+"/deploy.sh")
	link(t, dir, stagingDir, outside)
	for _, p := range []string{"002-b", "README.md", "x/mine"} {
		put(t, dir, p, p)
	}
	before := snapshotOf(t, dir)
	_, diags := WriteDir(dir, withFiles(bundle("v2", "a", "b"), "README.md", "x"))
	expectDiags(t, dir, diags, diag.Invalid,
		".aicr-staging: error: a symbolic link"+inTheWay,
		"001-a/templates: error: a symbolic link"+inTheWay,
		"002-b: error: a file"+inTheWay,
		"README.md: error: a file"+inTheWay,
		"deploy.sh: error: a symbolic link"+inTheWay,
		"x: error: a folder"+inTheWay)
	expectFolder(t, dir, before)
	expectFolder(t, outside, snapshot{})
}

func TestAnotherToolsChecksumsOwnNothing(t *testing.T) {
	// A # stands for a checksum.
	for _, list := range []string{
		"#  app.tgz\n",
		"#  bundle.yaml\n#  ../x\n",
		"#  bundle.yaml\n#  ./app.tgz\n",
		"notes\n",
		"",
	} {
		dir := t.TempDir()
		put(t, dir, "app.tgz", "")
		put(t, dir, fileset.ChecksumsFile, strings.ReplaceAll(list, "#", fileset.Digest(nil)))
		before := snapshotOf(t, dir)
		_, diags := WriteDir(dir, bundle("v1"))
		expectDiags(t, dir, diags, diag.Invalid, "checksums.txt: error: a file"+inTheWay)
		expectFolder(t, dir, before)
	}
}

func TestUnusableStagingFolderIsLeftAlone(t *testing.T) {
	for p, text := range map[string]string{
		stagingDir + "/mine": "",
		journalFile:          `{"version":1,"out":["../x"],"in":["checksums.txt"]}`,
	} {
		dir := t.TempDir()
		put(t, dir, p, text)
		put(t, dir, slot(oldSlot, 0), edit)
		before := snapshotOf(t, dir)
		if _, diags := WriteDir(dir, bundle("v1")); !diags.HasErrors() {
			t.Fatalf("%s: no error", p)
		}
		expectFolder(t, dir, before)
	}
}

func TestWaysToNameTheFolder(t *testing.T) {
	dir := t.TempDir()
	other := t.TempDir()
	link(t, other, "link", dir)
	t.Chdir(dir)
	for _, name := range []string{".", other + "/link", other + "/link/", "../" + filepath.Base(dir)} {
		write(t, name, bundle(name, "a"))
		expectFolder(t, dir, freshBuild(bundle(name, "a")))
	}
	link(t, other, "dangling", other+"/none")
	put(t, other, "file", "")
	for name, reason := range map[string]string{"dangling": "no such file or directory", "file": "not a directory"} {
		_, diags := WriteDir(other+"/"+name, bundle("v1"))
		expectDiags(t, other, diags, diag.Invalid, name+": error: cannot open "+name+": "+reason)
	}
}

func TestBadSetsAreRefused(t *testing.T) {
	unsealed := bundle("v1")
	unsealed.Add("deploy.sh", nil)
	sets := []fileset.Set{unsealed, withFiles(fileset.Set{}, "a")}
	for _, p := range []string{"../x", "a\nb", `a\b`, "a//b", "deploy.sh/x", stagingDir + "/x", ".git/config"} {
		sets = append(sets, withFiles(bundle("v1"), p))
	}
	dir := t.TempDir()
	for _, files := range sets {
		if _, diags := WriteDir(dir+"/bundle", files); !diags.HasErrors() {
			t.Errorf("wrote %q", files.Paths())
		}
		expectFolder(t, dir, snapshot{})
	}
}

// Some runs fail, and so remove the folder that others are waiting to lock.
func TestConcurrentRuns(t *testing.T) {
	sets := []fileset.Set{bundle("v1", "a", "b"), bundle("v2", "b"), bundle("v3", "c", "b", "a")}
	for range 20 {
		dir := filepath.Join(t.TempDir(), "out/bundle")
		var runs sync.WaitGroup
		for _, files := range sets {
			runs.Go(func() {
				hook := func(op, _ string) error {
					if op == "write" {
						return syscall.ENOSPC
					}
					return nil
				}
				_, _ = folder{dir: dir, beforeStep: hook}.write(files)
			})
			runs.Go(func() {
				if _, diags := WriteDir(dir, files); len(diags)+len(verify(dir).Diagnostics) > 0 {
					t.Errorf("a run or the check after it failed: %s", diags)
				}
			})
		}
		runs.Wait()
		got := snapshotOf(t, dir)
		isOnDisk := func(files fileset.Set) bool { return cmp.Equal(freshBuild(files), got) }
		if !slices.ContainsFunc(sets, isOnDisk) {
			t.Fatalf("a mix of bundles: %v", got)
		}
	}
}

func BenchmarkWriteDir(b *testing.B) {
	files := bundle("v1")
	for i := range 90 {
		files.Add(fmt.Sprintf("%03d-app/%d.yaml", i/5, i), make([]byte, 1500))
	}
	files.Seal()
	for name, step := range map[string]int{"new": 1, "unchanged": 0} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			for i := 0; b.Loop(); i += step {
				if _, diags := WriteDir(fmt.Sprint(dir, "/", i), files); len(diags) > 0 {
					b.Fatal(diags)
				}
			}
		})
	}
}
