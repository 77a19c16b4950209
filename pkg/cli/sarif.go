package cli

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
)

// The part of SARIF 2.1.0 that code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID string `json:"id"`
	}
	sarifResult struct {
		RuleID  string `json:"ruleId"`
		Level   string `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int32 `json:"startLine"`
				Column int32 `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// sarif returns findings as a SARIF log. One that has no line is placed at the top of fallback.
func (a *app) sarif(findings diag.List, fallback string) sarifLog {
	var run sarifRun
	run.Tool.Driver = sarifDriver{Name: "aicr", Version: a.Version}
	for _, f := range findings.Sorted() {
		result := sarifResult{RuleID: cmp.Or(f.Code, "invalid-input"), Level: f.Severity.String()}
		if f.Severity == diag.Info {
			result.Level = "note"
		}
		result.Message.Text = f.Message
		if f.Hint != "" {
			result.Message.Text += "\n" + f.Hint
		}
		var at sarifLocation
		file := fallback
		if f.Pos.Line > 0 {
			file = f.Pos.File()
		}
		address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
		if filepath.IsAbs(file) {
			address.Scheme = "file"
		}
		at.Physical.Artifact.URI = address.String()
		at.Physical.Region.Line = max(f.Pos.Line, 1)
		at.Physical.Region.Column = f.Pos.Col
		result.Locations = []sarifLocation{at}
		if rule := (sarifRule{result.RuleID}); !slices.Contains(run.Tool.Driver.Rules, rule) {
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
		}
		run.Results = append(run.Results, result)
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
