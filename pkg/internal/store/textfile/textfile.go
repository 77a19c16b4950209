// Package textfile reads and writes the single files that users name.
package textfile

import (
	"os"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Read reads a text file that the user named. what says what it should hold, as in "recipe".
func Read(name, what string, d *diag.List) *diag.Source {
	if scheme, _, ok := strings.Cut(name, "://"); ok {
		d.Errorf(diag.At(name), "a %s cannot be read from a %s:// address", what, scheme).
			WithHint("save it to a file and give its path")
		return nil
	}
	data, err := readLimited(name)
	if err != nil {
		failed := d.Errorf(diag.At(name), "cannot read the %s: %v", what, yml.Reason(err))
		if os.IsNotExist(err) {
			failed.WithClass(diag.NotFound)
		}
		return nil
	}
	return yml.NewSource(name, data, d)
}

func readLimited(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return yml.ReadAll(file, yml.MaxFileSize)
}
