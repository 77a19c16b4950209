// Package script writes the shell scripts of a Helm bundle. Each is a fixed
// file from sh/ plus quoted data, so nothing from a recipe is ever read as code.
package script

import (
	"slices"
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
	data := releaseData(b, s)
	if s.Chart != "" {
		data += assign("chart", localChart(s.Chart))
	}
	return assemble("install.sh", data, map[string]bool{
		"upstream":         s.Chart == "",
		"local":            s.Chart != "",
		"values":           s.Values,
		"namespaces":       len(s.Namespaces) > 0,
		"create-namespace": s.CreateNamespace,
		"kubectl":          len(s.Namespaces) > 0 || s.CreateNamespace,
		"wait":             s.Wait,
		"no-wait":          !s.Wait,
	})
}

// Uninstall returns a folder's undeploy.sh.
func Uninstall(b Bundle, s Step) []byte {
	return assemble("uninstall.sh", releaseData(b, s), nil)
}

// Deploy returns the bundle's deploy.sh.
func Deploy(b Bundle) []byte {
	data := assign("bundle", b.Name)
	for _, s := range b.Steps {
		data += call("step", s.Folder, s.Release, s.Component, s.Namespace,
			strconv.Itoa(s.Retries), strings.Join(s.Needs, " "))
	}
	return assemble("deploy.sh", data, nil)
}

// Undeploy returns the bundle's undeploy.sh.
func Undeploy(b Bundle) []byte {
	data := assign("bundle", b.Name) + assign("namespaces", strings.Join(namespaces(b), " "))
	for _, s := range b.Steps {
		data += call("step", s.Folder)
	}
	return assemble("undeploy.sh", data, nil)
}

// UpstreamEnv returns a folder's upstream.env. For an OCI chart, chart is the
// full reference and repo is empty.
func UpstreamEnv(chart, repo, version string) []byte {
	return []byte(assign("CHART", chart) + assign("REPO", repo) + assign("VERSION", version))
}

func releaseData(b Bundle, s Step) string {
	return assign("bundle", b.Name) + assign("release", s.Release) +
		assign("namespace", s.Namespace) + assign("timeout", duration(s.Timeout))
}

// localChart spells a path so that Helm cannot take it for repository/chart.
func localChart(path string) string {
	if path == "." {
		return path
	}
	return "./" + path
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

// namespaces lists those that the bundle declares or installs into, once each.
func namespaces(b Bundle) []string {
	var names []string
	for _, s := range b.Steps {
		names = append(append(names, s.Namespace), s.Namespaces...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
