package textfile

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestSwapKeepsWhatAnotherRunWrote(t *testing.T) {
	name := filepath.Join(t.TempDir(), "new", "aicr.lock")
	earlier := Content(name)
	if err := Swap(name, earlier, []byte("first")); err != nil {
		t.Fatal(err)
	}
	if err := Swap(name, earlier, []byte("second")); !errors.Is(err, ErrChanged) || string(Content(name)) != "first" {
		t.Errorf("got %v, and the file holds %q", err, Content(name))
	}
}
