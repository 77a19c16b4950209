package omni

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// omniPrefix starts the labels that Omni sets itself.
const omniPrefix = "omni.sidero.dev/"

// pool is a fleet's machine pool, which becomes a machine class.
type pool struct {
	settings.MachinePool
	class string
	// bootLabels are the cluster's labels and the pool's own.
	bootLabels labels.Set
}

func poolsOf(c deployer.Cluster) []pool {
	pools := make([]pool, len(c.Pools))
	for i, p := range c.Pools {
		pools[i] = pool{MachinePool: p, class: c.Name + "-" + p.Name, bootLabels: labels.Merge(c.Labels, p.Labels)}
	}
	return pools
}

// role also takes the spellings control-plane and Workers.
func (p pool) role() string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(p.Role), "-", ""), "s")
}

func (p pool) isControlPlane() bool { return p.role() == "controlplane" }

// fleetOptions turns a cluster's pools into the flags that name machine classes.
func fleetOptions(c deployer.Cluster) settings.Options {
	options := c.Options
	options.Origins = options.Origins.Clone()
	var workerPositions []diag.Pos
	for _, p := range poolsOf(c) {
		argument := strings.TrimSuffix(p.class+":"+p.Size, ":")
		if p.isControlPlane() {
			options.ControlPlaneClass = argument
			options.Origins.Record(controlPlaneFlag, p.At("size"))
		} else {
			options.WorkerClasses = append(options.WorkerClasses, argument)
			workerPositions = append(workerPositions, p.At("size"))
		}
	}
	options.Origins.Record(workerFlag, c.At("name"), workerPositions...)
	return options
}

// checkFleet refuses pools that Omni would not take, and clusters or classes that would collide there.
func checkFleet(clusters []deployer.Cluster, d *diag.List) {
	var all []pool
	for _, c := range clusters {
		pools := poolsOf(c)
		checkRoles(c, pools, d)
		for _, p := range pools {
			checkPool(p, d)
		}
		all = append(all, pools...)
	}
	checkOverlaps(all, d)
	checkClusterNames(clusters, d)
}

func checkRoles(c deployer.Cluster, pools []pool, d *diag.List) {
	controlPlanes := 0
	for _, p := range pools {
		if p.isControlPlane() {
			controlPlanes++
		}
	}
	switch {
	case len(pools) == 0:
	case c.Options.Deployer != deployerName:
		d.Errorf(c.At("name"), "%s has machinePools, which only the omni deployer reads", c.Name).
			WithHint("set `deployer: omni`")
	case controlPlanes != 1:
		const message = "%s needs exactly one pool with the role controlplane, not %d"
		d.Errorf(c.At("machinePools"), message, c.Name, controlPlanes)
	case len(pools) == 1:
		const message = "%s needs a pool with the role worker, or its template would name a class that nothing creates"
		d.Errorf(c.At("machinePools"), message, c.Name).WithHint("add one; its size can be 0")
	}
}

func checkPool(p pool, d *diag.List) {
	roles := []string{"controlplane", "worker"}
	if !slices.Contains(roles, p.role()) {
		d.Errorf(p.At("role"), "unknown role %q", p.Role).WithChoices(p.Role, roles)
	}
	if len(p.bootLabels) == 0 || !kube.IsLabel(p.class) {
		const message = "the machine class %s needs labels, " +
			"and a name of up to 63 lower-case letters, digits and dashes"
		d.Errorf(p.At("name"), message, p.class)
	}
	for key, value := range p.bootLabels {
		valid := kube.IsLabelKey(key) && value != "" && kube.IsLabelValue(value)
		if !valid || strings.HasPrefix(key, omniPrefix) {
			d.Errorf(p.At("labels", key), "%s=%s cannot label a machine", key, value).
				WithHint("use a Kubernetes label with a value, outside %s", omniPrefix)
		}
	}
}

// checkOverlaps refuses two pools whose classes could claim one machine. It compares only those
// that agree on the labels which all of them have, since a large fleet has too many pairs.
func checkOverlaps(pools []pool, d *diag.List) {
	keys := commonKeys(pools)
	byLabels := map[string][]pool{}
	byClass := map[string][]pool{}
	for _, p := range pools {
		common := ""
		for _, key := range keys {
			common += p.bootLabels[key] + ","
		}
		candidates := slices.Concat(byLabels[common], byClass[p.class])
		if i := slices.IndexFunc(candidates, p.overlaps); i >= 0 {
			other := candidates[i]
			d.Errorf(p.At("name"), "the machine classes %s and %s could claim the same machine", other.class, p.class).
				WithNote(other.At("name"), "the other pool").
				WithHint("give them different names, and one label with different values, such as site or pool")
		}
		byLabels[common] = append(byLabels[common], p)
		byClass[p.class] = append(byClass[p.class], p)
	}
}

func commonKeys(pools []pool) []string {
	if len(pools) == 0 {
		return nil
	}
	keys := slices.Collect(maps.Keys(pools[0].bootLabels))
	for _, p := range pools {
		keys = slices.DeleteFunc(keys, func(key string) bool { return !p.bootLabels.Has(key) })
	}
	return keys
}

func (p pool) overlaps(other pool) bool {
	return p.class == other.class || !labels.Conflicts(p.bootLabels, other.bootLabels)
}

// checkClusterNames refuses two templates that would overwrite one Omni cluster.
func checkClusterNames(clusters []deployer.Cluster, d *diag.List) {
	owners := map[string]string{}
	for _, c := range clusters {
		if c.Options.Deployer != deployerName {
			continue
		}
		name := cmp.Or(c.Options.ClusterName, c.Name)
		if owner, taken := owners[name]; taken {
			d.Errorf(c.At("name"), "%s and %s are both the Omni cluster %s", owner, c.Name, name).
				WithHint("give each its own clusterName, or none")
		}
		owners[name] = c.Name
	}
}
