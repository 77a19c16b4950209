package planner

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// schedule writes the scheduling flags at the registry's paths.
func (c *component) schedule() {
	nodes := c.entry.NodeScheduling
	c.writeSelector(systemSelector, nodes.System.NodeSelectorPaths)
	c.writeSelector(acceleratedSelector, nodes.Accelerated.NodeSelectorPaths)
	c.writeSelector(workloadSelector, c.entry.PodScheduling.Workload.WorkloadSelectorPaths)
	c.writeTolerations(systemToleration, nodes.System.TolerationPaths)
	c.writeTolerations(acceleratedToleration, nodes.Accelerated.TolerationPaths)
	if defaults := c.recipe.Catalog.DefaultTolerations; defaults != nil {
		// A path of both classes runs on GPU nodes, so that default goes first.
		c.fillTolerations(acceleratedToleration, defaults.Node.Get("accelerated"), nodes.Accelerated.TolerationPaths)
		c.fillTolerations(systemToleration, defaults.Node.Get("system"), nodes.System.TolerationPaths)
	}
	c.writeScalar(workloadGate, nodes.Accelerated.TaintStrPaths)
	c.writeScalar(nodeCount, nodes.NodeCountPaths)
	c.writeScalar(storageClass, c.entry.StorageClassPaths)
}

// write sets a value on behalf of a flag.
func (c *component) write(flag string, path yml.Path, value *yml.Node) {
	c.values = c.values.Set(path, value)
	c.flags.used[flag] = true
}

// isSetByFlag reports whether a --set names the path or a parent of it.
func (c *component) isSetByFlag(path yml.Path) bool { return covers(c.flags.set[c.ref.Name], path) }

// setsWithin returns the --set flags that name the path or a part of its value.
func (c *component) setsWithin(path yml.Path) []assignment {
	var within []assignment
	for _, a := range c.flags.set[c.ref.Name] {
		if a.path.HasPrefix(path) {
			within = append(within, a)
		}
	}
	return within
}

// optedOut reports whether the user has taken a scheduling path away from the flags.
func (c *component) optedOut(path yml.Path) bool {
	override := c.ref.Overrides.Lookup(path)
	if override != nil && override.IsEmpty() {
		return true
	}
	value := c.values.Lookup(path)
	if c.isSetByFlag(path) && (value.IsEmpty() || value.IsScalar()) {
		return true // nothing can be added to that
	}
	isDynamic := func(a assignment) bool { return slices.Equal(a.path, path) }
	return slices.ContainsFunc(c.flags.dynamic[c.ref.Name], isDynamic)
}

func (c *component) writeSelector(flag string, paths []yml.Path) {
	for _, path := range paths {
		selector := c.flags.scheduling[flag]
		if selector == nil || c.optedOut(path) {
			continue
		}
		for _, a := range c.setsWithin(path) {
			if set := c.values.Lookup(a.path); set != nil {
				selector = selector.Put(a.path[len(path):], set)
			}
		}
		c.write(flag, path, selector)
	}
}

func (c *component) writeTolerations(flag string, paths []yml.Path) {
	list := c.flags.scheduling[flag]
	if list == nil {
		if c.recipe.Catalog.DefaultTolerations != nil {
			return
		}
		rule := diag.Pos{Source: &diag.Source{Name: "no --" + flag, Role: "default rule"}}
		list = yml.NewList(rule, tolerateAll(rule))
	}
	for _, path := range paths {
		if c.optedOut(path) {
			continue
		}
		written := list
		if c.ref.Overrides.Lookup(path) != nil || len(c.setsWithin(path)) > 0 {
			written = yml.NewList(list.Pos, slices.Concat(c.values.Lookup(path).List(), list.Items)...)
		}
		c.write(flag, path, written)
	}
}

// fillTolerations writes the registry's default where neither a flag nor a value gives any.
func (c *component) fillTolerations(flag string, list *yml.Node, paths []yml.Path) {
	if c.flags.scheduling[flag] != nil || list.IsEmpty() {
		return
	}
	for _, path := range paths {
		if c.values.Lookup(path) == nil && !c.optedOut(path) {
			c.values = c.values.Set(path, list)
		}
	}
}

func (c *component) writeScalar(flag string, paths []yml.Path) {
	value := c.flags.scheduling[flag]
	for _, path := range paths {
		if value != nil && !c.isSetByFlag(path) {
			c.write(flag, path, value)
		}
	}
}
