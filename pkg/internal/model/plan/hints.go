package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/template"
)

// movedFrom returns the registry's namespace for the component, if the recipe puts it elsewhere.
func (c *component) movedFrom() string {
	if c.entry.Helm.DefaultNamespace == namespaceOf(c.ref) {
		return ""
	}
	return c.entry.Helm.DefaultNamespace
}

// schedulingPaths returns the registry's scheduling paths that hold a value.
func (c *component) schedulingPaths() []yml.Path {
	nodes := c.entry.NodeScheduling
	var paths []yml.Path
	for _, path := range slices.Concat(
		nodes.System.NodeSelectorPaths, nodes.System.TolerationPaths, nodes.Accelerated.NodeSelectorPaths, nodes.Accelerated.TolerationPaths,
		nodes.Accelerated.TaintStrPaths, c.entry.PodScheduling.Workload.WorkloadSelectorPaths,
	) {
		if !c.values.Lookup(path).IsEmpty() && !slices.ContainsFunc(paths, path.HasPrefix) {
			paths = append(paths, path)
		}
	}
	return paths
}

// manifestValues returns the values that the component's own manifests may read. It goes by their
// text, so that a value behind a switch counts too.
func (c *component) manifestValues() []yml.Path {
	files := slices.Concat(c.ref.PreManifestFiles, c.ref.ManifestFiles)
	whole := catalog.Remember(c.recipe.Catalog.Files, "keys "+strings.Join(files, "\n"), func() map[string]bool { return c.namedKeys(files) })
	if whole == nil {
		return nil
	}
	var paths []yml.Path
	c.values.Walk(func(path yml.Path, n *yml.Node) bool {
		if len(path) == 0 {
			return true
		}
		all, named := whole[path[len(path)-1].Key]
		if named && (all || !n.Is(yml.Map)) {
			paths = append(paths, slices.Clone(path))
			return false
		}
		return named
	})
	return paths
}

// namedKeys has each key that the files name, and is true if it is ever used without a further key.
func (c *component) namedKeys(files []string) map[string]bool {
	var code strings.Builder
	for _, file := range files {
		if src := c.recipe.Catalog.Files.Text(file, diag.Pos{}, &diag.List{}); src != nil && template.IsTemplate(src) {
			code.WriteString(helm.Actions([]byte(src.Text)))
		}
	}
	if code.Len() == 0 {
		return nil
	}
	whole := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?:\.\w+)+|"[^"\s]+"`).FindAllString(code.String(), -1) {
		keys := strings.Split(match[1:], ".")
		if match[0] == '"' {
			keys = []string{strings.Trim(match, `"`)}
		}
		for i, key := range keys {
			whole[key] = whole[key] || i == len(keys)-1
		}
	}
	return whole
}
