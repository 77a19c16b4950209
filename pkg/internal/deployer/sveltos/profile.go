package sveltos

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

type profile struct {
	layout.Header
	Spec struct {
		ClusterSelector      selector      `json:"clusterSelector"`
		StopMatchingBehavior string        `json:"stopMatchingBehavior,omitempty"`
		DependsOn            []string      `json:"dependsOn,omitempty"`
		HelmCharts           []helmChart   `json:"helmCharts,omitempty"`
		Patches              []plan.Patch  `json:"patches,omitempty"`
		PolicyRefs           []reference   `json:"policyRefs,omitempty"`
		ValidateHealths      []healthCheck `json:"validateHealths,omitempty"`
	} `json:"spec"`
}

type reference struct {
	Kind           string `json:"kind"`
	Namespace      string `json:"namespace"`
	Name           string `json:"name"`
	DeploymentType string `json:"deploymentType,omitempty"`
}

type helmChart struct {
	RepositoryURL    string          `json:"repositoryURL"`
	RepositoryName   string          `json:"repositoryName"`
	ChartName        string          `json:"chartName"`
	ChartVersion     string          `json:"chartVersion"`
	ReleaseName      string          `json:"releaseName"`
	ReleaseNamespace string          `json:"releaseNamespace"`
	ValuesFrom       []reference     `json:"valuesFrom"`
	Registry         *registryConfig `json:"registryCredentialsConfig,omitempty"`
	Options          struct {
		Wait               bool              `json:"wait"`
		Timeout            string            `json:"timeout"`
		Labels             map[string]string `json:"labels"`
		PostRenderStrategy string            `json:"postRenderStrategy,omitempty"`
		InstallOptions     struct {
			CreateNamespace bool `json:"createNamespace"`
		} `json:"installOptions"`
		UpgradeOptions struct {
			ResetValues bool `json:"resetValues"`
			UpgradeCRDs bool `json:"upgradeCRDs"`
		} `json:"upgradeOptions"`
	} `json:"options"`
}

type registryConfig struct {
	PlainHTTP             bool `json:"plainHTTP,omitempty"`
	InsecureSkipTLSVerify bool `json:"insecureSkipTLSVerify,omitempty"`
}

func (w *writer) newProfile(name string) profile {
	p := profile{Header: layout.NewHeader(w.plan, "config.projectsveltos.io/v1beta1", "ClusterProfile", "", name)}
	p.Spec.ClusterSelector = w.selector
	return p
}

// mainProfile returns the profile that installs a release, and the ConfigMaps that it refers to.
func (w *writer) mainProfile(r plan.Release) (profile, []layout.ConfigMap) {
	p := w.newProfile(w.name(r.Name))
	for _, name := range r.Needs {
		p.Spec.DependsOn = append(p.Spec.DependsOn, w.name(name))
	}
	for _, name := range r.Declares {
		p.Spec.DependsOn = append(p.Spec.DependsOn, w.name("namespace", name))
	}
	if chart, ok := r.Chart(); ok {
		// The values go by reference, because Sveltos runs inline ones as a template.
		values := layout.ValuesConfigMap(w.configMapHeader(w.name(r.Name, "values")), r, chart.Values, w.d)
		checkChart(r, chart.ChartRef, w.d)
		p.Spec.HelmCharts = []helmChart{w.helmChart(r, chart)}
		p.Spec.Patches = asTemplates(chart.Patches) // they reach all of a profile, which has just this chart
		p.Spec.ValidateHealths = w.gateChecks(r, "Helm")
		return p, []layout.ConfigMap{values}
	}
	objects := w.objects(r)
	configMaps := w.objectConfigMaps(r.Name+".objects", objects)
	p.Spec.PolicyRefs = policyRefs(configMaps)
	if r.Wait {
		p.Spec.ValidateHealths = healthChecks(objects)
	}
	p.Spec.ValidateHealths = append(p.Spec.ValidateHealths, w.gateChecks(r, "Resources")...)
	return p, configMaps
}

// asTemplates returns patches that come out as they are when Sveltos runs them as templates.
func asTemplates(patches []plan.Patch) []plan.Patch {
	var escaped []plan.Patch
	for _, patch := range patches {
		patch.Text = strings.ReplaceAll(patch.Text, "{{", layout.EscapedBraces)
		escaped = append(escaped, patch)
	}
	return escaped
}

func checkChart(r plan.Release, chart plan.ChartRef, d *diag.List) {
	if chart.InBundle() || chart.ByDigest() {
		const message = "Sveltos installs charts only from a repository, by version, " +
			"and that of %s is in the bundle or named by digest"
		d.Errorf(r.At("source"), message, r.Name).
			WithHint("publish it to a repository; behind an air gap, use --chart-mirror in place of --vendor-charts")
		return
	}
	if _, err := semver.NewVersion(chart.Version); err != nil {
		const message = "Sveltos needs one version of the chart of %s, and cannot compare %q with the installed one"
		d.Errorf(r.At("version"), message, r.Name, chart.Version).WithHint("name an exact version")
	}
}

func (w *writer) helmChart(r plan.Release, chart plan.Chart) helmChart {
	out := helmChart{
		RepositoryURL:    chart.Address(),
		RepositoryName:   layout.RepositoryName(chart.ChartRef),
		ChartName:        chart.Name,
		ChartVersion:     chart.Version,
		ReleaseName:      r.Name,
		ReleaseNamespace: r.Namespace,
		ValuesFrom:       []reference{{Kind: "ConfigMap", Namespace: w.namespace, Name: w.name(r.Name, "values")}},
	}
	if !chart.IsOCI() {
		out.ChartName = out.RepositoryName + "/" + chart.Name
	}
	if chart.PlainHTTP || chart.InsecureTLS {
		out.Registry = &registryConfig{PlainHTTP: chart.PlainHTTP, InsecureSkipTLSVerify: chart.InsecureTLS}
	}
	if !chart.ClusterValues.IsEmpty() {
		dynamic := reference{Kind: "ConfigMap", Namespace: w.namespace, Name: w.name(r.Name, "cluster-values")}
		out.ValuesFrom = append(out.ValuesFrom, dynamic)
	}
	out.ValuesFrom = append(out.ValuesFrom, w.secretReferences(r)...)
	if len(chart.Patches) > 0 {
		// No patch may reach a hook, and Kustomize would fail on a hook that repeats another object's name.
		out.Options.PostRenderStrategy = "nohooks"
	}
	out.Options.Wait = r.Wait
	out.Options.Timeout = r.Timeout.String()
	out.Options.Labels = layout.OwnerLabels(w.plan)
	out.Options.InstallOptions.CreateNamespace = r.CreateNamespace
	out.Options.UpgradeOptions.ResetValues = true
	out.Options.UpgradeOptions.UpgradeCRDs = r.OwnsCRDs
	return out
}
