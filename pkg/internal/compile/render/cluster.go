package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// DefaultKubeVersion is assumed when neither a flag nor the recipe gives one.
const DefaultKubeVersion = "1.34.0"

// Cluster is what a chart can know of the cluster that it is installed into.
type Cluster struct {
	// KubeVersion has three numbers and no v; Minor is the second.
	KubeVersion string
	Minor       int
	APIs        []kube.API
}

// NewCluster returns a fresh cluster of the given version. Without one it takes the oldest that the
// plan allows, since the bundle claims to install there.
func NewCluster(p *plan.Plan, kubeVersion string, d *diag.List) Cluster {
	version, err := semver.NewVersion(kubeVersion)
	if kubeVersion == "" {
		version = oldestAllowed(p.KubeVersion())
	} else if err != nil || version.Major() != 1 || version.Minor() == 0 {
		d.Errorf(diag.At("--kube-version "+kubeVersion), "%q is not a Kubernetes version", kubeVersion).WithHint("write it as in 1.34 or v1.34.3")
		version = semver.MustParse(DefaultKubeVersion)
	}
	c := Cluster{KubeVersion: version.String(), Minor: int(version.Minor())}
	c.APIs = slices.DeleteFunc(kube.BuiltinAPIs(), func(api kube.API) bool { return !api.ServedBy(c.Minor) })
	return c
}

func oldestAllowed(constraint string) *semver.Version {
	fallback := semver.MustParse(DefaultKubeVersion)
	operator, operand := resolve.CutOperator(constraint)
	bound, err := semver.NewVersion(operand)
	switch {
	case err != nil, bound.Major() != 1, strings.ContainsAny(operator, "<!") && resolve.Satisfies(DefaultKubeVersion, constraint):
		return fallback
	case operator == ">" && strings.Count(operand, ".") > 1:
		return new(bound.IncPatch())
	case operator == ">" || operator == "!=":
		return new(bound.IncMinor())
	case operator == "<" && bound.Patch() == 0:
		return semver.New(1, max(bound.Minor(), 1)-1, 0, "", "")
	}
	return bound
}

// Enable returns the cluster with built-in API versions switched on. Each gets all its group's kinds.
func (c Cluster) Enable(apiVersions []string, d *diag.List) Cluster {
	c.APIs = slices.Clip(c.APIs)
	optional := regexp.MustCompile(`/v\d+(alpha|beta)\d+$`)
	for _, apiVersion := range apiVersions {
		if slices.ContainsFunc(c.APIs, func(api kube.API) bool { return api.APIVersion == apiVersion }) {
			continue
		}
		before := len(c.APIs)
		for _, api := range kube.BuiltinAPIs() {
			if kube.Group(api.APIVersion) == kube.Group(apiVersion) && optional.MatchString(apiVersion) {
				c.APIs = append(c.APIs, kube.API{APIVersion: apiVersion, Kind: api.Kind, Namespaced: api.Namespaced})
			}
		}
		if len(c.APIs) == before {
			d.Errorf(diag.At("--api-versions "+apiVersion), "this is not GROUP/VERSION of a built-in alpha or beta API").
				WithHint("give CRDs with --existing; stable APIs follow --kube-version")
		}
	}
	return c
}

// With returns the cluster once the CRDs among objects are installed.
func (c Cluster) With(objects []Object) Cluster {
	c.APIs = slices.Clip(c.APIs)
	for _, o := range objects {
		c.APIs = append(c.APIs, o.Defines()...)
	}
	return c
}
