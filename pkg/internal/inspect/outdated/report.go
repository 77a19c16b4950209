package outdated

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Report is the result of a search.
type Report struct {
	// Charts are in the order in which they were judged.
	Charts []Chart
	// Overlay moves the pins of the built-in catalog. It is nil if none has a safe version.
	Overlay *Overlay
	// Written are the files that have been changed.
	Written []string
}

// Overlay is a file to add to a catalog.
type Overlay struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Status sums up what was found for a chart. Pipelines read it, so a released one never changes.
type Status string

// The statuses.
const (
	UpToDate Status = "up-to-date"
	// BeyondRange has newer versions, all of which its range rules out.
	BeyondRange Status = "beyond-range"
	// Safe has a newer version that is safe, and Blocked only newer ones that were refused or not tried.
	Safe    Status = "safe"
	Blocked Status = "blocked"
	// NotJudged has a note that says why.
	NotJudged Status = "not-judged"
)

// Chart is what was found for one pin.
type Chart struct {
	Components []string `json:"components"`
	// Name and Source are those of the first, if the pin has several charts.
	Name   string `json:"chart"`
	Source string `json:"source"`
	// File and Line are where the version or its range is set.
	File       string   `json:"file"`
	Line       int32    `json:"line"`
	Clusters   []string `json:"clusters,omitempty"`
	Range      string   `json:"range,omitempty"`
	Current    string   `json:"current"`
	Newest     string   `json:"newest"`
	NewestSafe string   `json:"newestSafe"`
	Status     Status   `json:"status"`
	Deprecated bool     `json:"deprecated"`
	Notes      []string `json:"notes"`
	// Refused are the versions above NewestSafe that were tried, and NotTried the others, both newest first.
	Refused  []Verdict `json:"-"`
	NotTried []string  `json:"notTried"`

	// takesOverlay is true for a pin of the built-in catalog.
	takesOverlay bool
	// candidates counts the newer versions that the pin allows.
	candidates int
}

// Verdict is the judgement of one version.
type Verdict struct {
	Version string
	// Findings speak against it, on the Clusters. Those are empty if it is refused for all, whatever they run.
	Findings diag.List
	Clusters []string
}

// IsSafe reports whether nothing speaks against the version.
func (v Verdict) IsSafe() bool { return len(v.Findings) == 0 }

// NewChart returns the entry of a pin whose repository has not been asked yet.
func NewChart(p *Pin, current string) Chart {
	c := Chart{
		Components:   p.Components,
		Name:         p.Charts[0].Name,
		Source:       diag.Mask(p.Charts[0].Source),
		File:         p.Scalar.Pos.File(),
		Line:         p.Scalar.Pos.Line,
		Current:      current,
		takesOverlay: p.IsBuiltin(),
	}
	if p.IsRange() {
		c.Range = p.Scalar.Text
	}
	return c
}

// NotJudged returns the entry with the reason why no version was tried.
func (c Chart) NotJudged(reason string) Chart {
	c.Status = NotJudged
	c.Notes = append(c.Notes, "not judged: "+reason)
	return c
}

// WithVersions returns the entry with what the repository offers.
func (c Chart) WithVersions(v Versions) Chart {
	c.Newest = v.Newest
	c.Status = UpToDate
	if v.BeyondRange {
		c.Status = BeyondRange
		c.Notes = append(c.Notes, v.Newest+" is beyond the range "+c.Range+"; widen that to have it judged")
	}
	return c
}

// WithVerdicts returns the entry with the verdicts on some of the candidates, which are newest first.
func (c Chart) WithVerdicts(candidates []string, verdicts []Verdict) Chart {
	c.Status = Blocked
	c.candidates = len(candidates)
	for _, version := range candidates {
		i := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Version == version })
		switch {
		case i < 0:
			c.NotTried = append(c.NotTried, version)
		case verdicts[i].IsSafe():
			c.Status = Safe
			c.NewestSafe = version
			return c
		default:
			c.Refused = append(c.Refused, verdicts[i])
		}
	}
	return c
}

func (c Chart) title() string { return strings.Join(c.Components, ", ") }

// The report as JSON. A finding has the fields that it has in the JSON of aicr check.
type (
	jsonReport struct {
		Charts  []jsonChart `json:"charts"`
		Overlay *Overlay    `json:"overlay,omitempty"`
		Written []string    `json:"written"`
	}
	jsonChart struct {
		Chart
		Refused []jsonVerdict `json:"refused"`
	}
	jsonVerdict struct {
		Version  string       `json:"version"`
		Clusters []string     `json:"clusters,omitempty"`
		Findings []diag.Entry `json:"findings"`
	}
)

// JSON returns the report for programs.
func (r Report) JSON() []byte {
	out := jsonReport{Overlay: r.Overlay, Written: r.Written}
	for _, c := range r.Charts {
		chart := jsonChart{Chart: c}
		for _, v := range c.Refused {
			verdict := jsonVerdict{Version: v.Version, Clusters: v.Clusters, Findings: v.Findings.Entries()}
			chart.Refused = append(chart.Refused, verdict)
		}
		out.Charts = append(out.Charts, chart)
	}
	return yml.MarshalJSON(out)
}
