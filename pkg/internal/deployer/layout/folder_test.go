package layout

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/plan"
)

func TestFileNames(t *testing.T) {
	var manifests []plan.Manifest
	names := []string{
		"a.yaml",
		"A.yml",
		"a-2.yaml",
		"_helpers.tpl",
		".hidden.yaml",
		"NOTES.txt",
		"my file.json",
		"é.yaml",
	}
	for _, name := range names {
		manifests = append(manifests, plan.Manifest{Name: name})
	}
	const want = "a.yaml A-2.yaml a-2-2.yaml helpers.yaml hidden.yaml NOTES.yaml my-file.yaml manifest.yaml"
	if got := strings.Join(FileNames(manifests), " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTextStaysInItsCell(t *testing.T) {
	for text, want := range map[string]string{"a|b": "`a\\|b`", "a\n# b": "`a # b`", "`a``": "``` `a`` ```"} {
		if got := cell(text); got != want {
			t.Errorf("cell(%q) = %s, want %s", text, got, want)
		}
	}
}
