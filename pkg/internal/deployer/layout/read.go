package layout

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/record"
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

// Record returns bundle.yaml, and reports whether it could be read.
func (s Stored) Record(d *diag.List) (record.Bundle, bool) {
	src := s.Source(fileset.RecordFile, d)
	if src == nil {
		d.Errorf(diag.At(s.Name), "the bundle has no %s", fileset.RecordFile).WithHint("build it with `aicr bundle`")
		return record.Bundle{}, false
	}
	return record.Parse(src, d)
}

// Charts returns the charts that the bundle holds.
func (s Stored) Charts(p plan.Plan) plan.Charts {
	charts := plan.Charts{}
	for _, r := range p.Releases {
		chart, ok := r.Chart()
		if !ok || !chart.InBundle() {
			continue
		}
		path := r.Folder + "/" + chart.Path
		if archive := s.Files[path].Data; archive != nil {
			charts[r.Name] = plan.ChartData{Archive: archive}
		} else {
			files := s.under(path + "/")
			if string(files[ValuesFile]) == emptyDefaults {
				delete(files, ValuesFile)
			}
			charts[r.Name] = plan.ChartData{Files: files}
		}
	}
	return charts
}

// Values returns a values file, or nil if the bundle does not have it.
func (s Stored) Values(name string, d *diag.List) *yml.Node {
	if src := s.Source(name, d); src != nil {
		return yml.ParseStoredValues(src, d)
	}
	return nil
}

// Objects returns the objects in a file, if the bundle has it.
func (s Stored) Objects(name string, d *diag.List) []kube.Object {
	if src := s.Source(name, d); src != nil {
		return kube.Objects(yml.ParseForHelm(src, d), d)
	}
	return nil
}

// ConfigMapValues returns the values in the ConfigMaps of a file, or nil if the bundle does not have it.
func (s Stored) ConfigMapValues(name string, d *diag.List) *yml.Node {
	var merged *yml.Node
	for _, configMap := range s.Objects(name, d) {
		for _, doc := range ParseBlock(valuesIn(configMap), d) {
			merged = yml.Merge(merged, doc)
		}
	}
	return merged
}

// valuesIn returns the text of a ConfigMap's values. Their key may hold a digest.
func valuesIn(configMap kube.Object) *yml.Node {
	if text := configMap.Node.Get("data", ValuesFile); text != nil {
		return text
	}
	for _, field := range configMap.Node.Get("data").Entries() {
		if strings.HasPrefix(field.Key, "values-") {
			return field.Value
		}
	}
	return nil
}

// under returns the files whose path starts with prefix, without it.
func (s Stored) under(prefix string) map[string][]byte {
	files := map[string][]byte{}
	for name, file := range s.Files {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			files[rest] = file.Data
		}
	}
	return files
}

// ParseBlock returns the documents in a block of text, with their lines in its file.
func ParseBlock(text *yml.Node, d *diag.List) []*yml.Node {
	if text == nil {
		return nil
	}
	lines := make([]int32, strings.Count(text.Text, "\n")+1)
	for i := range lines {
		lines[i] = text.Pos.Line + 1 + int32(i)
	}
	return yml.ParseRendered(text.Pos.Source, text.Text, lines, d)
}
