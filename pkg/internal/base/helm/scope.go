package helm

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Scope is the chart or one of its subcharts, enabled or not, as it is known without rendering.
type Scope struct {
	// Prefix is where the top chart's values hold this one's.
	Prefix   yml.Path
	Defaults *yml.Node
	// Code is the template actions of its files, one to a line.
	Code string
	// Switches are the values that Helm itself reads to enable its subcharts.
	Switches []yml.Path
}

// Scopes returns the chart's scope and then those of its subcharts.
func (c *Chart) Scopes() []Scope { return scopes(c.loaded, nil) }

func scopes(c *chart.Chart, prefix yml.Path) []Scope {
	own := Scope{Prefix: prefix, Defaults: yml.From(c.Values), Code: templateCode(c)}
	var below []Scope
	for _, sub := range c.Dependencies() {
		for _, declaration := range declarationsOf(c, sub) {
			own.Switches = append(own.Switches, switches(declaration)...)
		}
		if isLibrary(sub) { // its templates run on their caller's values
			own.Code += templateCode(sub)
		}
		for _, key := range valuesKeys(c, sub) {
			below = append(below, scopes(sub, appendToCopy(prefix, yml.Key(key)))...)
		}
	}
	return append([]Scope{own}, below...)
}

// valuesKeys returns the keys under which a parent's values hold those of a subchart.
func valuesKeys(parent, sub *chart.Chart) []string {
	var keys []string
	for _, declaration := range declarationsOf(parent, sub) {
		keys = append(keys, cmp.Or(declaration.Alias, declaration.Name))
	}
	if keys == nil {
		return []string{sub.Name()}
	}
	return keys
}

// switches returns the paths of a dependency's conditions and tags.
func switches(dependency *chart.Dependency) []yml.Path {
	var paths []yml.Path
	for condition := range strings.SplitSeq(dependency.Condition, ",") {
		keys := strings.Split(strings.TrimSpace(condition), ".")
		paths = append(paths, yml.Keys(keys...))
	}
	for _, tag := range dependency.Tags {
		paths = append(paths, yml.Keys("tags", tag))
	}
	return paths
}

// templateCode includes the defaults and plain files, since tpl can run those.
func templateCode(c *chart.Chart) string {
	var b strings.Builder
	for _, file := range slices.Concat(c.Templates, c.Files) {
		isDocumentation := path.Ext(file.Name) == ".md" || path.Ext(file.Name) == ".gotmpl"
		if !isDocumentation && !strings.HasPrefix(file.Name, "crds/") {
			b.WriteString(Actions(file.Data))
		}
	}
	b.WriteString(Actions(yml.From(c.Values).AppendJSON(nil)))
	return b.String()
}

// Actions returns what a template holds between double braces, one action to a line, less comments.
func Actions(text []byte) string {
	var b strings.Builder
	for {
		_, rest, found := bytes.Cut(text, []byte("{{"))
		if !found {
			return b.String()
		}
		action, after, _ := bytes.Cut(rest, []byte("}}"))
		text = after
		action = bytes.Trim(action, "- \t\r\n")
		if !bytes.HasPrefix(action, []byte("/*")) {
			b.WriteString(strings.ReplaceAll(string(action), "\n", " "))
			b.WriteByte('\n')
		}
	}
}
