package fleet

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/inspect/diff"
	"github.com/aicr/aicr/pkg/internal/store/bundledir"
	"github.com/aicr/aicr/pkg/recipe"
)

// Reach says which clusters a change reaches.
type Reach struct {
	// Groups are the distinct changes, the one that reaches most clusters first.
	Groups []Group
	// Added have no bundle yet, and Dropped have left the file.
	Added, Dropped, Unchanged, Failed []string
	// Root lists the files of _fleet that change.
	Root []RootChange

	// changed are the clusters of all Groups, each with its own changes.
	changed []diff.Cluster
}

// Markdown returns the changes as a pull-request comment. Clusters whose changes differ only by their own
// names and labels are one group there.
func (r *Reach) Markdown() string {
	var root strings.Builder
	for _, file := range r.Root {
		root.WriteString(file.Diff)
	}
	return diff.Fleet{
		Changed:   r.changed,
		Added:     r.Added,
		Dropped:   r.Dropped,
		Unchanged: r.Unchanged,
		Failed:    r.Failed,
		Root:      root.String(),
	}.Markdown()
}

// RootChange is a file of _fleet that changes.
type RootChange struct {
	Path string `json:"path"`
	// Change is added, removed or changed.
	Change string `json:"change"`
	// Diff has the file's name, and a line for each field that changes.
	Diff string `json:"diff"`
}

// Group is the clusters that get one and the same change.
type Group struct {
	Clusters []string
	Changes  *bundle.Changes
	// Files are those that change although Changes is empty, as the scripts do with a newer aicr.
	Files []string
}

// comparison is how one cluster's bundle would change. The zero value is one that could not be compared.
type comparison struct {
	added     bool
	unchanged bool
	changes   *bundle.Changes
	files     []string
	labels    map[string]string
}

// Diff compares the bundles in dir with those that Build would write now. The result is nil only
// if nothing was tried.
func (f *Fleet) Diff(ctx context.Context, catalog *recipe.Catalog, dir string, options Options) (*Reach, diag.List) {
	var d diag.List
	members := f.selectMembers(options, &d)
	if !bundledir.Exists(dir) {
		d.Errorf(diag.At(dir), "there is no fleet here to compare with").
			WithHint("build it from the catalog as it was").WithClass(diag.NotFound)
	}
	if d.HasErrors() {
		return nil, d
	}
	comparisons := make([]comparison, len(members))
	failed := f.each(ctx, members, options, &d, func(ctx context.Context, i int, c *cluster) diag.List {
		folder := filepath.Join(dir, c.Name)
		after, found := c.compile(ctx, catalog, options, f.previousBundle(dir, c))
		if after != nil {
			comparisons[i] = c.compare(ctx, folder, after, withoutProgress(options.Sources.Access), &found)
			comparisons[i].labels = c.Labels
		}
		return found
	})
	reach := groupByChange(members, comparisons)
	reach.Dropped = f.dropped(dir)
	reach.Failed = failed
	if len(failed) == 0 { // as Build, which would leave _fleet as it is
		reach.Root = f.compareRoot(ctx, catalog, filepath.Join(dir, rootFolder), options, &d)
	}
	return reach, d
}

func (f *Fleet) compareRoot(
	ctx context.Context, catalog *recipe.Catalog, dir string, options Options, d *diag.List,
) []RootChange {
	var before fileset.Set
	var found diag.List
	if bundledir.Exists(filepath.Join(dir, fileset.ChecksumsFile)) {
		before, found = bundledir.ReadDir(dir)
	}
	after := f.rootFiles(ctx, catalog, options, &found)
	d.Add(found)
	if found.HasErrors() {
		return nil
	}
	var changes []RootChange
	for _, file := range diff.Files(before, after) {
		file.Path = rootFolder + "/" + file.Path
		text := diff.FilesText([]diff.File{file})
		changes = append(changes, RootChange{Path: file.Path, Change: file.Change, Diff: text})
	}
	return changes
}

// compare compares the bundle in dir with the one that would replace it.
func (c *cluster) compare(
	ctx context.Context, dir string, after *bundle.Bundle, access bundle.Access, d *diag.List,
) comparison {
	oldSums, err := bundledir.Peek(dir, fileset.ChecksumsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return comparison{added: true}
	}
	// Equal checksums spare reading and rendering the old bundle.
	newSums := after.File(fileset.ChecksumsFile)
	if slices.Equal(oldSums, newSums) {
		return comparison{unchanged: true}
	}
	before, found := bundle.Open(ctx, dir, access)
	d.Add(found)
	if before == nil {
		return comparison{}
	}
	options := bundle.DiffOptions{Access: access, KubeVersion: c.KubeVersion, APIVersions: c.APIVersions}
	options.WithSync = c.Check.WithSync
	changes, found := bundle.Diff(ctx, before, after, options)
	d.Add(found)
	if changes == nil || !changes.Empty() {
		return comparison{changes: changes}
	}
	files := changedFiles(oldSums, newSums)
	return comparison{unchanged: len(files) == 0, changes: changes, files: files}
}

func groupByChange(members []member, comparisons []comparison) *Reach {
	reach := &Reach{}
	groupIndex := map[string]int{}
	for i, c := range comparisons {
		name := members[i].name
		switch {
		case c.added:
			reach.Added = append(reach.Added, name)
		case c.unchanged:
			reach.Unchanged = append(reach.Unchanged, name)
		case c.changes != nil:
			result := (*diff.Sealed)(c.changes).Result()
			cluster := diff.Cluster{Name: name, Labels: c.labels, Result: result, Files: c.files}
			reach.changed = append(reach.changed, cluster)
			key := cluster.Key()
			if _, known := groupIndex[key]; !known {
				groupIndex[key] = len(reach.Groups)
				reach.Groups = append(reach.Groups, Group{Changes: c.changes, Files: c.files})
			}
			group := &reach.Groups[groupIndex[key]]
			group.Clusters = append(group.Clusters, name)
		}
	}
	slices.SortStableFunc(reach.Groups, func(a, b Group) int { return len(b.Clusters) - len(a.Clusters) })
	return reach
}

// changedFiles compares two checksum lists, but for the recipe, which nothing installs.
func changedFiles(before, after []byte) []string {
	occurrences := map[string]int{}
	for line := range strings.Lines(string(before) + string(after)) {
		occurrences[strings.TrimSpace(line)]++
	}
	var names []string
	for line, count := range occurrences {
		_, name, isEntry := strings.Cut(line, "  ")
		if isEntry && count == 1 && name != "recipe.yaml" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
