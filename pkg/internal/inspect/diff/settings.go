package diff

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/record"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// bundleSettings is what is compared of a bundle as a whole.
type bundleSettings struct {
	Name     string `json:"name"`
	Deployer string `json:"deployer"`
	// KubeVersion is the condition that an install holds the cluster to.
	KubeVersion string `json:"kubeVersion,omitempty"`
}

func (s Side) settings() *yml.Node {
	return yml.From(bundleSettings{Name: s.Name, Deployer: s.Deployer, KubeVersion: s.KubeVersion})
}

// releaseSettings is what is compared of a release, besides its values and objects.
type releaseSettings struct {
	Namespace       string        `json:"namespace"`
	Chart           *record.Chart `json:"chart,omitempty"`
	Vendored        bool          `json:"vendored,omitempty"`
	PlainHTTP       bool          `json:"plainHTTP,omitempty"`
	InsecureTLS     bool          `json:"insecureTLS,omitempty"`
	CreateNamespace bool          `json:"createNamespace"`
	Needs           []string      `json:"needs,omitempty"`
	Wait            bool          `json:"wait"`
	Timeout         string        `json:"timeout"`
	Retries         int           `json:"retries"`
	WaitFor         []spec.Gate   `json:"waitFor,omitempty"`
	OwnsCRDs        bool          `json:"ownsCRDs"`
	// Alias is the key under which a deployer may offer the release's dynamic values.
	Alias string `json:"alias,omitempty"`

	SyncMode  string   `json:"syncMode,omitempty"`
	Bootstrap bool     `json:"bootstrap"`
	HookOrder []string `json:"hookOrder,omitempty"`
}

// settingsOf returns the settings of r, as far as the other side has them too.
func settingsOf(r, other *render.Release) releaseSettings {
	settings := releaseSettings{
		Namespace:       r.Namespace,
		CreateNamespace: r.CreateNamespace,
		Needs:           slices.Sorted(slices.Values(r.Needs)),
		Wait:            r.Wait,
		Timeout:         r.Timeout.String(),
		Retries:         r.Retries,
		WaitFor:         r.GateSpecs(),
		OwnsCRDs:        r.UpgradesCRDs() || isRendered(other),
	}
	if chart, ok := r.Chart(); ok && !isRendered(other) {
		settings.Chart = comparableChart(r, other)
		settings.Vendored = chart.InBundle() && !chart.FromCatalog() && !chart.Prerendered
		settings.PlainHTTP = chart.PlainHTTP
		settings.InsecureTLS = chart.InsecureTLS
		if hasDynamicValues(r) && hasDynamicValues(other) {
			settings.Alias = r.Alias
		}
	}
	if rendered, ok := r.Rendered(); ok && isRendered(other) {
		settings.SyncMode = r.SyncMode
		settings.Bootstrap = rendered.Inlined
		settings.HookOrder = hookOrder(rendered, other)
	}
	return settings
}

func hasDynamicValues(r *render.Release) bool {
	chart, _ := r.Chart()
	return !chart.ClusterValues.IsEmpty()
}

// hookOrder names the hooks of each step, of those that the other side has too. Only this shows a
// changed weight, which rendering has turned into the steps.
func hookOrder(rendered plan.Rendered, other *render.Release) []string {
	inOther := map[kube.ID]bool{}
	for _, o := range other.Objects {
		inOther[o.ID()] = steps.IsHook(o.Object)
	}
	var order []string
	for _, step := range rendered.Steps {
		var names []string
		for _, o := range step.Objects {
			if step.Kind == steps.Hooks && inOther[o.ID()] {
				names = append(names, o.Kind()+"/"+o.Name())
			}
		}
		if len(names) > 0 {
			order = append(order, strings.Join(names, ", "))
		}
	}
	return order
}

// comparableChart names a release's chart. Its digest counts only if the other side knows one for the same version.
func comparableChart(r, other *render.Release) *record.Chart {
	chart, _ := r.Chart()
	otherChart, _ := other.Chart()
	named := &record.Chart{Repository: chart.Repository, Name: chart.Name, Version: chart.Version}
	if otherChart.Version == chart.Version && otherChart.Prerendered == chart.Prerendered && digestOf(other) != "" {
		named.Digest = digestOf(r)
	}
	return named
}

func digestOf(r *render.Release) string {
	if r.Data.Files != nil {
		return r.Data.Digest()
	}
	chart, _ := r.Chart()
	return chart.Digest
}
