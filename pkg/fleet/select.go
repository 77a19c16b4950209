package fleet

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/deployer"
)

// Options say which clusters are meant, and where their charts come from.
type Options struct {
	// Sources serve all clusters, so there is one lock.
	Sources bundle.Sources
	// Selector picks clusters by their labels and by bundle.aicr/cluster, their name.
	Selector string
	// Shard, from 1, picks one of Shards equal parts of those. Zero Shards is all.
	Shard, Shards int
	// Strict fails a cluster on a warning.
	Strict bool
	// ToolVersion is recorded in the recipes.
	ToolVersion string
	// Progress is told of each finished cluster, one call at a time.
	Progress func(done, total int, name string)
}

func (o Options) hasValidShard() bool {
	return o.Shards == 0 || 1 <= o.Shard && o.Shard <= o.Shards
}

// selectMembers returns the members that match the selector and fall into the shard.
func (f *Fleet) selectMembers(options Options, d *diag.List) []member {
	at := diag.At("--selector " + options.Selector)
	selector, err := labels.Parse(options.Selector)
	if err != nil {
		d.Errorf(at, "this is not a label selector: %v", err).
			WithHint("write it as in site=ams,provider in (acme,other)")
		return nil
	}
	if !options.hasValidShard() {
		d.Errorf(diag.At("--shard"), "there is no shard %d of %d", options.Shard, options.Shards).
			WithHint("shards count from 1, as in 3/8")
		return nil
	}
	f.warnOfUnknownLabels(selector, at, d)
	matching := f.matching(selector)
	if len(matching) == 0 {
		d.Errorf(at, "no cluster has these labels").WithClass(diag.NotFound)
	}
	if options.Shards == 0 {
		return matching
	}
	var shard []member
	for i, m := range matching {
		if i%options.Shards == options.Shard-1 {
			shard = append(shard, m)
		}
	}
	return shard
}

func (f *Fleet) matching(selector labels.Selector) []member {
	if selector.Empty() {
		return f.members
	}
	var matching []member
	for _, m := range f.members {
		if selector.Matches(f.labelsOf(m)) {
			matching = append(matching, m)
		}
	}
	return matching
}

func (f *Fleet) labelsOf(m member) labels.Set {
	return labels.Merge(f.cluster(m).Labels, labels.Set{deployer.ClusterLabel: m.name})
}

// warnOfUnknownLabels catches a misspelt label, with which != and notin pick every cluster.
func (f *Fleet) warnOfUnknownLabels(selector labels.Selector, at diag.Pos, d *diag.List) {
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		key := requirement.Key()
		if !slices.ContainsFunc(f.members, func(m member) bool { return f.labelsOf(m).Has(key) }) {
			d.Warnf(at, "no cluster has the label %s", key)
		}
		for _, value := range requirement.ValuesUnsorted() {
			if meant := f.otherSpelling(key, value); meant != "" {
				d.Warnf(at, "no cluster has the label %s=%s", key, value).WithHint("did you mean %q?", meant)
			}
		}
	}
}

// otherSpelling returns a label's value as the clusters have it, if they have it only in another letter case.
func (f *Fleet) otherSpelling(key, value string) string {
	spelling := ""
	for _, m := range f.members {
		have := f.labelsOf(m).Get(key)
		if have == value {
			return ""
		}
		if strings.EqualFold(have, value) {
			spelling = have
		}
	}
	return spelling
}
