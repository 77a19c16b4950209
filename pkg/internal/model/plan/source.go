package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/kustomize"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Digest returns the digest of an archive as bundle.yaml records it.
func Digest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

// FilesDigest identifies the names and contents of a chart's Files.
func (c *Chart) FilesDigest() string {
	var listing []byte
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		listing = fmt.Appendf(listing, "%s %q\n", Digest(c.Files[name]), name)
	}
	return Digest(listing)
}

// Hold makes an archive part of the bundle.
func (c *Chart) Hold(archive []byte) {
	c.Archive = archive
	c.Digest = Digest(archive)
	name, _, _ := strings.Cut(c.Name, "@") // a manifest's digest has a colon, which not every file system takes
	c.Path = strings.ReplaceAll(path.Base(name)+"-"+c.Version, " ", "_") + ".tgz"
}

func (c *component) chart() *Chart {
	local, isLocal := c.ref.LocalSource()
	if !isLocal {
		return &Chart{Repository: c.ref.Source, Name: cmp.Or(c.ref.Chart, c.ref.Name), Version: c.ref.Version}
	}
	held, err := c.localChart(path.Clean(local))
	switch {
	case err != nil:
		c.d.Errorf(c.ref.At("source"), "cannot use the chart %s: %v", local, err).WithHint("file:// names a chart's folder or its .tgz archive")
		return &Chart{}
	case c.ref.Version != "" && strings.TrimPrefix(c.ref.Version, "v") != strings.TrimPrefix(held.Version, "v"):
		c.d.Errorf(c.ref.At("version"), "the chart %s has version %s, not %s", local, held.Version, c.ref.Version).WithHint("make the two agree")
	case c.ref.Chart != "" && c.ref.Chart != held.Name:
		c.d.Errorf(c.ref.At("chart"), "the chart %s is named %s, not %s", local, held.Name, c.ref.Chart).WithHint("make the two agree")
	}
	return held
}

func (c *component) localChart(name string) (*Chart, error) {
	catalogFiles := c.recipe.Catalog.Files
	info, err := catalogFiles.Stat(name)
	if err != nil {
		return nil, err
	}
	var archive []byte
	var files helm.Files
	if info.IsDir() {
		files, err = helm.ReadDir(catalogFiles, name)
	} else if archive, err = yml.ReadFS(catalogFiles, name, helm.MaxUnpackedSize); err == nil {
		files, err = helm.Unpack(archive)
	}
	if err != nil {
		return nil, err
	}
	if dir := bundleAmong(files); dir != "" {
		return nil, fmt.Errorf("its folder %s is a bundle, which each build would copy into the next; remove it and choose another --output, or list it in .helmignore", dir)
	}
	metadata, err := helm.Inspect(files)
	if err != nil {
		return nil, err
	}
	held := &Chart{Name: metadata.Name, Version: metadata.Version}
	if info.IsDir() {
		held.Path = "chart"
		held.Files = files
	} else {
		held.Hold(archive)
	}
	return held, nil
}

// bundleAmong returns the folder of a bundle that was written into a chart, or "".
func bundleAmong(files helm.Files) string {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if dir := path.Dir(name); path.Base(name) == fileset.ChecksumsFile && files[path.Join(dir, fileset.RecordFile)] != nil {
			return dir
		}
	}
	return ""
}

func (c *component) kustomize() []kube.Object {
	files := c.recipe.Catalog.Files
	var tree kustomize.Tree = files
	dir := path.Clean(strings.TrimPrefix(c.ref.Path, "/"))
	ok := false
	if local, isLocal := c.ref.LocalSource(); isLocal || c.ref.Source == "" {
		dir, ok = files.Find(path.Join(local, c.ref.Path), c.ref.At("path"), c.d)
	} else if fetched := c.base(c.ref, c.d); fetched != nil {
		tree = remoteTree{fetched, c.ref.Source}
		ok = true
	}
	var patches []kustomize.Patch
	for _, file := range c.ref.Node.Get("patches").List() {
		src := files.Text(file.Text, file.Pos, c.d)
		patches = append(patches, kustomize.Patch{Pos: file.Pos, Source: src})
		ok = ok && src != nil
	}
	if !ok {
		return nil
	}
	return kustomize.Build(tree, dir, patches, c.ref.At("path"), c.d)
}

// remoteTree names the files of a fetched base as Kustomize's own addresses do.
type remoteTree struct {
	fs.FS
	source string
}

func (t remoteTree) Name(name string) string { return t.source + "//" + name }
