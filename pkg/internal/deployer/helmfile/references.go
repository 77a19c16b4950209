package helmfile

import (
	"bytes"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// valsTrigger makes helmfile run a values file through vals, which replaces ref+SCHEME://... with the
// content of a file, the output of a command or a secret. helmfile looks for it in the file's bytes.
const valsTrigger = "ref+"

// keepValuesAsText rewrites the values files of a release so that helmfile hands them to Helm as they are.
func keepValuesAsText(files fileset.Set, r plan.Release, d *diag.List) {
	chart, ok := r.Chart()
	if !ok {
		return
	}
	hideTrigger(files, r.Folder+"/"+layout.ValuesFile, chart.Values)
	hideTrigger(files, r.Folder+"/"+layout.ClusterValuesFile, chart.ClusterValues)
	r.ChartValues().Walk(func(path yml.Path, n *yml.Node) bool {
		if _, rest, found := strings.Cut(n.Str(), valsTrigger); found && strings.Contains(rest, "://") {
			d.Infof(n.Pos, "%s of %s stays text, as under every deployer", path, r.Name).
				WithHint("to have helmfile resolve it, write it into %s/%s", r.Folder, layout.ClusterValuesFile)
		}
		return true
	})
}

func hideTrigger(files fileset.Set, name string, values *yml.Node) {
	file := files[name]
	if bytes.Contains(file.Data, []byte(valsTrigger)) {
		file.Data = bytes.Replace(file.Data, yml.Encode(values), yml.EncodeHiding(values, valsTrigger), 1)
		files[name] = file
	}
}
