package bundledir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

const edit = "token: mine\n"

// bundle returns a sealed set with a numbered folder for each release.
func bundle(version string, releases ...string) fileset.Set {
	files := fileset.Set{}
	files.Add(fileset.RecordFile, []byte(version+" "+strings.Join(releases, " ")))
	files.AddScript("deploy.sh", []byte("deploy"))
	for i, name := range releases {
		dir := fmt.Sprintf("%03d-%s/", i+1, name)
		files.Add(dir+fileset.ClusterValuesFile, []byte("# "+version))
		files.Add(dir+"templates/"+name+".yaml", []byte(name))
	}
	files.Seal()
	return files
}

// withFiles adds files that hold their own paths, and seals the set again.
func withFiles(files fileset.Set, paths ...string) fileset.Set {
	for _, p := range paths {
		files.Add(p, []byte(p))
	}
	files.Seal()
	return files
}

// snapshot maps each path in a folder to its mode and content.
type snapshot map[string]string

func plainFile(text string) string { return "-rw-r--r-- " + text }

// freshBuild returns what a first build must look like, without running one.
func freshBuild(files fileset.Set) snapshot {
	want := snapshot{}
	for p, file := range files {
		want[p] = plainFile(string(file.Data))
		if file.Exec {
			want[p] = "-rwxr-xr-x " + string(file.Data)
		}
		for dir := filepath.Dir(p); dir != "."; dir = filepath.Dir(dir) {
			want[dir] = "drwxr-xr-x "
		}
	}
	return want
}

func snapshotOf(t *testing.T, dir string) snapshot {
	t.Helper()
	got := snapshot{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(p string, entry fs.DirEntry, err error) error {
		if err != nil || p == "." {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		var data []byte
		if info.Mode().IsRegular() {
			data, err = os.ReadFile(filepath.Join(dir, p))
		}
		got[p] = info.Mode().String() + " " + string(data)
		return err
	}))
	return got
}

func expectFolder(t *testing.T, dir string, want snapshot) {
	t.Helper()
	if diff := cmp.Diff(want, snapshotOf(t, dir)); diff != "" {
		t.Fatalf("folder (-want +got):\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put writes a file with the modes of a bundle, whatever the umask.
func put(t *testing.T, dir, p, text string) {
	t.Helper()
	name := filepath.Join(dir, p)
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.Chmod(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o644))
	must(t, os.Chmod(name, 0o644))
}

// link puts a symbolic link in place of whatever is at p.
func link(t *testing.T, dir, p, target string) {
	t.Helper()
	must(t, os.RemoveAll(filepath.Join(dir, p)))
	must(t, os.Symlink(target, filepath.Join(dir, p)))
}

func write(t *testing.T, dir string, files fileset.Set) Written {
	t.Helper()
	written, diags := WriteDir(dir, files)
	must(t, diags.Err())
	return written
}

func verify(dir string) fileset.Report {
	files, diags := ReadDir(dir)
	if diags.HasErrors() {
		return fileset.Report{Diagnostics: diags}
	}
	return fileset.Verify(files, dir)
}

// expectDiags compares the diagnostics, one a line, with paths relative to dir.
func expectDiags(t *testing.T, dir string, diags diag.List, class diag.Class, want ...string) {
	t.Helper()
	var got []string
	for _, d := range diags.Sorted() {
		line := fmt.Sprintf("%s: %s: %s", d.Pos, d.Severity, d.Message)
		got = append(got, strings.ReplaceAll(strings.ReplaceAll(line, dir+"/", ""), dir, "."))
		if d.Class != class {
			t.Errorf("%s: class %d, want %d", line, d.Class, class)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("diagnostics (-want +got):\n%s", diff)
	}
}

func expectInterrupted(t *testing.T, dir string) {
	t.Helper()
	expectDiags(t, dir, verify(dir).Diagnostics, diag.Checksum, ".: error: a write to this folder was interrupted")
}
