package plan

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// applyFeatures applies what the registry entry says about the component's values.
func (c *component) applyFeatures() {
	for _, annotation := range c.entry.VersionAnnotations {
		if other := c.recipe.Ref(annotation.Component); other != nil && other.Version != "" {
			for _, path := range annotation.Paths {
				c.values = c.values.Set(append(slices.Clip(path), yml.Key(annotation.Key)), yml.Text(other.Version, other.At("version")))
			}
		}
	}
	for _, list := range c.entry.CIDRLists {
		c.checkCIDRs(list)
	}
	for _, path := range c.entry.StorageClassPaths {
		dynamic := slices.ContainsFunc(c.flags.dynamic[c.ref.Name], func(a assignment) bool { return path.HasPrefix(a.path) })
		if parent := c.values.Lookup(path[:len(path)-1]); len(path) > 1 && parent.Is(yml.Map) && c.values.Lookup(path).IsEmpty() && !dynamic {
			c.d.Warnf(parent.Pos, "%s claims a volume without a storage class, so the cluster needs a default one", c.ref.Name).
				WithHint("name one with --storage-class")
		}
	}
}

func (c *component) checkCIDRs(list spec.CIDRList) {
	value := c.values.Lookup(list.Path)
	if value.IsEmpty() {
		if len(list.Default) == 0 {
			return
		}
		value = list.Node.Get("default")
		c.values = c.values.Set(list.Path, value)
	}
	if value.Kind != yml.List {
		c.d.Errorf(value.Pos, "%s must be a list of address ranges, not %s", list.Path, value.Kind).
			WithHint(`use --set-json '%s:%s=["192.0.2.0/24"]'`, c.ref.Name, list.Path)
	}
	for _, item := range value.Items {
		if prefix, err := netip.ParsePrefix(item.Str()); err != nil {
			c.d.Errorf(item.Pos, "%s in %s is not an address range", item, list.Path).WithHint("write it as in 192.0.2.0/24")
		} else if prefix.Bits() == 0 {
			c.d.Warnf(item.Pos, "%s opens %s to every address", item.Text, c.ref.Name).WithHint("list only the ranges that need it")
		}
	}
}

func (c *component) runValidations() {
	for _, rule := range c.entry.Validations {
		reasons, fires := c.fires(rule.When)
		if !fires || !c.meets(rule.Conditions) {
			continue
		}
		report := c.d.Warnf
		switch strings.ToLower(rule.Severity) {
		case "error":
			report = c.d.Errorf
		case "info":
			report = c.d.Infof
		}
		report(rule.At(), "%s: %s", c.ref.Name, cmp.Or(reasons, rule.Message)).Hint = rule.Message
	}
}

func (c *component) fires(when *spec.When) (string, bool) {
	var reasons []string
	if flag := when.FlagAbsent; flag != "" {
		if !slices.Contains(schedulingFlags(), flag) {
			c.d.Errorf(when.At("flagAbsent"), "unknown scheduling flag %q", flag).WithChoices(flag, schedulingFlags())
		}
		if c.flags.scheduling[flag] != nil {
			return "", false
		}
		reasons = append(reasons, "--"+flag+" is not given")
	}
	if name := when.ComponentDisabled; name != "" {
		if _, off := c.flags.disabled[name]; !off {
			return "", false
		}
		reasons = append(reasons, name+" is disabled")
	}
	if unless := when.UnlessSet; unless != nil && c.setAbove(unless.Path) && yml.Equal(c.values.Lookup(unless.Path), unless.Value) {
		return "", false
	}
	return strings.Join(reasons, " and "), true
}

// meets reports whether the recipe has one of the listed values for each criterion. Any meets all.
func (c *component) meets(conditions map[string][]string) bool {
	for criterion := range spec.Named {
		have := c.recipe.Criteria.Get(criterion)
		wanted := conditions[criterion.String()]
		if len(wanted) > 0 && have != spec.Any && !slices.ContainsFunc(wanted, func(v string) bool { return criterion.Canonical(v) == have }) {
			return false
		}
	}
	return true
}

// CriticalPodsQuota names the ResourceQuota that is generated for GKE.
const CriticalPodsQuota = "aicr-gke-critical-pods"

// criticalPodsQuota returns the ResourceQuota without which GKE refuses critical-priority Pods
// outside kube-system, or nil if the component needs none.
func (c *component) criticalPodsQuota() []kube.Object {
	if !c.entry.GKECriticalPriority || c.recipe.Criteria.Service != "gke" {
		return nil
	}
	const podsPerNode = 32
	const quota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: ` + CriticalPodsQuota + `}, spec: {scopeSelector: {matchExpressions:
  [{scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}]}}}`
	pos := c.entry.At("gkeCriticalPriority")
	object := yml.ParseRendered(pos.Source, quota, []int32{pos.Line}, &diag.List{})[0].
		Set(yml.Keys("metadata", "namespace"), yml.Text(namespaceOf(c.ref), pos)).
		Set(yml.Keys("spec", "hard", "pods"), yml.Text(strconv.Itoa(podsPerNode*max(1, c.recipe.Criteria.Nodes)), pos))
	return []kube.Object{{Node: object}}
}
