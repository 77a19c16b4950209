package omni

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer"
)

const (
	clusterPatchFlag      = "cluster-patch"
	controlPlanePatchFlag = "control-plane-patch"
	workerPatchFlag       = "worker-patch"
)

// Omni applies patches in the order of their IDs, which start with a weight, by default 200 or 400 plus the place
// in the list. Users' patches get a fixed one, so that none is renamed when another comes or goes.
const (
	clusterWeight = "300"
	setWeight     = "500" // after gpu-nodes, which has 400
)

type patch struct {
	Name       string `json:"name"`
	IDOverride string `json:"idOverride,omitempty"`
	File       string `json:"file"`
}

// userPatch is a file that a setting names.
type userPatch struct {
	name      string
	pos       diag.Pos
	text      string
	documents []*yml.Node
}

// patcher copies users' patches into a bundle.
type patcher struct {
	deployer.Input
	clusterName string
	files       fileset.Set
	d           *diag.List
}

func (p patcher) ofCluster() []patch {
	patches := p.readAll(clusterPatchFlag, p.Options.ClusterPatches)
	return p.add(patches, clusterWeight+"-cluster-"+p.clusterName, "cluster")
}

func (p patcher) ofControlPlane() []patch {
	patches := p.readAll(controlPlanePatchFlag, p.Options.ControlPlanePatches)
	return p.add(patches, p.idPrefix(controlPlanes), "control-plane")
}

// withWorkerPatches returns the sets with the patches that name them, and those that name no set.
func (p patcher) withWorkerPatches(sets []machineSet) []machineSet {
	var names []string
	for _, set := range sets {
		names = append(names, set.Name)
	}
	bySet := map[string][]userPatch{}
	for i, argument := range p.Options.WorkerPatches {
		pos := p.Options.Origins.ItemAt(workerPatchFlag, i, argument)
		name, file, isForOne := strings.Cut(argument, "=")
		targets := []string{name}
		if !isForOne || !kube.IsLabel(name) {
			file = argument
			targets = names
		} else if !slices.Contains(names, name) {
			p.d.Errorf(pos, "there is no set of workers with the name %s", name).WithChoices(name, names)
		}
		if read, ok := p.read(file, pos); ok {
			for _, target := range targets {
				bySet[target] = append(bySet[target], read)
			}
		}
	}
	sets = slices.Clone(sets)
	for i, set := range sets {
		sets[i].Patches = slices.Concat(set.Patches, p.add(bySet[set.Name], p.idPrefix(set.Name), "workers/"+set.Name))
	}
	return sets
}

func (p patcher) idPrefix(set string) string { return setWeight + "-" + p.clusterName + "-" + set }

func (p patcher) readAll(flag string, files []string) []userPatch {
	var patches []userPatch
	for i, file := range files {
		if read, ok := p.read(file, p.Options.Origins.ItemAt(flag, i, file)); ok {
			patches = append(patches, read)
		}
	}
	return patches
}

func (p patcher) read(file string, pos diag.Pos) (userPatch, bool) {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	name = strings.ToLower(strings.ReplaceAll(name, "_", "-"))
	if !kube.IsSubdomain(name) || len(name) > 63 {
		p.d.Errorf(pos, "a patch takes the name of its file, and %q cannot be one", name).
			WithHint("name the file with up to 63 letters, digits, dashes and dots")
		return userPatch{}, false
	}
	src := p.ReadFile(file, "patch", p.d)
	if src == nil {
		return userPatch{}, false
	}
	return userPatch{name: name, pos: pos, text: src.Text, documents: parsePatch(src, p.d)}, true
}

// add writes the patches of one target as they are, and returns them in Omni's order.
func (p patcher) add(patches []userPatch, idPrefix, folder string) []patch {
	byName := map[string]userPatch{}
	for i, given := range patches {
		if first, taken := byName[given.name]; taken {
			p.d.Errorf(given.pos, "these machines have another patch with the name %s", given.name).
				WithNote(first.pos, "the other").
				WithHint("rename one of the files")
		}
		byName[given.name] = given
		for _, earlier := range patches[:i] {
			if earlier.name > given.name {
				warnOverridden(given, earlier, p.d)
			}
		}
	}
	var entries []patch
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		file := "patches/" + folder + "/" + name + ".yaml"
		p.files.Add(file, []byte(byName[name].text))
		// No cluster or set has a dot in its name, so no two targets share an ID.
		entries = append(entries, patch{Name: name, IDOverride: idPrefix + "." + name, File: file})
	}
	return entries
}

// warnOverridden reports the values of a patch that lose to one that was given before it.
func warnOverridden(loser, winner userPatch, d *diag.List) {
	const message = "this has no effect: Omni applies the patch %s after %s"
	for _, own := range loser.documents {
		for _, other := range winner.documents {
			if !yml.Equal(own.Get("kind"), other.Get("kind")) || !yml.Equal(own.Get("name"), other.Get("name")) {
				continue
			}
			own.Walk(func(path yml.Path, value *yml.Node) bool {
				winning := other.Lookup(path)
				if value.IsScalar() && winning.IsScalar() && !yml.Equal(value, winning) {
					d.Warnf(value.Pos, message, winner.name, loser.name).
						WithNote(winning.Pos, "the value that wins").
						WithHint("patches apply in the order of their files' names; number them, as in 10-base.yaml")
				}
				return value.Is(yml.Map) // Talos joins most lists
			})
		}
	}
}
