package recipe_test

import (
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
	"github.com/aicr/aicr/pkg/recipe"
)

const overlaysToList = `
-- c/overlays/o.yaml --
--- {metadata: {name: parent}}
--- {metadata: {name: eks}, spec: {criteria: {service: eks}}}
--- {metadata: {name: gke}, spec: {criteria: {service: gke}}}
--- {metadata: {name: gke-cos}, spec: {criteria: {service: gke, os: cos}}}
--- {metadata: {name: h100}, spec: {criteria: {accelerator: h100, labels: {site: ams}}}}`

func TestList(t *testing.T) {
	testcatalog.Write(t, overlaysToList)
	catalog := load(t, external("c"))
	for _, c := range []struct{ service, names, warning string }{
		{service: "", names: "[eks gke gke-cos h100]"},
		{service: "EKS", names: "[eks h100]"},
		{service: "ekss", names: "[h100]", warning: `
: warning: no overlay names service "ekss"
  hint: did you mean "eks"?`},
	} {
		overlays, d := catalog.List(recipe.Criteria{Service: c.service})
		var names []string
		for _, overlay := range overlays {
			names = append(names, overlay.Name)
		}
		testcatalog.Equal(t, fmt.Sprint(names), c.names)
		testcatalog.Expect(t, d, c.warning)
	}
}

func TestOverlaysAsYAML(t *testing.T) {
	testcatalog.Write(t, overlaysToList)
	overlays, _ := load(t, external("c")).List(recipe.Criteria{Service: "aks"})
	testcatalog.Equal(t, string(overlays.YAML()), `
- name: h100
  criteria:
    service: any
    accelerator: h100
    os: any
    intent: any
    platform: any
    labels:
      site: ams
  file: c/overlays/o.yaml`)
}

func TestCriterionValues(t *testing.T) {
	testcatalog.Write(t, overlaysToList)
	catalog := load(t, external("c"))
	values := map[string][]string{}
	for _, name := range append(recipe.CriterionNames(), "unknown") {
		values[name] = catalog.CriterionValues(name)
	}
	const want = "map[accelerator:[h100] intent:[] os:[cos] platform:[] service:[eks gke] unknown:[]]"
	testcatalog.Equal(t, fmt.Sprint(values), want)
}
