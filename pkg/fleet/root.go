package fleet

import (
	"context"
	"maps"
	"path/filepath"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/recipe"
)

// rootFolder holds what is about the whole fleet. No cluster can have this name.
const rootFolder = "_fleet"

// writeRoot covers every cluster of the file, chosen or not, so that all shards write the same.
// It reports whether dir is up to date: a cluster that it cannot describe leaves dir as it was.
func (f *Fleet) writeRoot(
	ctx context.Context, catalog *recipe.Catalog, dir string, options Options, d *diag.List,
) bool {
	files := f.rootFiles(ctx, catalog, options, d)
	if options.Strict {
		*d = d.Strict()
	}
	if d.HasErrors() {
		return false
	}
	if len(files) > 0 {
		_, found := bundledir.WriteDir(dir, files)
		d.Add(found)
	} else if bundledir.Exists(filepath.Join(dir, fileset.ChecksumsFile)) {
		d.Add(bundledir.RemoveDir(dir))
	}
	return !d.HasErrors()
}

// rootFiles returns the entry points of every engine that the fleet uses, or nothing if it uses none.
func (f *Fleet) rootFiles(ctx context.Context, catalog *recipe.Catalog, options Options, d *diag.List) fileset.Set {
	hasCiphertext := f.withCiphertext(ctx, catalog, options, d)
	byDeployer := map[string][]deployer.Cluster{}
	for _, c := range f.with("deployer") {
		described := c.forDeployer()
		described.HasCiphertext = hasCiphertext[c.Name]
		described.Machine = func(d *diag.List) (spec.Machine, bool) { return c.machine(catalog, d) }
		byDeployer[c.Deployer] = append(byDeployer[c.Deployer], described)
	}
	files := fileset.Set{}
	for _, format := range all.Deployers() {
		clusters := byDeployer[format.Name]
		if format.Fleet.EntryPoints != nil && len(clusters) > 0 {
			maps.Copy(files, format.Fleet.EntryPoints(f.name, clusters, d))
		}
	}
	if len(files) > 0 {
		files.Add(fileset.RecordFile, yml.Marshal(spec.Header{APIVersion: spec.OwnAPIVersion, Kind: "FleetRoot"}))
		files.AddGitFiles()
		files.Seal()
	}
	return files
}

// machine returns what the cluster's recipe says of its GPU nodes.
func (c *cluster) machine(catalog *recipe.Catalog, d *diag.List) (spec.Machine, bool) {
	r, found := catalog.Resolve(c.query(""))
	if r == nil {
		for _, e := range found {
			*d = append(*d, c.locate(*e))
		}
		return spec.Machine{}, false
	}
	if machine := resolve.Handle(*r).Open().Machine; machine != nil {
		return *machine, true
	}
	return spec.Machine{}, true
}
