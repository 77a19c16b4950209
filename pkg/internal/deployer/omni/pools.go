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

// clusterNameReference lets the pools of a fleet's defaults name a set of each cluster.
const clusterNameReference = "${aicr:cluster.name}"

// pool is a fleet's machine pool, which becomes a machine class.
type pool struct {
	settings.MachinePool
	class string
	// set is the name of a worker pool's machine set.
	set string
	// bootLabels are the cluster's labels and the pool's own.
	bootLabels labels.Set
}

func poolsOf(c deployer.Cluster) []pool {
	pools := make([]pool, len(c.Pools))
	for i, p := range c.Pools {
		class := c.Name + "-" + p.Name
		pools[i] = pool{
			MachinePool: p,
			class:       class,
			set:         cmp.Or(strings.ReplaceAll(p.MachineSet, clusterNameReference, c.Name), class),
			bootLabels:  labels.Merge(c.Labels, p.Labels),
		}
	}
	return pools
}

// role also takes the spellings control-plane and Workers.
func (p pool) role() string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(p.Role), "-", ""), "s")
}

func (p pool) isControlPlane() bool { return p.role() == "controlplane" }

func (p pool) hasGPUs() bool { return !p.isControlPlane() && (p.GPU == nil || *p.GPU) }

// fleetOptions turns a cluster's pools into the flags that declare machine sets and their patches.
func fleetOptions(c deployer.Cluster) settings.Options {
	options := c.Options
	options.Origins = options.Origins.Clone()
	positions := map[string][]diag.Pos{}
	add := func(flag string, list *[]string, argument string, pos diag.Pos) {
		*list = append(*list, argument)
		positions[flag] = append(positions[flag], pos)
	}
	for _, p := range poolsOf(c) {
		class := strings.TrimSuffix(p.class+":"+p.Size, ":")
		switch {
		case p.isControlPlane():
			options.ControlPlaneClass = class
			options.Origins.Record(controlPlaneFlag, p.At("size"))
		case p.hasGPUs():
			add(workerFlag, &options.WorkerClasses, p.set+"="+class, p.At("size"))
		default:
			add(cpuWorkerFlag, &options.CPUWorkerClasses, p.set+"="+class, p.At("size"))
		}
		for i, item := range p.Node.Get("patches").List() {
			if p.isControlPlane() {
				add(controlPlanePatchFlag, &options.ControlPlanePatches, p.Patches[i], item.Pos)
			} else {
				add(workerPatchFlag, &options.WorkerPatches, p.set+"="+p.Patches[i], item.Pos)
			}
		}
	}
	for _, flag := range []string{workerFlag, cpuWorkerFlag, controlPlanePatchFlag, workerPatchFlag} {
		options.Origins.Record(flag, c.At("name"), positions[flag]...)
	}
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
	count := 0
	for _, p := range pools {
		if p.isControlPlane() {
			count++
		}
	}
	switch {
	case len(pools) == 0:
	case c.Options.Deployer != deployerName:
		d.Errorf(c.At("name"), "%s has machinePools, which only the omni deployer reads", c.Name).
			WithHint("set `deployer: omni`")
	case count != 1:
		const message = "%s needs exactly one pool with the role controlplane, not %d"
		d.Errorf(c.At("machinePools"), message, c.Name, count)
	case len(pools) == 1:
		const message = "%s needs a pool with the role worker, or its template would name a class that nothing creates"
		d.Errorf(c.At("machinePools"), message, c.Name).WithHint("add one; its size can be 0")
	case !slices.ContainsFunc(pools, pool.hasGPUs):
		const message = "%s needs a worker pool with GPUs, or its template would name a class that nothing creates"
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
	checkWorkerKeys(p, d)
	for key, value := range p.bootLabels {
		valid := kube.IsLabelKey(key) && value != "" && kube.IsLabelValue(value)
		if !valid || strings.HasPrefix(key, omniPrefix) {
			d.Errorf(p.At("labels", key), "%s=%s cannot label a machine", key, value).
				WithHint("use a Kubernetes label with a value, outside %s", omniPrefix)
		}
	}
}

func checkWorkerKeys(p pool, d *diag.List) {
	if !p.isControlPlane() {
		if p.MachineSet != "" && !kube.IsLabel(p.set) {
			d.Errorf(p.At("machineSet"), "%q cannot name a machine set", p.set).WithHint(labelHint)
		}
		return
	}
	if p.MachineSet != "" {
		d.Errorf(p.At("machineSet"), "Omni names the control plane's set itself").
			WithHint("leave it out; this pool can be renamed safely")
	}
	if p.GPU != nil && *p.GPU {
		d.Errorf(p.At("gpu"), "only workers get the settings of GPU nodes").WithHint("leave it out")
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
