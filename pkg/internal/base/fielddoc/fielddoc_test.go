package fielddoc

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestRead(t *testing.T) {
	const source = `package p
type File struct {
	// One section
	// for each command.
	Spec struct {
		// The recipe.
		Recipe string
	}
	Bare int
}`
	want := Comments{"File.Spec": "One section for each command.", "File.Spec.Recipe": "The recipe.", "File.Bare": ""}
	if diff := cmp.Diff(want, Read(fstest.MapFS{"p.go": {Data: []byte(source)}})); diff != "" {
		t.Error(diff)
	}
}
