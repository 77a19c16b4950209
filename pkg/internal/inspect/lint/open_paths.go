package lint

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
)

// openPaths returns the starts of the paths that a reference completes, such as the secrets/ of
// secrets/${aicr:vars.site}.yaml. Which file that is depends on the cluster, so each one there counts as used.
func openPaths(c *catalog.Catalog) []string {
	var starts []string
	for _, overlay := range c.Overlays {
		starts = append(starts, pathsBeforeReferences(overlay.At().Source)...)
	}
	for _, mixin := range c.Mixins {
		starts = append(starts, pathsBeforeReferences(mixin.At().Source)...)
	}
	for _, name := range unreferencedFiles(c.Files, ".", nil) {
		if c.Files.WasOpened(name) && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) {
			starts = append(starts, pathsBeforeReferences(c.Files.Text(name, diag.Pos{}, &diag.List{}))...)
		}
	}
	return starts
}

func pathsBeforeReferences(src *diag.Source) []string {
	if src == nil {
		return nil
	}
	isOutsidePath := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"':,[]{}`, r) }
	var starts []string
	parts := strings.Split(src.Text, "${aicr:")
	for _, before := range parts[:len(parts)-1] {
		start := before[strings.LastIndexFunc(before, isOutsidePath)+1:]
		if strings.Contains(start, "/") {
			starts = append(starts, strings.TrimPrefix(start, "./"))
		}
	}
	return starts
}
