package layout

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// GitFlags are the flags that GitOf reads.
func GitFlags() []string { return []string{"repo", "repo-revision", "repo-path"} }

// Git is where a bundle will be committed.
type Git struct {
	URL, Revision, Path string
	origins             settings.Origins
}

// GitOf returns the place that the options name.
func GitOf(o settings.Options) Git {
	return Git{URL: o.Repo, Revision: cmp.Or(o.RepoRevision, "main"), Path: o.RepoPath, origins: o.Origins}
}

// Check reports what is wrong with the settings. needed says why the output cannot do without a
// repository, or is empty if it can.
func (g Git) Check(needed string, d *diag.List) {
	u, err := url.Parse(g.URL)
	if err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		const message = "the address holds credentials, which would be written into the bundle"
		d.Errorf(g.origins.At("repo", g.URL), message).WithHint("give them to the engine instead")
	}
	if g.URL == "" && needed != "" {
		d.Errorf(diag.Pos{}, "--repo is required: %s", needed).
			WithHint("name the Git repository that the bundle will be committed to")
	}
	if !fs.ValidPath(path.Clean(g.Path)) {
		d.Errorf(g.origins.At("repo-path", g.Path), "the path must lead from the top of the repository to the bundle").
			WithHint("write it as in clusters/prod")
	}
}

// Join returns the path in the repository of a file or folder of the bundle.
func (g Git) Join(parts ...string) string {
	return path.Join(append([]string{".", g.Path}, parts...)...)
}
