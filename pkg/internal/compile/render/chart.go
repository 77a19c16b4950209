package render

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/memo"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// nodeWeight is roughly the memory of parsed YAML, for each byte of its text.
const nodeWeight = 3

// loadedChart is a chart, and the cache in which the clusters of a fleet share what comes of it.
type loadedChart struct {
	*helm.Chart
	id    chartID
	cache *memo.Cache
	// asksForAPIs is true if the chart's files may read .Capabilities.APIVersions.
	asksForAPIs bool
	err         error
}

type chartID string

// Load returns a chart, ready to be rendered. cache may be nil.
func Load(data plan.ChartData, cache *memo.Cache) (*helm.Chart, error) {
	chart := load(data, cache)
	return chart.Chart, chart.err
}

func load(data plan.ChartData, cache *memo.Cache) loadedChart {
	if data.IsEmpty() {
		return loadedChart{err: ErrNoChart}
	}
	chart := loadedChart{cache: cache}
	if cache != nil {
		chart.id = chartID(data.Digest())
	}
	return memo.Do(cache, chart.id, func() (_ loadedChart, size int) {
		files := data.Files
		if files == nil {
			files, chart.err = helm.Unpack(data.Archive)
		}
		if chart.err == nil {
			chart.Chart, chart.err = helm.Load(files)
		}
		chart.asksForAPIs = chart.err == nil && chart.Mentions("Capabilities") && chart.Mentions("APIVersions")
		for _, content := range files {
			size += len(content)
		}
		return chart, size
	})
}

// rendering is a chart's output, parsed. Other bundles may share it.
type rendering struct {
	output  *helm.Output
	objects []Object
	blanks  []diag.Pos
	err     error
	// size is roughly the memory of the objects.
	size int
	// unchanged stands for a second rendering that gave the same text as the first.
	unchanged bool
}

func newRendering(output *helm.Output, err error) (r rendering, size int) {
	if err != nil {
		return rendering{err: err}, 0
	}
	for _, f := range output.Files {
		size += nodeWeight * len(f.Text)
	}
	r.output = output
	r.size = size
	r.objects, r.blanks, r.err = parse(output.Files)
	return r, size
}

// crds returns the objects of the crds/ folders that the values enable.
func (c loadedChart) crds(values *yml.Node) rendering {
	type key struct {
		chart  chartID
		values string
	}
	return memo.Do(c.cache, key{chart: c.id, values: string(yml.Encode(values))}, func() (rendering, int) {
		files, err := c.CRDs(values)
		return newRendering(&helm.Output{Files: files}, err)
	})
}

type requestKey struct {
	chart                                         chartID
	release, namespace, values, kubeVersion, apis string
	forMissing                                    string
	ignoreFail, isUpgrade, second                 bool
}

func (c loadedChart) key(request helm.Request) requestKey {
	return requestKey{
		chart:       c.id,
		release:     request.Release,
		namespace:   request.Namespace,
		values:      string(yml.Encode(request.Values)),
		kubeVersion: request.KubeVersion,
		apis:        strings.Join(request.APIVersions, " "),
		forMissing:  request.ForMissing,
		ignoreFail:  request.IgnoreFail,
		isUpgrade:   request.IsUpgrade,
	}
}

// cacheFor returns none for a request that can see a cluster, of which its key says nothing.
func (c loadedChart) cacheFor(request helm.Request) *memo.Cache {
	if request.Lookup != nil {
		return nil
	}
	return c.cache
}

func (c loadedChart) templates(request helm.Request) rendering {
	return memo.Do(c.cacheFor(request), c.key(request), func() (rendering, int) {
		return newRendering(c.Render(request))
	})
}

func (c loadedChart) templatesAgain(request helm.Request, first *helm.Output) rendering {
	key := c.key(request)
	key.second = true
	return memo.Do(c.cacheFor(request), key, func() (rendering, int) {
		output, err := c.Render(request)
		if err == nil && slices.Equal(output.Files, first.Files) {
			return rendering{unchanged: true}, 0
		}
		return newRendering(output, err)
	})
}
