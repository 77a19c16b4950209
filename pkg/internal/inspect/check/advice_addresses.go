package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// checkAddresses warns of each stale address in a release's values, and of those that only its objects hold.
func checkAddresses(r *render.Release, services *serviceIndex, d *diag.List) {
	reported := map[string]bool{}
	for _, address := range services.findStale(r.ChartValues()) {
		reported[address.host()] = true
		reportStaleAddress(r, address.path, address, d)
	}
	for _, o := range r.Objects {
		if o.Kind() == "CustomResourceDefinition" {
			continue
		}
		for _, address := range services.findStale(o.Node) {
			if reported[address.host()] {
				continue
			}
			reported[address.host()] = true
			e := reportStaleAddress(r, subjectOf(o), address, d)
			if isFromChart(o) {
				traceToChartDefault(e, r, address)
			}
		}
	}
}

func reportStaleAddress(r *render.Release, subject string, address staleAddress, d *diag.List) *diag.Diagnostic {
	text := fmt.Sprintf("the address %s names namespace %s, but %s is in %s",
		address.host(), address.namespace, address.actual.release.Component, address.actual.namespace)
	return newWarning(d, StaleAddress, r, subject, address.pos, text).WithHint("write %s", address.correctHost())
}

// traceToChartDefault moves a finding from a chart's output to the release, and names the value to set.
func traceToChartDefault(e *diag.Diagnostic, r *render.Release, address staleAddress) {
	e.Pos = r.At()
	e.WithNote(address.pos, renderedNote)
	if key := valueContaining(r, address.host()); key != "" {
		e.WithHint("it is the chart's default for %s; set that, with %s", key, address.correctHost())
	}
}

// valueContaining returns the path of one of the chart's values that holds the text, or "". It prefers a global one.
func valueContaining(r *render.Release, text string) string {
	if r.Loaded == nil {
		return ""
	}
	key := ""
	merged, _ := r.Loaded.Values(r.Request.Values) // it has rendered with these
	merged.Walk(func(path yml.Path, n *yml.Node) bool {
		if strings.Contains(n.Str(), text) && (key == "" || path[0].Key == "global") {
			key = path.String()
		}
		return true
	})
	return key
}

// staleAddress is the DNS name of a Service, with a namespace that the Service is not in.
type staleAddress struct {
	service   string
	namespace string
	actual    serviceLocation
	// path and pos are those of the text that holds it.
	path string
	pos  diag.Pos
}

func (a staleAddress) host() string { return a.service + "." + a.namespace }

func (a staleAddress) correctHost() string { return a.service + "." + a.actual.namespace }

type serviceLocation struct {
	namespace string
	release   *render.Release
}

// serviceIndex knows where the bundle's releases and Services are.
type serviceIndex struct {
	releases          []*render.Release
	byName            map[string][]serviceLocation
	releaseNamespaces map[string]bool
	// addressPattern matches SERVICE.NAMESPACE.svc or SERVICE.NAMESPACE:PORT, with two groups for each.
	addressPattern *regexp.Regexp
}

func newServiceIndex(releases []*render.Release) *serviceIndex {
	const host = `([a-z0-9-]+)\.([a-z0-9-]+)`
	index := &serviceIndex{
		releases:          releases,
		byName:            map[string][]serviceLocation{},
		releaseNamespaces: map[string]bool{},
		addressPattern:    regexp.MustCompile(host + `\.svc\b|(?:^|[^\w.-])` + host + `:\d+\b`),
	}
	for _, r := range releases {
		index.releaseNamespaces[r.Namespace] = true
		for _, o := range r.Objects {
			if isService(o.Object) {
				location := serviceLocation{namespace: cmp.Or(o.Namespace(), r.Namespace), release: r}
				index.byName[o.Name()] = append(index.byName[o.Name()], location)
			}
		}
	}
	return index
}

// findStale returns every stale address in the text of a tree.
func (x *serviceIndex) findStale(root *yml.Node) []staleAddress {
	var found []staleAddress
	root.Walk(func(path yml.Path, n *yml.Node) bool {
		for line := range strings.Lines(n.Str()) {
			if !mayHoldAddress(line) {
				continue
			}
			for _, match := range x.addressPattern.FindAllStringSubmatch(line, -1) {
				service := cmp.Or(match[1], match[3])
				namespace := cmp.Or(match[2], match[4])
				if actual, moved := x.locateMoved(service, namespace); moved {
					found = append(found, staleAddress{
						service: service, namespace: namespace, actual: actual, path: path.String(), pos: n.Pos,
					})
				}
			}
		}
		return true
	})
	return found
}

// mayHoldAddress spares most lines the slow search with the pattern.
func mayHoldAddress(line string) bool {
	if strings.Contains(line, ".svc") {
		return true
	}
	const longLine = 512 // longer ones are data, such as dashboards
	return len(line) <= longLine && strings.Contains(line, ".") && strings.Contains(line, ":")
}

// locateMoved returns where a Service is, if there is reason to think that it is not in the namespace.
func (x *serviceIndex) locateMoved(service, namespace string) (serviceLocation, bool) {
	locations := x.byName[service]
	if slices.ContainsFunc(locations, func(l serviceLocation) bool { return l.namespace == namespace }) {
		return serviceLocation{}, false
	}
	isUnused := !x.releaseNamespaces[namespace]
	isUnknown := isUnused && namespace != "default" && namespace != "kube-system"
	for _, location := range locations {
		if isUnknown || location.release.MovedFrom == namespace {
			return location, true
		}
	}
	// An operator makes its Services later. While others share the namespace, it may be theirs.
	for _, r := range x.releases {
		isNamedAfter := r.Component == namespace || strings.HasPrefix(service, r.Component)
		if r.MovedFrom == namespace && (isUnused || isNamedAfter) {
			return serviceLocation{namespace: r.Namespace, release: r}, true
		}
	}
	return serviceLocation{}, false
}
