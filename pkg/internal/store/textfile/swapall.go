package textfile

import (
	"bytes"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Change is a file that exists, with its earlier Content and its new one.
type Change struct {
	Name          string
	Earlier, Data []byte
}

// SwapAll is Swap for files that belong together. If one cannot be written, it puts the others back.
func SwapAll(changes []Change) diag.List {
	var d diag.List
	for _, c := range changes {
		if !bytes.Equal(Content(c.Name), c.Earlier) {
			d.Errorf(diag.At(c.Name), "cannot write the file: %v", ErrChanged).WithHint("run the command again")
		}
	}
	if d.HasErrors() {
		return d
	}
	for i, c := range changes {
		if err := Swap(c.Name, c.Earlier, c.Data); err != nil {
			d.Errorf(diag.At(c.Name), "cannot write the file: %v", yml.Reason(err))
			undo(changes[:i], &d)
			break
		}
	}
	return d
}

func undo(written []Change, d *diag.List) {
	for _, c := range slices.Backward(written) {
		if err := Swap(c.Name, c.Data, c.Earlier); err != nil {
			d.Errorf(diag.At(c.Name), "the file is changed, and cannot be put back: %v", yml.Reason(err)).
				WithHint("restore it from version control")
		}
	}
}
