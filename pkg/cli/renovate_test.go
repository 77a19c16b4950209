package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// regexManager is a rule of Renovate's, whose expressions are RE2, as Go's are.
type regexManager struct {
	FileMatch, MatchStrings                 []string
	DatasourceTemplate, PackageNameTemplate string
}

// extract returns a line for each dependency that the rule finds in a file.
func (m regexManager) extract(name, text string) []string {
	matchesName := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(name) }
	if !slices.ContainsFunc(m.FileMatch, matchesName) {
		return nil
	}
	packageName := cmp.Or(m.PackageNameTemplate, "{{{registryUrl}}} {{{depName}}}")
	template := strings.NewReplacer("{{{", "${", "}}}", "}").Replace(packageName + " {{{currentValue}}}")
	var found []string
	for _, pattern := range m.MatchStrings {
		expression := regexp.MustCompile(pattern)
		for _, match := range expression.FindAllStringSubmatchIndex(text, -1) {
			dependency := expression.ExpandString(nil, template, text, match)
			found = append(found, fmt.Sprintf("%s: %s %s", name, m.DatasourceTemplate, dependency))
		}
	}
	return found
}

func TestRenovateRuleFindsTheCharts(t *testing.T) {
	block := regexp.MustCompile("(?ms)^```json\n(.*?customManagers.*?)^```$")
	rule := block.FindStringSubmatch(readPage(t, "guides/upgrade"))
	if rule == nil {
		t.Fatal("the upgrade guide has no Renovate rule")
	}
	var config struct{ CustomManagers []regexManager }
	if err := json.Unmarshal([]byte(rule[1]), &config); err != nil {
		t.Fatal(err)
	}
	samples, err := txtar.ParseFile("testdata/renovate.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, lineEnd := range []string{"\n", "\r\n"} {
		var found []string
		for _, file := range samples.Files {
			text := strings.ReplaceAll(string(file.Data), "\n", lineEnd)
			for _, manager := range config.CustomManagers {
				found = append(found, manager.extract(file.Name, text)...)
			}
		}
		testcatalog.Equal(t, strings.Join(found, "\n"), string(samples.Comment))
	}
}
