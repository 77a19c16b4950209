package render_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, served: true}]}
`

const asksForWidgets = `
apiVersion: v1
kind: ConfigMap
metadata: {name: 'sees-{{ .Capabilities.APIVersions.Has "example.com/v1" }}'}
`

func chartOf(template string) plan.ChartData {
	return plan.ChartData{Files: helm.Files{
		"Chart.yaml":       []byte("{apiVersion: v2, name: app, version: 1.0.0}"),
		"templates/a.yaml": []byte(template),
	}}
}

// There are more releases than workers, and each but one waits for all those before it.
func TestAChartSeesTheCRDsOfEarlierReleases(t *testing.T) {
	const count, definer = 40, 20
	var p plan.Plan
	charts := plan.Charts{}
	for i := range count {
		name := fmt.Sprint("r", i)
		p.Releases = append(p.Releases, plan.Release{Name: name, Namespace: "a", Content: plan.Chart{}})
		charts[name] = chartOf(asksForWidgets)
	}
	charts[p.Releases[definer].Name] = chartOf(widgetCRD)
	cluster := render.NewCluster(p, render.ClusterFlags{}, &diag.List{})

	for i, r := range (render.Renderer{Cluster: cluster, Charts: charts, Cache: memo.New(1 << 20)}).Plan(p) {
		if r.Err != nil {
			t.Fatal(r.Err)
		}
		want := fmt.Sprint("sees-", i > definer)
		if got := r.Objects[0].Name(); i != definer && got != want {
			t.Errorf("release %d: got %s, want %s", i, got, want)
		}
	}
}

func TestAChartThatIsNotAtHand(t *testing.T) {
	p := plan.Plan{Releases: []plan.Release{{Name: "app", Content: plan.Chart{}}}}
	if err := (render.Renderer{}).Plan(p)[0].Err; !errors.Is(err, render.ErrNoChart) {
		t.Errorf("got %v", err)
	}
}
