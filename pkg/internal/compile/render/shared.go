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

// loaded is a chart, and the cache in which the clusters of a fleet share what comes of it.
type loaded struct {
	*helm.Chart
	id    chartID
	cache *memo.Cache
	// asksForAPIs is true if the chart's files may read .Capabilities.APIVersions.
	asksForAPIs bool
	err         error
}

type chartID string

// Load returns the chart that a plan holds.
func Load(c *plan.Chart) (*helm.Chart, error) {
	l := load(c)
	return l.Chart, l.err
}

func load(c *plan.Chart) loaded {
	if c.Files == nil && c.Archive == nil {
		return loaded{err: ErrNoChart}
	}
	l := loaded{cache: c.Shared}
	if c.Shared != nil {
		l.id = identify(c)
	}
	return memo.Do(c.Shared, l.id, func() (_ loaded, size int) {
		files := c.Files
		if files == nil {
			files, l.err = helm.Unpack(c.Archive)
		}
		if l.err == nil {
			l.Chart, l.err = helm.Load(files)
		}
		l.asksForAPIs = l.err == nil && l.Mentions("Capabilities") && l.Mentions("APIVersions")
		for _, data := range files {
			size += len(data)
		}
		return l, size
	})
}

func identify(c *plan.Chart) chartID {
	if c.Files == nil {
		return chartID(plan.Digest(c.Archive))
	}
	return chartID(c.FilesDigest())
}

// result is parsed output. It may be shared, so its objects are copied before they are changed.
type result struct {
	output  *helm.Output
	objects []Object
	blanks  []diag.Pos
	err     error
}

func parsed(output *helm.Output, err error) (r result, size int) {
	if err != nil {
		return result{err: err}, 0
	}
	for _, f := range output.Files {
		size += nodeWeight * len(f.Text)
	}
	r.output = output
	r.objects, r.err = parse(output.Files, &r.blanks)
	return r, size
}

// crds returns the objects of the crds/ folders that the values enable.
func (l loaded) crds(given *yml.Node) result {
	type key struct {
		chart  chartID
		values string
	}
	return memo.Do(l.cache, key{l.id, string(yml.Encode(given))}, func() (result, int) {
		files, err := l.CRDs(given)
		return parsed(&helm.Output{Files: files}, err)
	})
}

type requestKey struct {
	chart                                         chartID
	release, namespace, values, kubeVersion, apis string
	second                                        bool
}

func (l loaded) key(r helm.Request, second bool) requestKey {
	return requestKey{l.id, r.Release, r.Namespace, string(yml.Encode(r.Values)), r.KubeVersion, strings.Join(r.APIVersions, " "), second}
}

func (l loaded) templates(r helm.Request) result {
	return memo.Do(l.cache, l.key(r, false), func() (result, int) { return parsed(l.Render(r)) })
}

// again renders once more. It returns no output and no error if that gives the same text as first.
func (l loaded) again(r helm.Request, first *helm.Output) result {
	return memo.Do(l.cache, l.key(r, true), func() (result, int) {
		output, err := l.Render(r)
		if err == nil && slices.Equal(output.Files, first.Files) {
			return result{}, 0
		}
		return parsed(output, err)
	})
}
