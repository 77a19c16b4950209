package sveltos

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
)

type profile struct {
	layout.Header
	Spec struct {
		ClusterSelector      selector      `json:"clusterSelector"`
		StopMatchingBehavior string        `json:"stopMatchingBehavior,omitempty"`
		DependsOn            []string      `json:"dependsOn,omitempty"`
		HelmCharts           []helmChart   `json:"helmCharts,omitempty"`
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
	RepositoryURL    string      `json:"repositoryURL"`
	RepositoryName   string      `json:"repositoryName"`
	ChartName        string      `json:"chartName"`
	ChartVersion     string      `json:"chartVersion"`
	ReleaseName      string      `json:"releaseName"`
	ReleaseNamespace string      `json:"releaseNamespace"`
	ValuesFrom       []reference `json:"valuesFrom"`
	Options          struct {
		Wait           bool              `json:"wait"`
		Timeout        string            `json:"timeout"`
		Labels         map[string]string `json:"labels"`
		InstallOptions struct {
			CreateNamespace bool `json:"createNamespace"`
		} `json:"installOptions"`
		UpgradeOptions struct {
			ResetValues bool `json:"resetValues"`
			UpgradeCRDs bool `json:"upgradeCRDs"`
		} `json:"upgradeOptions"`
	} `json:"options"`
}

func (s *step) newProfile(name string) *profile {
	p := &profile{Header: layout.NewHeader(s.plan, "config.projectsveltos.io/v1beta1", "ClusterProfile", "", name)}
	p.Spec.ClusterSelector = s.selector
	return p
}

// helmChart passes values by reference, because Sveltos runs inline ones as a template.
func (s *step) helmChart() helmChart {
	c := s.Chart
	if c.Path != "" || strings.Contains(c.Name, "@") {
		s.d.Errorf(s.At("source"), "Sveltos installs charts only from a repository, by version, and that of %s is in the bundle or named by digest", s.Name).
			WithHint("publish it to a repository; behind an air gap, use --chart-mirror in place of --vendor-charts")
	} else if _, err := semver.NewVersion(c.Version); err != nil {
		s.d.Errorf(s.At("version"), "Sveltos needs one version of the chart of %s, and cannot compare %q with the installed one", s.Name, c.Version).
			WithHint("name an exact version")
	}
	address := strings.TrimRight(c.Repository, "/")
	out := helmChart{
		RepositoryURL: address, RepositoryName: "aicr-" + layout.Fingerprint(address)[:10], ChartName: c.Name, ChartVersion: c.Version,
		ReleaseName: s.Name, ReleaseNamespace: s.Release.Namespace,
	}
	if !c.IsOCI() {
		out.ChartName = out.RepositoryName + "/" + c.Name
	}
	options := &out.Options
	options.Wait = s.Wait
	options.Timeout = s.Timeout.String()
	options.Labels = map[string]string{kube.OwnerLabel: s.plan.Name}
	options.InstallOptions.CreateNamespace = s.CreateNamespace
	options.UpgradeOptions.ResetValues = true
	options.UpgradeOptions.UpgradeCRDs = s.OwnsCRDs

	header := s.configMapHeader("values")
	s.content = append(s.content, layout.ValuesConfigMap(header, s.Release, s.Values, s.d))
	out.ValuesFrom = []reference{{Kind: "ConfigMap", Namespace: header.Metadata.Namespace, Name: header.Metadata.Name}}
	if !s.ClusterValues.IsEmpty() {
		out.ValuesFrom = append(out.ValuesFrom, reference{Kind: "ConfigMap", Namespace: header.Metadata.Namespace, Name: s.name(s.Name, "cluster-values")})
	}
	return out
}

type healthCheck struct {
	Name      string `json:"name"`
	FeatureID string `json:"featureID"`
	Group     string `json:"group"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Script    string `json:"script"`
}

// readyScript is given every object of the kind in the namespace, and judges the named one.
const readyScript = `function evaluate()
  local status = obj.status or {}
  local ready = status.observedGeneration == obj.metadata.generation and (status.%s or 0) >= (%s or 1)
  return {healthy = obj.metadata.name ~= %q or ready, message = "not ready"}
end
`

// healthChecks make dependants wait for the workloads among objects, as Helm's --wait does.
func (s *step) healthChecks(objects []kube.Object) []healthCheck {
	var checks []healthCheck
	for _, o := range objects {
		have := "readyReplicas"
		want := "obj.spec.replicas"
		if o.Kind() == "DaemonSet" {
			have = "numberReady"
			want = "status.desiredNumberScheduled"
		}
		if s.Wait && o.APIVersion() == "apps/v1" && o.Kind() != "ControllerRevision" {
			checks = append(checks, healthCheck{
				strings.ToLower(o.Kind()) + "-" + o.Name(), "Resources", "apps", "v1", o.Kind(), o.Namespace(), fmt.Sprintf(readyScript, have, want, o.Name()),
			})
		}
	}
	return checks
}

type selector struct {
	MatchLabels      map[string]string `json:"matchLabels,omitempty"`
	MatchExpressions []expression      `json:"matchExpressions,omitempty"`
}

type expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

func parseSelector(text string, d *diag.List) selector {
	out := selector{MatchLabels: map[string]string{}}
	at := diag.At("--cluster-selector " + text)
	requirements, err := labels.ParseToRequirements(text)
	if err != nil {
		d.Errorf(at, "this is not a label selector: %v", err).WithHint("write it as in site=ams,env in (prod,stage)")
	} else if len(requirements) == 0 {
		d.Errorf(diag.Pos{}, "--cluster-selector is required: it says which clusters get the bundle").WithHint("write it as in site=ams")
	}
	for _, r := range requirements {
		operator, known := map[selection.Operator]string{
			selection.Equals: "In", selection.DoubleEquals: "In", selection.In: "In", selection.NotEquals: "NotIn", selection.NotIn: "NotIn",
			selection.Exists: "Exists", selection.DoesNotExist: "DoesNotExist",
		}[r.Operator()]
		wanted := r.Values().List()
		_, taken := out.MatchLabels[r.Key()]
		if !known {
			d.Errorf(at, "a cluster selector cannot compare numbers")
		} else if operator == "In" && len(wanted) == 1 && !taken {
			out.MatchLabels[r.Key()] = wanted[0]
		} else {
			out.MatchExpressions = append(out.MatchExpressions, expression{r.Key(), operator, wanted})
		}
	}
	return out
}
