package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// The scheduling flags.
const (
	systemSelector        = "system-node-selector"
	systemToleration      = "system-node-toleration"
	acceleratedSelector   = "accelerated-node-selector"
	acceleratedToleration = "accelerated-node-toleration"
	workloadSelector      = "workload-selector"
	workloadGate          = "workload-gate"
	nodeCount             = "nodes"
	storageClass          = "storage-class"
)

func schedulingFlags() []string {
	return []string{systemSelector, systemToleration, acceleratedSelector, acceleratedToleration, workloadSelector, workloadGate, nodeCount, storageClass}
}

// parseScheduling returns the value that each given flag writes.
func parseScheduling(s *Settings, d *diag.List) map[string]*yml.Node {
	given := map[string]*yml.Node{
		systemSelector:        parseSelector(s, systemSelector, s.SystemNodeSelector, d),
		acceleratedSelector:   parseSelector(s, acceleratedSelector, s.AcceleratedNodeSelector, d),
		workloadSelector:      parseSelector(s, workloadSelector, s.WorkloadSelector, d),
		systemToleration:      parseTolerations(s, systemToleration, s.SystemNodeTolerations, d),
		acceleratedToleration: parseTolerations(s, acceleratedToleration, s.AcceleratedNodeTolerations, d),
	}
	if s.WorkloadGate != "" {
		pos := s.at(workloadGate, s.WorkloadGate)
		parseTaint(s.WorkloadGate, pos, d)
		given[workloadGate] = yml.Text(s.WorkloadGate, pos)
	}
	pos := s.at(nodeCount, strconv.Itoa(s.Nodes))
	if s.Nodes < 0 {
		d.Errorf(pos, "the number of nodes cannot be negative")
	} else if s.Nodes > 0 {
		given[nodeCount] = yml.Int(s.Nodes, pos)
	}
	if s.StorageClass != "" {
		pos := s.at(storageClass, s.StorageClass)
		given[storageClass] = yml.Text(s.StorageClass, pos)
		if !kube.IsSubdomain(s.StorageClass) {
			d.Errorf(pos, "%q cannot name a StorageClass", s.StorageClass).WithHint("use lower-case letters, digits, dashes and dots")
		}
	}
	return given
}

func parseSelector(s *Settings, flag string, arguments []string, d *diag.List) *yml.Node {
	var selector *yml.Node
	for _, argument := range arguments {
		pos := s.at(flag, argument)
		for pair := range strings.SplitSeq(argument, ",") {
			key, value, found := strings.Cut(strings.TrimSpace(pair), "=")
			if !found || !kube.IsLabelKey(key) || !kube.IsLabelValue(value) {
				d.Errorf(pos, "%q is not a label", pair).WithHint("write KEY=VALUE, as in pool=gpu")
			} else if earlier := selector.Get(key); earlier != nil && earlier.Text != value {
				d.Errorf(pos, "the selector already needs %s=%s, and a label has one value", key, earlier.Text).WithHint("keep one of the two")
			}
			selector = selector.With(key, yml.Text(value, pos))
		}
	}
	return selector
}

func parseTolerations(s *Settings, flag string, arguments []string, d *diag.List) *yml.Node {
	if len(arguments) == 0 {
		return nil
	}
	var items []*yml.Node
	for _, argument := range arguments {
		for text := range strings.SplitSeq(argument, ",") {
			text = strings.TrimSpace(text)
			if text == "*" {
				items = append(items, tolerateAll(s.at(flag, argument)))
			} else {
				items = append(items, parseTaint(text, s.at(flag, argument), d))
			}
		}
	}
	return yml.NewList(items[0].Pos, items...)
}

func tolerateAll(pos diag.Pos) *yml.Node {
	return yml.TextMap(map[string]string{"operator": "Exists"}, pos)
}

// parseTaint returns the toleration for KEY[=VALUE]:EFFECT.
func parseTaint(text string, pos diag.Pos, d *diag.List) *yml.Node {
	pair, effect, found := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	if !found || !kube.IsLabelKey(key) || !kube.IsLabelValue(value) {
		d.Errorf(pos, "%q is not a taint", text).WithHint("write KEY=VALUE:EFFECT or KEY:EFFECT, as in dedicated=gpu:NoSchedule")
	} else if !slices.Contains(effects, effect) {
		d.Errorf(pos, "unknown taint effect %q", effect).WithChoices(effect, effects)
	}
	if value == "" {
		return yml.TextMap(map[string]string{"key": key, "operator": "Exists", "effect": effect}, pos)
	}
	return yml.TextMap(map[string]string{"key": key, "operator": "Equal", "value": value, "effect": effect}, pos)
}

