package catalog

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// MayNeedDecryption is false if no recipe of the catalog can have a SOPS file, in valuesFrom or among its manifests.
func (c *Catalog) MayNeedDecryption() bool {
	return slices.ContainsFunc(c.allRefs(), func(ref *spec.Ref) bool {
		isSOPS := func(source *yml.Node) bool { return source.Get("sops") != nil }
		manifests := slices.Concat(ref.Node.Get("preManifestFiles").List(), ref.Node.Get("manifestFiles").List())
		return slices.ContainsFunc(ref.Node.Get("valuesFrom").List(), isSOPS) ||
			slices.ContainsFunc(manifests, c.Files.mayBeEncrypted)
	})
}

// mayBeEncrypted looks into the file or folder that a component names. What it cannot find may be anything.
func (f *Files) mayBeEncrypted(named *yml.Node) bool {
	found := false
	err := fs.WalkDir(f, path.Clean(named.Str()), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		src := f.Text(name, named.Pos, &diag.List{})
		found = found || src == nil || strings.Contains(src.Text, sops.Marker)
		return nil
	})
	return found || err != nil
}
