package check

import (
	"errors"
	"runtime"
	"slices"
	"strconv"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// releaseSize is what sizeOverLimit returned for a release.
type releaseSize struct {
	overLimit int
	err       error
}

// measureReleases runs ahead of the install, which takes one release at a time, since compressing is slow.
func measureReleases(releases []*render.Release) map[*render.Release]releaseSize {
	sizes := make([]releaseSize, len(releases))
	parallel.Each(len(releases), runtime.GOMAXPROCS(0), func(i int) {
		if !errors.Is(releases[i].Err, render.ErrNoChart) {
			sizes[i].overLimit, sizes[i].err = sizeOverLimit(releases[i])
		}
	})
	byRelease := make(map[*render.Release]releaseSize, len(releases))
	for i, r := range releases {
		byRelease[r] = sizes[i]
	}
	return byRelease
}

func (c *cluster) checkReleaseSize(r *render.Release) {
	size := c.sizes[r]
	if size.err != nil {
		c.releaseError(ReleaseSize, r, r.At(), "%v", size.err).WithHint("split the manifest")
		return
	}
	if size.overLimit > 0 {
		const kib = 1024
		c.releaseError(ReleaseSize, r, r.At(),
			"Helm would store %d KiB for the release, and a Secret holds %d",
			size.overLimit/kib, helm.MaxReleaseSize/kib).
			WithHint("split it into two components, or move large CRDs to a subchart's crds/, which is not stored")
	}
}

// sizeOverLimit returns the size of the Secret in which Helm stores a release, or 0 if it fits.
func sizeOverLimit(r *render.Release) (int, error) {
	// A sync predicts from objects alone, and has no chart to measure.
	if len(r.Patches()) > 0 && r.Loaded != nil && r.Err == nil {
		stored := slices.DeleteFunc(slices.Clone(r.Objects), func(o render.Object) bool { return o.FromCRDs })
		return r.Loaded.Oversize(r.Request.Values, []helm.File{{Text: string(kube.Encode(render.Bare(stored)))}}), nil
	}
	if r.Output != nil {
		return r.Loaded.Oversize(r.Request.Values, r.Output.Files), nil
	}
	return generatedSizeOverLimit(r)
}

// generatedSizeOverLimit is sizeOverLimit for a release of manifests. The chart that is generated for them is
// stored twice: as templates and as their output.
func generatedSizeOverLimit(r *render.Release) (int, error) {
	files := helm.Files{"Chart.yaml": []byte("{apiVersion: v2, name: generated, version: 0.1.0}")}
	total := 0
	var output []helm.File
	manifests, _ := r.Manifests()
	for i, manifest := range manifests.Files {
		text := kube.Encode(manifest.Objects)
		files["templates/"+strconv.Itoa(i)+"-"+manifest.Name] = text
		total += len(text)
		output = append(output, helm.File{Name: manifest.Name, Text: string(text)})
	}
	if total < helm.MaxReleaseSize/4 { // fits even without compression
		return 0, nil
	}
	generated, err := helm.Load(files)
	if err != nil {
		return 0, err
	}
	return generated.Oversize(nil, output), nil
}
