package textfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

func TestANewFileObeysTheUmaskAndAnOldOneKeepsItsMode(t *testing.T) {
	name := filepath.Join(t.TempDir(), "aicr.lock")
	defer syscall.Umask(syscall.Umask(0))
	for _, umask := range []int{0o027, 0o077, 0} {
		syscall.Umask(umask)
		if err := textfile.Write(name, []byte("text")); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(name); err != nil || info.Mode() != fs.FileMode(0o640) {
			t.Errorf("under umask %03o: %v, %v", umask, info, err)
		}
	}
}
