package explain

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/planner"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/lockfile"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// fieldsOf explains those fields of a component that are set.
func fieldsOf(r *resolve.Recipe, ref *spec.Ref, p plan.Plan, pins *lockfile.File) []Value {
	registry := r.Catalog.Entry(ref.Name).Node.Get("helm")
	install := r.Catalog.Entry(ref.Name).Node.Get("install")
	fields := []struct {
		name string
		// registryDefault lies under what the recipe says, and final, from a flag or the lock, over it.
		registryDefault, final *yml.Node
	}{
		{name: "source", registryDefault: registry.Get("defaultRepository"), final: mirroredSource(ref, p)},
		{name: "chart"},
		{name: "version", registryDefault: registry.Get("defaultVersion"), final: pinnedVersion(ref, pins)},
		{name: "tag"},
		{name: "path"},
		{name: "namespace", registryDefault: registry.Get("defaultNamespace")},
		{name: "valuesFile"},
		{name: "overrides.enabled"},
		{name: "install.wait", registryDefault: install.Get("wait")},
		{name: "install.timeout", registryDefault: install.Get("timeout")},
		{name: "install.retries", registryDefault: install.Get("retries")},
	}

	var values []Value
	for _, field := range fields {
		nodes := history(ref.Node, yml.Keys(strings.Split(field.name, ".")...))
		if len(nodes) == 0 || nodes[0].IsEmpty() {
			continue
		}
		oldest := nodes[len(nodes)-1]
		if !field.registryDefault.IsEmpty() && oldest.Pos != field.registryDefault.Pos {
			nodes = append(nodes, field.registryDefault)
		}
		if field.final != nil && field.final.Text != nodes[0].Text {
			nodes = slices.Insert(nodes, 0, field.final)
		}
		values = append(values, newValue(field.name, nodes))
	}
	return values
}

// pinnedVersion returns the version that the lock gives a component's chart, or nil.
func pinnedVersion(ref *spec.Ref, pins *lockfile.File) *yml.Node {
	key, _ := lockfile.KeyOf(ref)
	pin := pins.Chart(key)
	if pin == nil {
		return nil
	}
	return yml.Text(pin.Version, pin.At("version"))
}

// mirroredSource returns the repository that --chart-mirror gives a component's chart, or nil.
func mirroredSource(ref *spec.Ref, p plan.Plan) *yml.Node {
	r, _ := p.Release(ref.Name)
	chart, _ := r.Chart()
	if chart.MirrorOf == "" {
		return nil
	}
	return yml.Text(chart.Repository, settings.Origins{}.At("chart-mirror", ""))
}

// defaultNamespace explains the namespace of a component that names none, if it is installed.
func defaultNamespace(p plan.Plan, component string) []Value {
	for _, r := range p.Releases {
		if r.Component == component {
			rule := Place{File: "no namespace", Layer: "default rule"}
			return []Value{{Path: "namespace", Origin: Origin{Value: yml.Text(r.Namespace, diag.Pos{}), Place: rule}}}
		}
	}
	return nil
}

// disablingFlag returns the last --set that disables a component, under its name or an alias.
func disablingFlag(r *resolve.Recipe, name string, set []string) []Value {
	for _, argument := range slices.Backward(set) {
		alias, text, setsEnabled := strings.Cut(argument, ":enabled=")
		if !setsEnabled {
			continue
		}
		value := yml.ParseSetValue(text, diag.Pos{})
		component, _ := planner.FindComponent(r, alias, diag.Pos{}, &diag.List{})
		if component == name && value.IsFalse() {
			flag := Place{File: "--set " + argument, Layer: "flag"}
			return []Value{{Path: "enabled", Origin: Origin{Value: value, Place: flag}}}
		}
	}
	return nil
}
