package kube

import (
	_ "embed" // for the table
	"slices"
	"strconv"
	"strings"
)

//go:embed apis.txt
var apiTable string

// API is one kind at one API version.
type API struct {
	APIVersion, Kind string
	Namespaced       bool
	// Since is the first minor version of Kubernetes that serves it, and Until the first that does
	// not, or 0.
	Since, Until int
}

// ServedBy reports whether Kubernetes 1.minor serves the API by default.
func (a API) ServedBy(minor int) bool {
	isRemoved := a.Until != 0 && minor >= a.Until
	return minor >= a.Since && !isRemoved
}

// Covers reports whether the API is that of a kind. One without a Kind stands for all of its version.
func (a API) Covers(apiVersion, kind string) bool {
	return a.APIVersion == apiVersion && (a.Kind == "" || a.Kind == kind)
}

// IsBuiltinGroup reports whether some version of Kubernetes serves an API group by default.
func IsBuiltinGroup(group string) bool {
	return slices.ContainsFunc(BuiltinAPIs(), func(api API) bool { return Group(api.APIVersion) == group })
}

// BuiltinAPIs returns every kind that some version of Kubernetes serves by default.
func BuiltinAPIs() []API {
	var apis []API
	for line := range strings.Lines(apiTable) {
		if !strings.HasPrefix(line, "#") {
			apis = append(apis, parseTableRow(line)...)
		}
	}
	return apis
}

// parseTableRow reads one line of apis.txt, whose head explains the columns.
func parseTableRow(line string) []API {
	columns := strings.Fields(line)
	since, _ := strconv.Atoi(columns[1])
	until, _ := strconv.Atoi(columns[2]) // - is 0
	var apis []API
	for _, column := range columns[3:] {
		kind, isClusterScoped := strings.CutSuffix(column, "*")
		apis = append(apis, API{
			APIVersion: columns[0],
			Kind:       kind,
			Namespaced: !isClusterScoped,
			Since:      since,
			Until:      until,
		})
	}
	return apis
}

// Group returns the API group of an API version, which is "" for the core group.
func Group(apiVersion string) string {
	slash := strings.LastIndexByte(apiVersion, '/')
	if slash < 0 {
		return ""
	}
	return apiVersion[:slash]
}

// IsCustomGroup reports whether an API group is an operator's, by its name.
func IsCustomGroup(group string) bool {
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
}

// IsCRD reports whether the object is a CustomResourceDefinition.
func (o Object) IsCRD() bool {
	return o.Kind() == "CustomResourceDefinition" && Group(o.APIVersion()) == "apiextensions.k8s.io"
}

// Defines returns the APIs that a CustomResourceDefinition serves, and nil for any other object.
func (o Object) Defines() []API {
	if !o.IsCRD() {
		return nil
	}
	var apis []API
	spec := o.Node.Get("spec")
	for _, version := range spec.Get("versions").List() {
		if version.Get("served").IsTrue() {
			apis = append(apis, API{
				APIVersion: spec.Get("group").Str() + "/" + version.Get("name").Str(),
				Kind:       spec.Get("names", "kind").Str(),
				Namespaced: spec.Get("scope").Str() != "Cluster",
			})
		}
	}
	return apis
}

// Discovery returns the APIs as Helm lists them for charts: each version, alone and with each kind.
func Discovery(apis []API) []string {
	var list []string
	for _, api := range apis {
		list = append(list, api.APIVersion)
		if api.Kind != "" {
			list = append(list, api.APIVersion+"/"+api.Kind)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}
