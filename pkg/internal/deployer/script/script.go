// Package script writes the shell scripts of a Helm bundle. Each is a fixed
// file from sh/ plus quoted data, so nothing from a recipe is ever read as code.
package script

import (
	"strconv"
	"strings"
	"time"
)

// defaultTimeout bounds a step that names no timeout.
const defaultTimeout = 10 * time.Minute

// Step is one numbered folder, which installs one Helm release.
type Step struct {
	Folder, Release, Component, Namespace string
	// Needs names the releases that must be installed first.
	Needs []string
	// Chart is a path relative to the folder. Empty means the chart that the
	// folder's upstream.env names.
	Chart string
	// Values says that the folder has values.yaml and cluster-values.yaml.
	Values bool
	// Namespaces are declared in the folder's namespaces.yaml. Empty means
	// that there is no such file.
	Namespaces            []string
	CreateNamespace, Wait bool
	Timeout               time.Duration
	Retries               int
	// OwnsCRDs says that the chart's crds/ are applied before Helm runs.
	OwnsCRDs bool
}

// Bundle is what the scripts know of a bundle.
type Bundle struct {
	// Name is the value of the label that marks a release as this bundle's.
	Name string
	// Named says that the user chose Name.
	Named bool
	// KubeVersion is the recipe's constraint on the server's version, if any.
	KubeVersion string
	Steps       []Step
}

// Install returns a folder's install.sh.
func Install(b Bundle, s Step) []byte {
	// A release that leaves the bundle takes with it the record of what it needs, as labels.
	needs := ""
	for _, name := range s.Needs {
		needs += ",needs.bundle.aicr/" + name + "=true"
	}
	data := declare("bundle", b.Name, "release", s.Release, "namespace", s.Namespace, "timeout", duration(s.Timeout), "needs", needs)
	return assemble("install.sh", data+chartData(s), map[string]bool{
		"upstream":         s.Chart == "",
		"local":            s.Chart != "",
		"values":           s.Values,
		"namespaces":       len(s.Namespaces) > 0,
		"create-namespace": s.CreateNamespace,
		"kubectl":          len(s.Namespaces) > 0 || s.CreateNamespace,
		"crds":             s.OwnsCRDs,
		"wait":             s.Wait,
		"no-wait":          !s.Wait,
	})
}

// ApplyCRDs returns the apply-crds.sh of a folder that OwnsCRDs.
func ApplyCRDs(s Step) []byte {
	data := declare("release", s.Release, "namespace", s.Namespace) + chartData(s)
	return assemble("apply-crds.sh", data, map[string]bool{"upstream": s.Chart == "", "local": s.Chart != "", "kubectl": true})
}

// ApplyNamespaces returns the helmfile hook that applies a folder's namespaces.yaml as install.sh does.
func ApplyNamespaces(bundle, release string) []byte {
	return assemble("apply-namespaces.sh", declare("bundle", bundle, "release", release), map[string]bool{"kubectl": true})
}

// OneCluster returns the helmfile hook that stops a run whose other hooks would reach the wrong
// cluster, or change one during a dry run.
func OneCluster() []byte { return assemble("one-cluster.sh", "", nil) }

// Uninstall returns a folder's undeploy.sh.
func Uninstall(s Step) []byte {
	return assemble("uninstall.sh", declare("release", s.Release, "namespace", s.Namespace), nil)
}

// Deploy returns the bundle's deploy.sh.
func Deploy(b Bundle) []byte {
	data := declare("bundle", b.Name, "named", strconv.FormatBool(b.Named), "kube_version", b.KubeVersion)
	for _, s := range b.Steps {
		data += call("step", s.Folder, s.Release, s.Component, s.Namespace,
			strconv.Itoa(s.Retries), strings.Join(s.Needs, " "), strings.Join(s.Namespaces, " "))
	}
	return assemble("deploy.sh", data, nil)
}

// Undeploy returns the bundle's undeploy.sh.
func Undeploy(b Bundle) []byte {
	data := declare("bundle", b.Name, "named", strconv.FormatBool(b.Named))
	for _, s := range b.Steps {
		data += call("step", s.Release, s.Namespace, strings.Join(s.Needs, " "))
	}
	return assemble("undeploy.sh", data, nil)
}

// UpstreamEnv returns a folder's upstream.env. For an OCI chart, chart is the
// full reference and repo is empty.
func UpstreamEnv(chart, repo, version string) []byte {
	return []byte(assign("CHART", chart) + assign("REPO", repo) + assign("VERSION", version))
}

// chartData spells a local chart's path so that Helm cannot take it for repository/chart.
func chartData(s Step) string {
	switch s.Chart {
	case "":
		return ""
	case ".":
		return assign("chart", s.Chart)
	}
	return assign("chart", "./"+s.Chart)
}

func duration(d time.Duration) string {
	if d <= 0 {
		d = defaultTimeout
	}
	if d%time.Minute == 0 {
		return strconv.Itoa(int(d/time.Minute)) + "m"
	}
	return d.String()
}
