package layout

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Stored is a bundle's files, to be read back.
type Stored struct {
	// Name is the bundle's path, for diagnostics.
	Name  string
	Files fileset.Set
}

// Source returns one text file, or nil if the bundle does not have it.
func (s Stored) Source(name string, d *diag.List) *diag.Source {
	file, ok := s.Files[name]
	if !ok {
		return nil
	}
	return yml.NewSource(strings.TrimSuffix(s.Name, "/")+"/"+name, file.Data, d)
}

// Record returns bundle.yaml, or nil. Its releases are still without their content.
func (s Stored) Record(d *diag.List) *plan.Record {
	src := s.Source(fileset.RecordFile, d)
	if src == nil {
		d.Errorf(diag.At(s.Name), "the bundle has no %s", fileset.RecordFile).WithHint("build it with `aicr bundle`")
		return nil
	}
	record := &plan.Record{}
	before := len(*d)
	doc := yml.ParseOne(src, d)
	if doc == nil || !spec.DecodeDocument(doc, plan.KindRecord, []string{spec.OwnAPIVersion}, record, d) || (*d)[before:].HasErrors() {
		return nil
	}
	record.Criteria.Normalize()
	return record
}

// ReadFolder is the inverse of AddFolder: it gives a release the content of its folder.
func (s Stored) ReadFolder(r *plan.Release, d *diag.List) {
	dir := r.Folder + "/"
	r.Namespaces = s.Objects(dir+NamespacesFile, d)
	if r.Chart == nil {
		s.readGeneratedChart(r, dir+"templates/", d)
		return
	}
	r.Values = s.Values(dir+ValuesFile, d)
	r.ClusterValues = s.Values(dir+ClusterValuesFile, d)
	if r.Chart.Path == "" {
		return
	}
	r.Chart.Archive = s.Files[dir+r.Chart.Path].Data
	if r.Chart.Archive == nil {
		r.Chart.Files = helm.Files(s.Under(dir + r.Chart.Path + "/"))
	}
}

// Values returns a values file, or nil if the bundle does not have it.
func (s Stored) Values(name string, d *diag.List) *yml.Node {
	if src := s.Source(name, d); src != nil {
		return yml.ParseValues(src, d)
	}
	return nil
}

// Objects returns the objects in a file, if the bundle has it.
func (s Stored) Objects(name string, d *diag.List) []kube.Object {
	if src := s.Source(name, d); src != nil {
		return kube.Objects(yml.Parse(src, d), d)
	}
	return nil
}

// Under returns the files whose path starts with prefix, without it.
func (s Stored) Under(prefix string) map[string][]byte {
	files := map[string][]byte{}
	for name, file := range s.Files {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			files[rest] = file.Data
		}
	}
	return files
}

func (s Stored) readGeneratedChart(r *plan.Release, templates string, d *diag.List) {
	for _, name := range slices.Sorted(maps.Keys(s.Under(templates))) {
		if src := s.Source(templates+name, d); src != nil {
			docs := yml.ParseRendered(src, strings.ReplaceAll(src.Text, escapedBraces, "{{"), nil, d)
			r.Manifests = append(r.Manifests, plan.Manifest{Name: path.Base(name), Objects: kube.Objects(docs, d)})
		}
	}
}
