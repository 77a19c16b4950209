package flux

import (
	"path"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// What a GitRepository leaves out of its artifact unless it is told otherwise.
var (
	excludedExtensions = []string{".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".zip"}
	excludedNames      = []string{
		".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml", "codeship-services.yml",
		"codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml", ".github", ".circleci",
	}
)

func isExcluded(name string) bool {
	return slices.Contains(excludedNames, name) || slices.Contains(excludedExtensions, path.Ext(name)) ||
		strings.HasSuffix(name, ".tar.gz")
}

// ignoreRules returns the spec.ignore that lets all of the bundle into our GitRepository's artifact, if
// it needs one. A .sourceignore would switch off the default exclusions for the user's sources too.
func (w *writer) ignoreRules() string {
	if !slices.ContainsFunc(w.Plan.Releases, w.mayLoseFiles) {
		return ""
	}
	if folder := w.git.Join(); folder != "." {
		return "!" + fileset.IgnorePattern(folder) + "/\n"
	}
	return "!/*/\n/.git/\n"
}

// mayLoseFiles reports whether a release's chart could lose a file to an exclusion, and still install.
func (w *writer) mayLoseFiles(r plan.Release) bool {
	if manifests, ok := r.Manifests(); ok {
		return slices.ContainsFunc(layout.FileNames(manifests.Files), isExcluded)
	}
	chart, _ := r.Chart()
	return chart.InBundle() && len(w.Charts[r.Name].Files) > 0
}

// warnOfExcluded names what the Kustomization needs and its source drops. That source is the user's.
func (w *writer) warnOfExcluded(r plan.Release) {
	encrypted := fileset.Set{}
	layout.AddEncrypted(encrypted, r)
	for _, name := range append(encrypted.Paths(), r.Folder+"/"+releaseFile) {
		parts := strings.Split(w.git.Join(name), "/")
		if i := slices.IndexFunc(parts, isExcluded); i >= 0 {
			w.d.Warnf(r.At(), "by default Flux drops whatever is named %s, and so would not find %s", parts[i], name).
				WithHint("choose another name, or set spec.ignore in the GitRepository that your Kustomization reads")
		}
	}
}
