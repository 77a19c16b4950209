package flux

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// fetchAnnotation has Flux fetch a source whenever its value changes, and not only at the next interval.
const fetchAnnotation = "reconcile.fluxcd.io/requestedAt"

type helmChart struct {
	Spec chartSpec `json:"spec"`
}

type chartSpec struct {
	Chart             string    `json:"chart"`
	Version           string    `json:"version,omitempty"`
	SourceRef         reference `json:"sourceRef"`
	ReconcileStrategy string    `json:"reconcileStrategy,omitempty"`
	ValuesFiles       []string  `json:"valuesFiles,omitempty"`
}

type source struct {
	layout.Header
	Spec sourceSpec `json:"spec"`
}

type sourceSpec struct {
	Interval      string         `json:"interval"`
	URL           string         `json:"url"`
	Insecure      bool           `json:"insecure,omitempty"`
	Ref           *revision      `json:"ref,omitempty"`
	Ignore        string         `json:"ignore,omitempty"`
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

// chartOf adds the source of a release's chart, and returns the chart or, for OCI, a reference to that source.
func (w *writer) chartOf(r plan.Release) (*helmChart, *reference) {
	chart, ok := r.Chart()
	if chart.InsecureTLS {
		const message = "Flux checks the certificate of %s in spite of --insecure-tls"
		w.d.Warnf(r.At("source"), message, chart.Address()).
			WithHint("patch a certSecretRef into its source, or use --vendor-charts")
	}
	switch {
	case !ok, chart.InBundle():
		return w.addChartInGit(r), nil
	case chart.IsOCI():
		return nil, new(w.ociSource(r.Name, chart.ChartRef))
	}
	repository := w.addSource("HelmRepository", "helmrepo", slug(chart.Address()), sourceSpec{URL: chart.Address()})
	spec := chartSpec{Chart: chart.Name, Version: layout.EngineVersion(chart.ChartRef), SourceRef: repository}
	return &helmChart{Spec: spec}, nil
}

func (w *writer) gitSource() reference {
	address := w.git.URL
	start, repository, hasColon := strings.Cut(address, ":")
	if hasColon && strings.Contains(start, "@") {
		address = "ssh://" + start + "/" + repository // Flux does not take the scp form
	} else if address != "" && !slices.Contains([]string{"https", "http", "ssh"}, start) {
		const message = "Flux needs a Git address that starts with https:// or ssh://"
		w.d.Errorf(w.Options.Origins.At("repo", address), message)
	}
	spec := sourceSpec{URL: address, Ref: gitRevision(w.git.Revision), Ignore: w.ignoreRules()}
	return w.addSource("GitRepository", "gitrepo", slug(w.git.URL), spec)
}

func gitRevision(text string) *revision {
	switch {
	case strings.HasPrefix(text, "refs/"):
		return &revision{Name: text}
	case len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == "":
		return &revision{Commit: text}
	}
	return &revision{Branch: text}
}

// ociSource is the release's own, since it holds the version.
func (w *writer) ociSource(release string, chart plan.ChartRef) reference {
	address, digest, _ := strings.Cut(chart.Reference(), "@")
	ref := revision{Digest: digest}
	if _, err := semver.NewVersion(chart.Version); err != nil {
		ref.Semver = chart.Version
	} else {
		ref.Tag = strings.ReplaceAll(chart.Version, "+", "_")
	}
	layer := layerSelector{MediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Operation: "copy"}
	spec := sourceSpec{URL: address, Insecure: chart.PlainHTTP, Ref: &ref, LayerSelector: &layer}
	return w.addSource("OCIRepository", "ocirepo", release, spec)
}

// addSource adds a source once. Two addresses with one name get names of their own.
func (w *writer) addSource(kind, filePrefix, name string, spec sourceSpec) reference {
	if address, taken := w.sources[sourceFile(filePrefix, name)]; taken && address != spec.URL {
		name = layout.Shorten(name + "-" + layout.Hash(spec.URL, 8))
	}
	file := sourceFile(filePrefix, name)
	spec.Interval = interval
	w.sources[file] = spec.URL
	header := w.header("source.toolkit.fluxcd.io/v1", kind, name)
	if kind == "GitRepository" { // the last release to add it has seen all charts
		header.Metadata.Annotations[fetchAnnotation] = digestOf(yml.Marshal(w.chartDigests))
	}
	w.files.Add(file, yml.Marshal(source{Header: header, Spec: spec}))
	return reference{Kind: kind, Name: name}
}

func sourceFile(prefix, name string) string { return "sources/" + prefix + "-" + name + ".yaml" }

// slug turns an address into a name.
func slug(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	words := strings.FieldsFunc(strings.TrimSuffix(strings.ToLower(address), ".git"), isSeparator)
	return layout.Shorten(strings.Join(words, "-"))
}
