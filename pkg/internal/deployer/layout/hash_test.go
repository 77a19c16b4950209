package layout

import (
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

func TestContentHashSurvivesTheBundle(t *testing.T) {
	var d diag.List
	file := func(name, data string) plan.Manifest {
		text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n" + data
		docs := yml.ParseForHelm(yml.NewSource(name, []byte(text), &d), &d)
		return plan.Manifest{Name: name + ".yaml", Objects: kube.Objects(docs, &d)}
	}
	odd := file("z", "  a: [yes, 'no', 0755, 1e3, 1.10, 0x1F, ~, '', 2001-01-01, '{{ x }}']\n  b: |+\n    c \n\n")
	r := plan.Release{Name: "app", Folder: "001-app"}
	r.Content = plan.Manifests{Files: []plan.Manifest{odd, file("a", "")}}
	files := fileset.Set{}
	AddFolder(files, r, nil)
	readBack := ReadFolder(Stored{Files: files}, r, &d)
	want := r.ContentHash(nil)
	if got := readBack.ContentHash(nil); d.HasErrors() || want == "" || got != want {
		t.Errorf("the hash is %q, and %q when read back\n%s", want, got, d)
	}
	r.Content = plan.Manifests{Files: []plan.Manifest{odd, file("a", "  b: c\n")}}
	if r.ContentHash(nil) == readBack.ContentHash(nil) {
		t.Error("a changed manifest has the same hash")
	}
}
