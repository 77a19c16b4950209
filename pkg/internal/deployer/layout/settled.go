package layout

import (
	"bytes"
	"path"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// maySettle reports whether a release can hold an OnDelete DaemonSet, a suspended Job or a volume claim. Only then
// does its script render it ahead of the install. A chart that the bundle does not hold as files can hold anything.
func maySettle(r plan.Release, data plan.ChartData) bool {
	if manifests, ok := r.Manifests(); ok {
		return slices.ContainsFunc(manifests.Objects(), isSettledKind)
	}
	chart, _ := r.Chart()
	if !chart.InBundle() || data.Files == nil {
		return true
	}
	for name, text := range data.Files {
		if path.Ext(name) == ".tgz" || namesSettledKind(text) {
			return true
		}
	}
	isNamed := func(patch plan.Patch) bool { return namesSettledKind([]byte(patch.Text)) }
	values := r.ChartValues()
	return slices.ContainsFunc(chart.Patches, isNamed) || values != nil && namesSettledKind(values.AppendJSON(nil))
}

func isSettledKind(o kube.Object) bool {
	switch o.Kind() {
	case "DaemonSet":
		return o.Node.Get("spec", "updateStrategy", "type").Str() == "OnDelete"
	case "Job":
		return o.Node.Get("spec", "suspend").IsTrue()
	}
	return o.Kind() == "PersistentVolumeClaim"
}

// namesSettledKind takes any DaemonSet, since an edit of cluster-values.yaml may change its strategy.
func namesSettledKind(text []byte) bool {
	contains := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return slices.ContainsFunc([]string{"DaemonSet", "suspend", "PersistentVolumeClaim"}, contains)
}
