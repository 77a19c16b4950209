package helmfile

import (
	"slices"
	"time"

	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

type release struct {
	Name                       string            `json:"name"`
	Namespace                  string            `json:"namespace"`
	Chart                      string            `json:"chart"`
	Version                    string            `json:"version,omitempty"`
	PlainHTTP                  bool              `json:"plainHttp,omitempty"`
	InsecureSkipTLSVerify      bool              `json:"insecureSkipTLSVerify,omitempty"`
	Labels                     map[string]string `json:"labels"`
	Needs                      []string          `json:"needs,omitempty"`
	CreateNamespace            bool              `json:"createNamespace"`
	Wait                       bool              `json:"wait"`
	Timeout                    int               `json:"timeout"`
	SkipDeps                   bool              `json:"skipDeps,omitempty"`
	DisableValidation          bool              `json:"disableValidation,omitempty"`
	DisableValidationOnInstall bool              `json:"disableValidationOnInstall,omitempty"`
	Values                     []string          `json:"values,omitempty"`
	Hooks                      []hook            `json:"hooks,omitempty"`
}

func (s *state) addRelease(p plan.Plan, r plan.Release, hooks []hook) {
	out := release{
		Name:              r.Name,
		Namespace:         r.Namespace,
		Chart:             "./" + r.Folder,
		Labels:            layout.OwnerLabels(p),
		CreateNamespace:   r.CreateNamespace,
		Wait:              r.Wait,
		Timeout:           int(time.Duration(r.Timeout).Seconds()),
		SkipDeps:          true,
		DisableValidation: r.UsesOwnCRDs,
		Hooks:             hooks,
	}
	// A need can be named only within one file. The order of the files covers the others.
	for _, other := range s.Releases {
		if slices.Contains(r.Needs, other.Name) {
			out.Needs = append(out.Needs, other.Namespace+"/"+other.Name)
			out.DisableValidationOnInstall = !out.DisableValidation
		}
	}
	if chart, ok := r.Chart(); ok {
		out.Values = []string{r.Folder + "/" + layout.ValuesFile, r.Folder + "/" + layout.ClusterValuesFile}
		if chart.InBundle() {
			out.Chart += "/" + chart.Path
		} else {
			out.Chart = s.remoteChart(chart.ChartRef)
			out.Version = chart.Version
			out.PlainHTTP = chart.PlainHTTP
			out.InsecureSkipTLSVerify = chart.InsecureTLS
			out.SkipDeps = false
		}
	}
	s.Releases = append(s.Releases, out)
}

// remoteChart returns how a release names a chart in a repository, and declares that repository.
func (s *state) remoteChart(chart plan.ChartRef) string {
	if chart.IsOCI() {
		return chart.Reference()
	}
	declared := repository{Name: layout.RepositoryName(chart), URL: chart.Address(), SkipTLSVerify: chart.InsecureTLS}
	if !slices.Contains(s.Repositories, declared) {
		s.Repositories = append(s.Repositories, declared)
	}
	return declared.Name + "/" + chart.Name
}
