package helm

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	helm "helm.sh/helm/v3/pkg/chart"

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

func scopes(c *helm.Chart, prefix yml.Path) []Scope {
	found := []Scope{{Prefix: prefix, Defaults: yml.From(c.Values), Code: code(c)}}
	for _, sub := range c.Dependencies() {
		var names []string
		for _, dependency := range c.Metadata.Dependencies {
			if dependency.Name == sub.Name() {
				names = append(names, cmp.Or(dependency.Alias, dependency.Name))
				found[0].Switches = append(found[0].Switches, switches(dependency)...)
			}
		}
		if names == nil {
			names = []string{sub.Name()}
		}
		if sub.Metadata.Type == "library" { // its templates run on their caller's values
			found[0].Code += code(sub)
		}
		for _, name := range names {
			found = append(found, scopes(sub, append(slices.Clip(prefix), yml.Key(name)))...)
		}
	}
	return found
}

func switches(dependency *helm.Dependency) []yml.Path {
	var paths []yml.Path
	for condition := range strings.SplitSeq(dependency.Condition, ",") {
		paths = append(paths, yml.Keys(strings.Split(strings.TrimSpace(condition), ".")...))
	}
	for _, tag := range dependency.Tags {
		paths = append(paths, yml.Keys("tags", tag))
	}
	return paths
}

// code includes the defaults and plain files, since tpl can run those.
func code(c *helm.Chart) string {
	var b strings.Builder
	for _, f := range slices.Concat(c.Templates, c.Files) {
		if path.Ext(f.Name) != ".md" && path.Ext(f.Name) != ".gotmpl" && !strings.HasPrefix(f.Name, "crds/") {
			b.WriteString(Actions(f.Data))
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
		var action []byte
		action, text, _ = bytes.Cut(rest, []byte("}}"))
		action = bytes.Trim(action, "- \t\r\n")
		if !bytes.HasPrefix(action, []byte("/*")) {
			b.WriteString(strings.ReplaceAll(string(action), "\n", " "))
			b.WriteByte('\n')
		}
	}
}
