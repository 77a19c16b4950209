package kustomize

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/aicr/aicr/pkg/diag"
)

type memoryTree struct{ fstest.MapFS }

func (memoryTree) Name(path string) string { return path }

func TestADeprecationIsReportedAndNotPrinted(t *testing.T) {
	printed, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	stderr := os.Stderr
	os.Stderr = printed
	defer func() { os.Stderr = stderr }()

	var d diag.List
	Build(memoryTree{fstest.MapFS{
		"a/kustomization.yaml": {Data: []byte("bases: [../b]")},
		"b/kustomization.yaml": {Data: []byte("{configMapGenerator: [{name: c}], commonLabels: {a: b}}")},
	}}, "a", nil, diag.At("test"), &d)

	if len(d) != 2 || len(d.Without(DeprecatedField)) > 0 {
		t.Errorf("got %s", d)
	}
	if text, _ := os.ReadFile(printed.Name()); len(text) > 0 || os.Stderr != printed {
		t.Errorf("Kustomize printed %q, and left os.Stderr as %v", text, os.Stderr)
	}
}
