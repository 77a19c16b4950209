package bundledir

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPreviewGivesWhatAWriteLeaves(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, bundle("v1", "app"))
	put(t, dir, "001-app/cluster-values.yaml", edit)
	before, _ := ReadDir(dir)
	next := bundle("v2", "db", "app")

	previewed, _, d := Preview(dir, next)
	if string(previewed["002-app/cluster-values.yaml"].Data) != edit {
		t.Fatalf("the edit has not followed its release\n%s", d)
	}
	untouched, _ := ReadDir(dir)
	if diff := cmp.Diff(before, untouched); diff != "" {
		t.Errorf("the preview has changed the folder:\n%s", diff)
	}
	write(t, dir, next)
	after, _ := ReadDir(dir)
	if diff := cmp.Diff(after, previewed); diff != "" {
		t.Error(diff)
	}
}
