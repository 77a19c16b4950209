package explain

import (
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// chartDefaults returns the own values of a component's chart with their lines, or nil if it is not at hand.
func chartDefaults(files *catalog.Files, ref *spec.Ref, data plan.ChartData) *yml.Node {
	chart, err := render.Load(data, nil)
	if err != nil {
		return nil
	}
	merged := yml.NewMap(diag.Pos{})
	for _, file := range chart.DefaultsFiles() {
		source := &diag.Source{Name: editableName(files, ref.Source, file), Role: "chart default", Text: file.Text}
		for _, doc := range yml.ParseHelmOutput(source, &diag.List{}) {
			var empty *yml.Node
			merged = yml.Merge(merged, empty.Put(yml.Keys(file.Keys...), doc)) // a subchart's lie under its name
		}
	}
	return merged
}

// editableName names a values file of a local chart by its place in the catalog, where it can be edited.
func editableName(files *catalog.Files, chartSource string, file helm.DefaultsFile) string {
	folder, isLocal := strings.CutPrefix(chartSource, "file://")
	_, insideChart, _ := strings.Cut(file.Name, "/")
	inCatalog := path.Join(folder, insideChart)
	if isLocal && files.Has(inCatalog) {
		return files.Name(inCatalog)
	}
	return file.Name
}
