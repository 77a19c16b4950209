package fleet

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

func roleOf(pool settings.MachinePool) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(pool.Role), "-", ""), "s")
}

func isControlPlane(pool settings.MachinePool) bool { return roleOf(pool) == "controlplane" }

func (c *cluster) className(pool settings.MachinePool) string { return c.Name + "-" + pool.Name }

func (c *cluster) bootLabels(pool settings.MachinePool) map[string]string {
	return labels.Merge(c.Labels, pool.Labels)
}

type class struct {
	name   string
	labels map[string]string
	pos    diag.Pos
}

// checkPools refuses pools that Omni would not take, and two whose classes could claim one machine.
func checkPools(clusters []*cluster, d *diag.List) {
	var classes []class
	for _, c := range clusters {
		planes := len(slices.DeleteFunc(slices.Clone(c.MachinePools), func(p settings.MachinePool) bool { return !isControlPlane(p) }))
		switch {
		case len(c.MachinePools) == 0:
		case c.Deployer != "omni":
			d.Errorf(c.At("name"), "%s has machinePools, which only the omni deployer reads", c.Name).WithHint("set `deployer: omni`")
		case planes != 1:
			d.Errorf(c.At("machinePools"), "%s needs exactly one pool with the role controlplane, not %d", c.Name, planes)
		case len(c.MachinePools) == 1:
			d.Errorf(c.At("machinePools"), "%s needs a pool with the role worker, or its template would name a class that nothing creates", c.Name).
				WithHint("add one; its size can be 0")
		}
		for _, pool := range c.MachinePools {
			next := class{c.className(pool), c.bootLabels(pool), pool.At("name")}
			checkPool(pool, next, d)
			classes = append(classes, next)
		}
	}
	checkOverlaps(classes, d)
}

// checkOverlaps compares only classes that agree on the labels which all of them have. A large
// fleet has too many pairs.
func checkOverlaps(classes []class, d *diag.List) {
	if len(classes) == 0 {
		return
	}
	common := slices.DeleteFunc(slices.Collect(maps.Keys(classes[0].labels)), func(key string) bool {
		return slices.ContainsFunc(classes, func(c class) bool { return !labels.Set(c.labels).Has(key) })
	})
	alike := map[string][]class{}
	named := map[string][]class{}
	for _, next := range classes {
		agreed := ""
		for _, key := range common {
			agreed += next.labels[key] + ","
		}
		rivals := slices.Concat(alike[agreed], named[next.name])
		if i := slices.IndexFunc(rivals, next.overlaps); i >= 0 {
			d.Errorf(next.pos, "the machine classes %s and %s could claim the same machine", rivals[i].name, next.name).
				WithNote(rivals[i].pos, "the other pool").WithHint("give them different names, and one label with different values, such as site or pool")
		}
		alike[agreed] = append(alike[agreed], next)
		named[next.name] = append(named[next.name], next)
	}
}

func checkPool(pool settings.MachinePool, c class, d *diag.List) {
	if !isControlPlane(pool) && roleOf(pool) != "worker" {
		d.Errorf(pool.At("role"), "unknown role %q", pool.Role).WithChoices(pool.Role, []string{"controlplane", "worker"})
	}
	if len(c.labels) == 0 || !kube.IsLabel(c.name) {
		d.Errorf(c.pos, "the machine class %s needs labels, and a name of up to 63 lower-case letters, digits and dashes", c.name)
	}
	for key, value := range c.labels {
		if !kube.IsLabelKey(key) || value == "" || !kube.IsLabelValue(value) || strings.HasPrefix(key, omniPrefix) {
			d.Errorf(pool.At("labels", key), "%s=%s cannot label a machine", key, value).WithHint("use a Kubernetes label with a value, outside %s", omniPrefix)
		}
	}
}

func (c class) overlaps(other class) bool {
	for key, value := range c.labels {
		if theirs, shared := other.labels[key]; shared && theirs != value {
			return c.name == other.name
		}
	}
	return true
}
