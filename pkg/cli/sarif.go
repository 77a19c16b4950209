package cli

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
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

// sarif returns findings as a SARIF log. Code scanning can show a result only in a file that exists,
// so a finding about anything else is placed at the top of the first of the fallbacks that does.
func (a *app) sarif(findings diag.List, fallbacks ...string) sarifLog {
	fallback := ""
	if i := slices.IndexFunc(fallbacks, isFile); i >= 0 {
		fallback = fallbacks[i]
	}
	run := sarifRun{Results: []sarifResult{}}
	driver := sarifDriver{Name: "aicr", Version: a.Version, Rules: []sarifRule{}}
	for _, finding := range findings.Sorted().Masked() {
		result := sarifResultOf(finding, fallback)
		run.Results = append(run.Results, result)
		rule := sarifRuleOf(result.RuleID)
		if !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
	}
	run.Tool.Driver = driver
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// sarifRuleOf returns the rule of a code, with the three texts that GitHub's code scanning requires.
func sarifRuleOf(code string) sarifRule {
	return sarifRule{
		ID:               code,
		ShortDescription: sarifText{Text: "aicr: " + strings.ReplaceAll(code, "-", " ")},
		FullDescription:  sarifText{Text: "A finding of aicr with the code " + code + "."},
		Help:             sarifText{Text: "aicr's docs/reference/diagnostics.md explains the codes."},
	}
}

func sarifResultOf(finding *diag.Diagnostic, fallback string) sarifResult {
	result := sarifResult{
		RuleID: cmp.Or(finding.Code, "invalid-input"),
		Level:  finding.Severity.String(),
	}
	if finding.Severity == diag.Info {
		result.Level = "note"
	}
	result.Message.Text = finding.Message
	if finding.Hint != "" {
		result.Message.Text += "\n" + finding.Hint
	}
	if isFile(finding.Pos.File()) {
		result.Locations = []sarifLocation{sarifLocationOf(finding.Pos)}
		return result
	}
	if place := finding.Pos.String(); place != "" {
		result.Message.Text = place + ": " + result.Message.Text
	}
	if fallback != "" {
		result.Locations = []sarifLocation{sarifLocationOf(diag.At(fallback))}
	}
	return result
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// catalogDocuments returns the files that may make up the --data folders, the last folder's registry first.
func catalogDocuments(dirs []string) []string {
	var names []string
	for _, dir := range slices.Backward(dirs) {
		for _, pattern := range []string{"registry.y*ml", "overlays/*", "overlays/*/*", "mixins/*", "*"} {
			matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
			for _, match := range matches {
				names = append(names, filepath.Join(dir, match))
			}
		}
	}
	return names
}

func sarifLocationOf(pos diag.Pos) sarifLocation {
	file := pos.File()
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		address.Scheme = "file"
	}
	var location sarifLocation
	location.Physical.Artifact.URI = address.String()
	location.Physical.Region.Line = max(pos.Line, 1)
	location.Physical.Region.Column = pos.Col
	return location
}
