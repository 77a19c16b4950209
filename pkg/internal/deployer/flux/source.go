package flux

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

type chartSpec struct {
	Spec struct {
		Chart             string    `json:"chart"`
		Version           string    `json:"version,omitempty"`
		SourceRef         reference `json:"sourceRef"`
		ReconcileStrategy string    `json:"reconcileStrategy,omitempty"`
	} `json:"spec"`
}

type source struct {
	layout.Header
	Spec sourceSpec `json:"spec"`
}

type sourceSpec struct {
	Interval      string         `json:"interval"`
	URL           string         `json:"url"`
	Ref           *revision      `json:"ref,omitempty"`
	LayerSelector *layerSelector `json:"layerSelector,omitempty"`
}

type revision struct {
	Branch string `json:"branch,omitempty"`
	Name   string `json:"name,omitempty"`
	Commit string `json:"commit,omitempty"`
	Tag    string `json:"tag,omitempty"`
	Semver string `json:"semver,omitempty"`
	Digest string `json:"digest,omitempty"`
}

type layerSelector struct {
	MediaType string `json:"mediaType"`
	Operation string `json:"operation"`
}

func (t *tree) chartOf(r *plan.Release) (*chartSpec, *reference) {
	var chart chartSpec
	c := r.Chart
	switch {
	case c == nil || c.Path != "":
		chart.Spec.Chart = "./" + t.Git.Join(r.Folder)
		if c != nil {
			chart.Spec.Chart += "/" + c.Path
		}
		chart.Spec.SourceRef = t.gitSource()
		// A catalog's chart keeps its version when its files change, so Flux must follow the commit. That
		// puts the commit in the version, and a published chart would restart its Pods at each one.
		if c == nil || c.Repository == "" {
			chart.Spec.ReconcileStrategy = "Revision"
		}
	case c.IsOCI():
		return nil, new(t.ociSource(r))
	default:
		chart.Spec.Chart = c.Name
		chart.Spec.Version = layout.EngineVersion(c)
		address := strings.TrimRight(c.Repository, "/")
		chart.Spec.SourceRef = t.source("HelmRepository", "helmrepo", slug(address), sourceSpec{URL: address})
	}
	return &chart, nil
}

func (t *tree) gitSource() reference {
	address := t.Git.URL
	ref := revision{Branch: t.Git.Revision}
	if host, repository, found := strings.Cut(address, ":"); found && strings.Contains(host, "@") {
		address = "ssh://" + host + "/" + repository // Flux does not take the scp form
	} else if address != "" && !slices.Contains([]string{"https", "http", "ssh"}, host) {
		t.d.Errorf(diag.At("--repo "+address), "Flux needs a Git address that starts with https:// or ssh://")
	}
	if strings.HasPrefix(ref.Branch, "refs/") {
		ref = revision{Name: ref.Branch}
	} else if len(ref.Branch) >= 40 && strings.Trim(ref.Branch, "0123456789abcdef") == "" {
		ref = revision{Commit: ref.Branch}
	}
	return t.source("GitRepository", "gitrepo", slug(t.Git.URL), sourceSpec{URL: address, Ref: &ref})
}

// ociSource is the release's own, since it holds the version.
func (t *tree) ociSource(r *plan.Release) reference {
	address, digest, _ := strings.Cut(r.Chart.Reference(), "@")
	ref := revision{Digest: digest}
	if _, err := semver.NewVersion(r.Chart.Version); err != nil {
		ref.Semver = r.Chart.Version
	} else {
		ref.Tag = strings.ReplaceAll(r.Chart.Version, "+", "_")
	}
	return t.source("OCIRepository", "ocirepo", r.Name, sourceSpec{
		URL: address, Ref: &ref, LayerSelector: &layerSelector{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "copy"},
	})
}

// source adds a source once. Two addresses with one slug get names of their own.
func (t *tree) source(kind, prefix, name string, spec sourceSpec) reference {
	file := func() string { return "sources/" + prefix + "-" + name + ".yaml" }
	if taken, found := t.sources[file()]; found && taken != spec.URL {
		name = layout.Shorten(name + "-" + layout.Fingerprint(spec.URL)[:8])
	}
	spec.Interval = interval
	t.sources[file()] = spec.URL
	t.files.Add(file(), yml.Marshal(source{t.header("source.toolkit.fluxcd.io/v1", kind, name), spec}))
	return reference{kind, name}
}

func slug(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	words := strings.FieldsFunc(strings.TrimSuffix(strings.ToLower(address), ".git"), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return layout.Shorten(strings.Join(words, "-"))
}
