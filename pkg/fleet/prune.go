package fleet

import (
	"path/filepath"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
)

// dropped returns the folders in dir that hold a bundle of their own name, and are no cluster's.
func (f *Fleet) dropped(dir string) []string {
	var names []string
	for _, name := range bundledir.Subfolders(dir) {
		if !f.hasMember(name) && holdsBundleNamed(filepath.Join(dir, name), name) {
			names = append(names, name)
		}
	}
	return names
}

func holdsBundleNamed(dir, name string) bool {
	data, err := bundledir.Peek(dir, fileset.RecordFile)
	if err != nil {
		return false
	}
	stored := layout.Stored{Files: fileset.Set{fileset.RecordFile: {Data: data}}}
	recorded, ok := stored.Record(&diag.List{})
	return ok && recorded.Name == name
}

// prune removes the bundles of the named clusters, and returns those that are gone.
func prune(dir string, names []string, d *diag.List) []string {
	var pruned []string
	for _, name := range names {
		if name == plan.DefaultName { // any bundle that was built without --name looks the same
			d.Infof(diag.At(filepath.Join(dir, name)), "cluster %s is no longer in the fleet, and is not pruned", name).
				WithHint("its name does not prove that the fleet built this bundle, so remove the folder yourself")
			continue
		}
		if found := bundledir.RemoveDir(filepath.Join(dir, name)); found.HasErrors() {
			d.Add(found)
			continue
		}
		pruned = append(pruned, name)
	}
	return pruned
}

func reportDropped(dir string, names []string, d *diag.List) {
	for _, name := range names {
		d.Infof(diag.At(filepath.Join(dir, name)), "cluster %s is no longer in the fleet", name).
			WithHint("--prune removes its bundle, and leaves the cluster as it is")
	}
}

func reportNotPruned(dir string, names []string, d *diag.List) {
	for _, name := range names {
		d.Infof(diag.At(filepath.Join(dir, name)), "cluster %s is not pruned until the errors are fixed", name)
	}
}
