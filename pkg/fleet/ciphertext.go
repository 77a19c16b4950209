package fleet

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/record"
	"github.com/aicr/aicr/pkg/recipe"
)

// withCiphertext names the clusters whose entry points must have their engine decrypt. Only a cluster's
// bundle shows that, so those in question are compiled, chosen or not.
func (f *Fleet) withCiphertext(
	ctx context.Context, catalog *recipe.Catalog, options Options, d *diag.List,
) map[string]bool {
	members := f.mayHaveCiphertext(catalog)
	options.Progress = nil
	has := make([]bool, len(members))
	f.each(ctx, members, options, d, func(ctx context.Context, i int, c *cluster) diag.List {
		compiled, found := c.compile(ctx, catalog, options, "")
		if compiled == nil {
			return slices.DeleteFunc(found, func(e *diag.Diagnostic) bool { return e.Severity != diag.Error })
		}
		var unread diag.List
		src := &diag.Source{Name: fileset.RecordFile, Text: string(compiled.File(fileset.RecordFile))}
		recorded, _ := record.Parse(src, &unread)
		has[i] = recorded.Plan().HasCiphertext()
		return unread
	})
	names := map[string]bool{}
	for i, m := range members {
		names[m.name] = has[i]
	}
	return names
}

// mayHaveCiphertext returns the members whose engine decrypts, or none if the catalog has no SOPS file.
func (f *Fleet) mayHaveCiphertext(catalog *recipe.Catalog) []member {
	decrypting := all.Names(func(format deployer.Deployer) bool {
		return format.Decrypts && format.Fleet.EntryPoints != nil
	})
	members := slices.DeleteFunc(slices.Clone(f.members), func(m member) bool {
		return !slices.Contains(decrypting, cmp.Or(m.entry.Get("deployer"), f.file.Defaults.Get("deployer")).Str())
	})
	for _, m := range members {
		r, _ := catalog.Resolve(f.cluster(m).query("")) // any recipe leads to the loaded catalog
		if r == nil {
			continue
		}
		if resolve.Handle(*r).Open().Catalog.MayNeedDecryption() {
			return members
		}
		break
	}
	return nil
}
