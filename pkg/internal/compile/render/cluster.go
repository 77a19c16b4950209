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
	"github.com/aicr/aicr/pkg/internal/model/settings"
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

// ClusterFlags are --kube-version and --api-versions.
type ClusterFlags struct {
	KubeVersion string
	APIVersions []string
	Origins     settings.Origins
}

// NewCluster returns a fresh cluster. Without a version it takes the oldest that the plan allows,
// since the bundle claims to install there.
func NewCluster(p plan.Plan, flags ClusterFlags, d *diag.List) Cluster {
	version := oldestAllowed(p.KubeVersion())
	if flags.KubeVersion != "" {
		version = parseVersion(flags.KubeVersion, flags.Origins.At("kube-version", flags.KubeVersion), d)
	}
	c := Cluster{KubeVersion: version.String(), Minor: int(version.Minor())}
	c.APIs = slices.DeleteFunc(kube.BuiltinAPIs(), func(api kube.API) bool { return !api.ServedBy(c.Minor) })
	for i, apiVersion := range flags.APIVersions {
		if slices.ContainsFunc(c.APIs, func(api kube.API) bool { return api.APIVersion == apiVersion }) {
			continue
		}
		apis := optionalAPIs(apiVersion)
		if apis == nil {
			pos := flags.Origins.ItemAt("api-versions", i, apiVersion)
			d.Errorf(pos, "this is not GROUP/VERSION of a built-in alpha or beta API").
				WithHint("give CRDs with --existing; stable APIs follow --kube-version")
		}
		c.APIs = append(c.APIs, apis...)
	}
	return c
}

func parseVersion(text string, pos diag.Pos, d *diag.List) *semver.Version {
	version, err := semver.NewVersion(text)
	if err != nil || version.Major() != 1 || version.Minor() == 0 {
		d.Errorf(pos, "%q is not a Kubernetes version", text).WithHint("write it as in 1.34 or v1.34.3")
		return semver.MustParse(DefaultKubeVersion)
	}
	return version
}

func oldestAllowed(constraint string) *semver.Version {
	operator, operand := resolve.CutOperator(constraint)
	bound, err := semver.NewVersion(operand)
	hasNoLowerBound := strings.ContainsAny(operator, "<!")
	switch {
	case err != nil, bound.Major() != 1, hasNoLowerBound && resolve.Satisfies(DefaultKubeVersion, constraint):
		return semver.MustParse(DefaultKubeVersion)
	case operator == ">" && strings.Count(operand, ".") > 1:
		return new(bound.IncPatch())
	case operator == ">" || operator == "!=":
		return new(bound.IncMinor())
	case operator == "<" && bound.Patch() == 0:
		return semver.New(1, max(bound.Minor(), 1)-1, 0, "", "")
	}
	return bound
}

// optionalAPIs returns all the kinds of a built-in group at an alpha or beta version.
func optionalAPIs(apiVersion string) []kube.API {
	if !regexp.MustCompile(`/v\d+(alpha|beta)\d+$`).MatchString(apiVersion) {
		return nil
	}
	var apis []kube.API
	for _, api := range kube.BuiltinAPIs() {
		if kube.Group(api.APIVersion) == kube.Group(apiVersion) {
			apis = append(apis, kube.API{APIVersion: apiVersion, Kind: api.Kind, Namespaced: api.Namespaced})
		}
	}
	return apis
}

// With returns the cluster once the CRDs among objects are installed.
func (c Cluster) With(objects []Object) Cluster {
	c.APIs = slices.Clip(c.APIs)
	for _, o := range objects {
		c.APIs = append(c.APIs, o.Defines()...)
	}
	return c
}
