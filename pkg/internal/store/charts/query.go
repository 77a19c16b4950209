package charts

import (
	"cmp"
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/store/cache"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/oci"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

// query is a Request without its positions, so that equal ones compare equal.
type query struct {
	source, name, version, digest string
	// manifest is the digest in a name of the form NAME@sha256:HEX.
	manifest string
	refresh  bool
}

func newQuery(r Request) query {
	name, manifest, _ := strings.Cut(r.Name, "@")
	return query{
		source:   strings.TrimRight(r.Source, "/"),
		name:     name,
		version:  r.Version,
		digest:   r.Digest,
		manifest: manifest,
		refresh:  r.Refresh,
	}
}

func (q query) String() string { return strings.TrimSpace(q.name + " " + q.version) }

// chartName is the name in Chart.yaml. In a registry, a name may have a path before it.
func (q query) chartName() string { return path.Base(q.name) }

func (q query) inRegistry() bool { return strings.HasPrefix(q.source, oci.Scheme) }

func (q query) cacheKey(version string) cache.ChartKey {
	return cache.ChartKey{Source: q.source, Name: q.name, Version: cmp.Or(q.manifest, version)}
}

// pinError says that an archive is not the pinned one.
type pinError struct{ place, digest string }

func (e *pinError) Error() string { return e.place + " has the digest " + e.digest }

// accept returns an archive as a Chart if it is sound, and is the chart and version asked for.
// place names where it came from, for a message.
func (q query) accept(archive []byte, version, place string) (*Chart, error) {
	sum := digest.Of(archive)
	if q.digest != "" && sum != q.digest {
		return nil, &pinError{place: place, digest: sum}
	}
	metadata, err := inspect(archive)
	if err != nil {
		return nil, transport.Errorf(diag.Invalid, "%s is not a usable chart: %v", place, err)
	}
	if metadata.Name != q.chartName() || !satisfies(metadata.Version, version) {
		return nil, transport.Errorf(diag.Invalid, "%s holds %s %s instead", place, metadata.Name, metadata.Version)
	}
	// The repository's spelling is the one that finds the chart again.
	if !isExact(version) {
		version = metadata.Version
	}
	return &Chart{Version: version, Digest: sum, Archive: archive, Deprecated: metadata.Deprecated}, nil
}

func inspect(archive []byte) (helm.Metadata, error) {
	files, err := helm.Unpack(archive)
	if err != nil {
		return helm.Metadata{}, err
	}
	return helm.Inspect(files)
}
