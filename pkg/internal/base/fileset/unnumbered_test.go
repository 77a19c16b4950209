package fileset

import (
	"path/filepath"
	"testing"
)

func TestStrayFileInAFluxReleaseFailsVerify(t *testing.T) {
	dir := t.TempDir()
	files := Set{RecordFile: {}, "app/helmrelease.yaml": {}, "sources/repo.yaml": {}}
	files.Seal()
	if _, d := WriteDir(dir, files); len(d) > 0 {
		t.Fatal(d)
	}
	for _, name := range []string{"app/templates/stray.yaml", "sources/mine.yaml"} {
		if err := WriteFile(filepath.Join(dir, name), nil); err != nil {
			t.Fatal(err)
		}
	}
	read, _ := ReadDir(dir)
	if d := Verify(read, "out").Diagnostics; len(d) != 1 || d[0].Pos.File() != "out/app/templates/stray.yaml" {
		t.Errorf("got:\n%s", d)
	}
}
