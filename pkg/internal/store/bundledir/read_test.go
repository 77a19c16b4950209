package bundledir

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

func TestSealWorksWithSha256sum(t *testing.T) {
	cmd := exec.Command("sha256sum", "-c", fileset.ChecksumsFile)
	if cmd.Err != nil {
		cmd = exec.Command("shasum", "-a", "256", "-c", fileset.ChecksumsFile)
	}
	if cmd.Err != nil {
		need.MissingTool(t, "needs sha256sum or shasum")
	}
	files := withFiles(bundle("v1", "app"), "two  spaces", "größe.yaml")
	cmd.Dir = t.TempDir()
	write(t, cmd.Dir, files)
	out, err := cmd.CombinedOutput()
	if err != nil || strings.Count(string(out), "\n") != len(files)-1 {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestReadDirReadsOnlyTheBundle(t *testing.T) {
	dir := t.TempDir()
	files := withFiles(bundle("v1", "app"), "docs/a")
	write(t, dir, files)
	for _, p := range []string{".git/HEAD", "docs/mine", "001-notes.txt", "0001-x/y"} {
		put(t, dir, p, "foreign")
	}
	got, diags := ReadDir(dir)
	expectDiags(t, dir, diags, diag.Checksum)
	if diff := cmp.Diff(files, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestVerifyNamesEveryFault(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, bundle("v1", "app"))
	put(t, dir, "001-app/cluster-values.yaml", edit)
	put(t, dir, "deploy.sh", "changed")
	put(t, dir, "010-notes/deep/cluster-values.yaml", "extra")
	must(t, os.Remove(filepath.Join(dir, "001-app/templates/app.yaml")))
	report := verify(dir)
	expectDiags(t, dir, report.Diagnostics, diag.Checksum,
		"001-app/templates/app.yaml: error: the file is in checksums.txt but is missing",
		"010-notes/deep/cluster-values.yaml: error: the file is in a step's folder but not in checksums.txt",
		"deploy.sh: error: the file does not match its checksum")
	if report.Checked != 3 || !slices.Equal(report.Edited, []string{"001-app/cluster-values.yaml"}) {
		t.Fatalf("checked %d, edited %q", report.Checked, report.Edited)
	}
}

func TestReadDirFollowsNoLink(t *testing.T) {
	dir := t.TempDir()
	other := t.TempDir()
	write(t, dir, bundle("v1", "app", "db"))
	write(t, other, bundle("v1", "app", "db"))
	link(t, dir, "001-app", other+"/001-app")
	link(t, dir, "deploy.sh", other+"/deploy.sh")
	must(t, syscall.Mkfifo(dir+"/002-db/pipe", 0o600))
	expectDiags(t, dir, verify(dir).Diagnostics, diag.Checksum,
		"001-app: error: this is a symbolic link, which a bundle cannot hold",
		"002-db/pipe: error: this is a special file, which a bundle cannot hold",
		"deploy.sh: error: this is a symbolic link, which a bundle cannot hold")
}

func TestVerifyWhatIsNoBundle(t *testing.T) {
	dir := t.TempDir()
	expectDiags(t, dir, verify(dir+"/none").Diagnostics, diag.NotFound, "none: error: there is no such folder")
	expectDiags(t, dir, verify(dir).Diagnostics, diag.Checksum,
		"checksums.txt: error: the file is missing, so this is not a complete bundle")
	put(t, dir, stagingDir+"/new-0", "")
	expectInterrupted(t, dir)
	put(t, dir, fileset.ChecksumsFile, "")
	expectDiags(t, dir, verify(dir).Diagnostics, diag.Checksum, "checksums.txt: error: the file is empty")
	put(t, dir, fileset.ChecksumsFile, strings.ReplaceAll("#  a\n#  a\n#  ../b\n# c\n", "#", fileset.Digest(nil)))
	expectDiags(t, dir, verify(dir).Diagnostics, diag.Checksum,
		`checksums.txt:2: error: "a" is listed twice`,
		`checksums.txt:3: error: "../b" is not a path that a bundle can list`,
		"checksums.txt:4: error: expected a SHA-256, two spaces and a path")
}

func TestStrayFileInAFluxReleaseFailsVerify(t *testing.T) {
	dir := t.TempDir()
	files := withFiles(fileset.Set{}, fileset.RecordFile, "app/helmrelease.yaml", "sources/repo.yaml")
	if _, d := WriteDir(dir, files); len(d) > 0 {
		t.Fatal(d)
	}
	put(t, dir, "app/templates/stray.yaml", "")
	put(t, dir, "sources/mine.yaml", "")
	read, _ := ReadDir(dir)
	d := fileset.Verify(read, "out").Diagnostics
	if len(d) != 1 || d[0].Pos.File() != "out/app/templates/stray.yaml" {
		t.Errorf("got:\n%s", d)
	}
}
