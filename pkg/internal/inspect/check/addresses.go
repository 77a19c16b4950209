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

// addressBook knows where the bundle's releases and Services are.
type addressBook struct {
	releases []*render.Release
	services map[string][]service
	inUse    map[string]bool
	pattern  *regexp.Regexp
}

type service struct {
	namespace string
	release   *render.Release
}

func newAddressBook(releases []*render.Release) *addressBook {
	b := &addressBook{
		releases: releases, services: map[string][]service{}, inUse: map[string]bool{},
		pattern: regexp.MustCompile(`([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b|(?:^|[^\w.-])([a-z0-9-]+)\.([a-z0-9-]+):\d+\b`),
	}
	for _, r := range releases {
		b.inUse[r.Namespace] = true
		for _, o := range r.Objects {
			if o.Kind() == "Service" && o.APIVersion() == "v1" {
				b.services[o.Name()] = append(b.services[o.Name()], service{cmp.Or(o.Namespace(), r.Namespace), r})
			}
		}
	}
	return b
}

// moved returns where a Service is, if there is reason to think that it is not in the namespace.
func (b *addressBook) moved(name, namespace string) (service, bool) {
	known := b.services[name]
	if slices.ContainsFunc(known, func(s service) bool { return s.namespace == namespace }) {
		return service{}, false
	}
	for _, s := range known {
		if s.release.MovedFrom == namespace || !b.inUse[namespace] && namespace != "default" && namespace != "kube-system" {
			return s, true
		}
	}
	// An operator makes its Services later. While others share the namespace, it may be theirs.
	for _, r := range b.releases {
		if r.MovedFrom == namespace && (!b.inUse[namespace] || r.Component == namespace || strings.HasPrefix(name, r.Component)) {
			return service{r.Namespace, r}, true
		}
	}
	return service{}, false
}

// each calls visit for every stale address in a tree.
func (b *addressBook) each(root *yml.Node, visit func(path yml.Path, n *yml.Node, name, namespace string, now service)) {
	const longLine = 512 // longer ones are data, such as dashboards, and slow to search
	root.Walk(func(path yml.Path, n *yml.Node) bool {
		for line := range strings.Lines(n.Str()) {
			if !strings.Contains(line, ".svc") && (len(line) > longLine || !strings.Contains(line, ".") || !strings.Contains(line, ":")) {
				continue
			}
			for _, match := range b.pattern.FindAllStringSubmatch(line, -1) {
				name := match[1] + match[3]
				namespace := match[2] + match[4]
				if now, stale := b.moved(name, namespace); stale {
					visit(path, n, name, namespace, now)
				}
			}
		}
		return true
	})
}

// check warns of each stale address in a release's values, and of those that only its objects hold.
func (b *addressBook) check(r *render.Release, d *diag.List) {
	seen := map[string]bool{}
	warn := func(subject string, pos diag.Pos, name, namespace string, now service) *diag.Diagnostic {
		seen[name+"."+namespace] = true
		message := fmt.Sprintf("the address %s.%s names namespace %s, but %s is in %s", name, namespace, namespace, now.release.Component, now.namespace)
		return newFinding(d, diag.Warning, StaleAddress, r, subject, pos, message).WithHint("write %s.%s", name, now.namespace)
	}
	b.each(yml.Merge(r.Values, r.ClusterValues), func(path yml.Path, n *yml.Node, name, namespace string, now service) {
		warn(path.String(), n.Pos, name, namespace, now)
	})
	for _, o := range r.Objects {
		if o.Kind() == "CustomResourceDefinition" {
			continue
		}
		b.each(o.Node, func(_ yml.Path, n *yml.Node, name, namespace string, now service) {
			if seen[name+"."+namespace] {
				return
			}
			e := warn(subjectOf(o), n.Pos, name, namespace, now)
			if o.File == "" {
				return
			}
			e.WithNote(n.Pos, "as the chart renders it").Pos = r.At()
			if key := defaultHolding(r, name+"."+namespace); key != "" {
				e.WithHint("it is the chart's default for %s; set that, with %s.%s", key, name, now.namespace)
			}
		})
	}
}

// defaultHolding returns the path of the first of the chart's values that holds the text, or "".
func defaultHolding(r *render.Release, text string) (key string) {
	if r.Loaded == nil {
		return ""
	}
	merged, _ := r.Loaded.Values(r.Request.Values) // it has rendered with these
	merged.Walk(func(path yml.Path, n *yml.Node) bool {
		if strings.Contains(n.Str(), text) && (key == "" || path[0].Key == "global") {
			key = path.String()
		}
		return true
	})
	return key
}
