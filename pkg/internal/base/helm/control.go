package helm

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/aicr/aicr/pkg/diag"
)

// WithoutControlFiles returns a chart without the files that Git, Flux or Argo CD would take for orders,
// such as a .gitignore: those overrule a bundle's own. One that the chart seems to read stays, with a warning.
func (f Files) WithoutControlFiles(at diag.Pos, d *diag.List) Files {
	controls := map[string][]string{}
	for name := range f {
		if control, _ := controlFileOf(name); control != "" {
			controls[control] = append(controls[control], name)
		}
	}
	if len(controls) == 0 {
		return f
	}
	reads := f.fileReads()
	rest := maps.Clone(f)
	for _, control := range slices.Sorted(maps.Keys(controls)) {
		if f.seemsToRead(reads, control, controls[control]) {
			_, tool := controlFileOf(control)
			d.Warnf(at, "the chart may read its %s, so that stays in the bundle, where %s obeys it", control, tool).
				WithHint("rename it, or list it in .helmignore if the chart does without it")
			continue
		}
		if reads.computed {
			d.Infof(at, "the chart's %s is left out of the bundle, so .Files does not find it", control)
		}
		for _, name := range controls[control] {
			delete(rest, name)
		}
	}
	return rest
}

// controlFileOf returns the control file or .git folder that name is or lies in, and the tool that obeys it.
func controlFileOf(name string) (control, tool string) {
	parts := strings.Split(strings.ToLower(name), "/")
	if i := slices.Index(parts, ".git"); i >= 0 {
		return path.Join(strings.Split(name, "/")[:i+1]...), "Git"
	}
	base := parts[len(parts)-1]
	switch {
	case base == ".gitignore", base == ".gitattributes":
		return name, "Git"
	case base == ".sourceignore":
		return name, "Flux"
	case len(parts) == 1 && strings.HasPrefix(base, ".argocd-source") && path.Ext(base) == ".yaml":
		return name, "Argo CD"
	}
	return "", ""
}

// fileReads is what a chart's templates ask of .Files.
type fileReads struct {
	// patterns are the names and globs that are written out.
	patterns []glob.Glob
	// computed is true if there are others.
	computed bool
}

var filesCall = regexp.MustCompile(`\.Files\b(?:\.\w+\s+"([^"]*)")?`)

func (f Files) fileReads() fileReads {
	var reads fileReads
	for name, text := range f {
		if !strings.Contains("/"+name, "/templates/") {
			continue
		}
		for _, call := range filesCall.FindAllSubmatch(text, -1) {
			pattern, err := glob.Compile(string(call[1]), '/')
			if err != nil || len(call[1]) == 0 {
				reads.computed = true
				continue
			}
			reads.patterns = append(reads.patterns, pattern)
		}
	}
	return reads
}

// seemsToRead reports whether a template may read one of names, which are or lie in control.
func (f Files) seemsToRead(reads fileReads, control string, names []string) bool {
	root := f.chartRootOf(control)
	// Beside Chart.yaml such a file is nearly always left over from the chart's own repository.
	isData := strings.Contains(strings.TrimPrefix(control, root), "/")
	for _, name := range names {
		name = strings.TrimPrefix(name, root)
		if slices.ContainsFunc(reads.patterns, func(g glob.Glob) bool { return g.Match(name) }) {
			return true
		}
		if reads.computed && (isData || bytes.Contains(f[root+"values.yaml"], []byte(name))) {
			return true
		}
	}
	return false
}

// chartRootOf returns the folder of the subchart that holds name, with its slash, or "".
func (f Files) chartRootOf(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if f[dir+"/Chart.yaml"] != nil {
			return dir + "/"
		}
	}
	return ""
}