// warnUnused reports the scheduling flags that reached no component. --nodes is exempt, since it
// is also a criterion.
func (f *flags) warnUnused(d *diag.List) {
	for _, flag := range schedulingFlags() {
		if value := f.scheduling[flag]; value != nil && !f.used[flag] && flag != nodeCount {
			d.Warnf(value.Pos, "--%s reaches no component of this bundle", flag).
				WithHint("it writes to the paths that the registry lists, unless --set, --dynamic or an empty override takes them")
		}
	}
}

// schedule writes the scheduling flags at the registry's paths.
func (c *component) schedule() {
	nodes := c.entry.NodeScheduling
	c.selectNodes(systemSelector, nodes.System.NodeSelectorPaths)
	c.selectNodes(acceleratedSelector, nodes.Accelerated.NodeSelectorPaths)
	c.selectNodes(workloadSelector, c.entry.PodScheduling.Workload.WorkloadSelectorPaths)
	c.tolerate(systemToleration, nodes.System.TolerationPaths)
	c.tolerate(acceleratedToleration, nodes.Accelerated.TolerationPaths)
	if defaults := c.recipe.Catalog.DefaultTolerations; defaults != nil {
		// A path of both classes runs on GPU nodes, so that default goes first.
		c.fillTolerations(acceleratedToleration, defaults.Node.Get("accelerated"), nodes.Accelerated.TolerationPaths)
		c.fillTolerations(systemToleration, defaults.Node.Get("system"), nodes.System.TolerationPaths)
	}
	c.writeScalar(workloadGate, nodes.Accelerated.TaintStrPaths)
	c.writeScalar(nodeCount, nodes.NodeCountPaths)
	c.writeScalar(storageClass, c.entry.StorageClassPaths)
}

// setAbove reports whether a --set names the path or a parent of it.
func (c *component) setAbove(path yml.Path) bool {
	return slices.ContainsFunc(c.flags.set[c.ref.Name], func(a assignment) bool { return path.HasPrefix(a.path) })
}

// setBelow returns the --set flags that name the path or a part of its value.
func (c *component) setBelow(path yml.Path) []assignment {
	return slices.DeleteFunc(slices.Clone(c.flags.set[c.ref.Name]), func(a assignment) bool { return !a.path.HasPrefix(path) })
}

// optedOut reports whether the user has emptied a scheduling path, has --set it to a scalar that
// nothing can be added to, or has left it to the cluster's operator.
func (c *component) optedOut(path yml.Path) bool {
	override := c.ref.Overrides.Lookup(path)
	value := c.values.Lookup(path)
	return override != nil && override.IsEmpty() || c.setAbove(path) && (value.IsEmpty() || value.IsScalar()) ||
		slices.ContainsFunc(c.flags.dynamic[c.ref.Name], func(a assignment) bool { return slices.Equal(a.path, path) })
}

func (c *component) selectNodes(flag string, paths []yml.Path) {
	for _, path := range paths {
		selector := c.flags.scheduling[flag]
		if selector == nil || c.optedOut(path) {
			continue
		}
		for _, a := range c.setBelow(path) {
			if set := c.values.Lookup(a.path); set != nil {
				selector = selector.Put(a.path[len(path):], set)
			}
		}
		c.values = c.values.Set(path, selector)
		c.flags.used[flag] = true
	}
}

func (c *component) tolerate(flag string, paths []yml.Path) {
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
		if c.ref.Overrides.Lookup(path) != nil || len(c.setBelow(path)) > 0 {
			written = yml.NewList(list.Pos, slices.Concat(c.values.Lookup(path).List(), list.Items)...)
		}
		c.values = c.values.Set(path, written)
		c.flags.used[flag] = true
	}
}

func (c *component) fillTolerations(flag string, list *yml.Node, paths []yml.Path) {
	for _, path := range paths {
		if c.flags.scheduling[flag] == nil && !list.IsEmpty() && c.values.Lookup(path) == nil && !c.optedOut(path) {
			c.values = c.values.Set(path, list)
		}
	}
}

func (c *component) writeScalar(flag string, paths []yml.Path) {
	for _, path := range paths {
		if value := c.flags.scheduling[flag]; value != nil && !c.setAbove(path) {
			c.values = c.values.Set(path, value)
			c.flags.used[flag] = true
		}
	}
}
