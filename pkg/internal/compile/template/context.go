package template

import "github.com/aicr/aicr/pkg/internal/base/yml"

// Context is what a template can refer to.
type Context struct {
	Component string
	Values    *yml.Node
	// Vars must hold those that VarsRead names. It may be nil.
	Vars                    *yml.Node
	Release, Namespace      string
	ChartName, ChartVersion string
}

// data returns the dot. It is made of maps, since templates call index, hasKey and toYaml on it.
func (c Context) data() map[string]any {
	return map[string]any{
		"Values":    map[string]any{c.Component: c.Values.ForTemplate()},
		"Release":   c.release(),
		"Chart":     c.chart(),
		"Component": c.component(),
		varsName:    c.vars().ForTemplate(),
	}
}

func (c Context) component() map[string]any { return map[string]any{"Name": c.Component} }

func (c Context) vars() *yml.Node {
	if c.Vars == nil {
		return &yml.Node{Kind: yml.Map}
	}
	return c.Vars
}

func (c Context) release() map[string]any {
	return map[string]any{"Name": c.Release, "Namespace": c.Namespace, "Service": "Helm"}
}

func (c Context) chart() map[string]any {
	return map[string]any{"Name": c.ChartName, "Version": c.ChartVersion}
}
