package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Chart is the argocd-helm deployer: the Applications as a chart, whose values are the repository
// and the --dynamic values.
type Chart struct{ Options }

const parentTemplate = "templates/aicr-stack.yaml"

// Holes are encoded like any text, and then become template expressions.
const (
	repoHole     = "aicr-hole-repo"
	revisionHole = "aicr-hole-revision"
	valuesHole   = "aicr-hole-values"
)

const chartInstructions = "\nCommit this folder, then apply the parent alone, so that Argo CD creates the rest in order:\n\n```sh\n" +
	"helm template aicr . --set repoURL=REPOSITORY --show-only " + parentTemplate + " | kubectl apply -f -\n```\n\n" +
	"Add `--set` or `-f` there for `targetRevision` and for the other values in `values.yaml`. The parent\n" +
	"records them all, defaults too, so apply it again after a rebuild that changes `values.yaml`.\n"

const valuesSchema = `{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "type": "object",
  "properties": {
    "repoURL": {"type": "string", "description": "The Git repository that holds this bundle."},
    "targetRevision": {"type": "string", "minLength": 1, "description": "Its branch, tag or commit."}
  }
}
`

func staticFile(r *plan.Release) string { return "static/" + r.Component + ".yaml" }

func valuesKey(r *plan.Release) string { return cmp.Or(r.Alias, r.Component) }

// staticValues repeats the dynamic nulls, which Helm drops on their way through this chart's values.
func staticValues(r *plan.Release) *yml.Node {
	static := r.Values
	for _, path := range nulls(r.ClusterValues) {
		static = static.Put(path, r.ClusterValues.Lookup(path))
	}
	return static
}

// nulls leaves out those in lists, which Helm passes on whole.
func nulls(tree *yml.Node) (paths []yml.Path) {
	tree.Walk(func(path yml.Path, n *yml.Node) bool {
		if n.Is(yml.Null) && len(path) > 0 {
			paths = append(paths, slices.Clone(path))
		}
		return n.Is(yml.Map)
	})
	return paths
}

// Emit implements layout.Target.
func (t Chart) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	t.check(p, d)
	t.Git.Check("", d)
	defaults := yml.TextMap(map[string]string{"repoURL": t.Git.URL, "targetRevision": t.Git.Revision}, diag.Pos{})
	t.Git.URL = repoHole
	t.Git.Revision = revisionHole

	files := fileset.Set{}
	p = layout.NamespacesOnce(p)
	for wave, r := range p.Releases {
		app, settings := t.child(p, wave, staticFile(r))
		addFolder(files, r, d)
		if r.Chart != nil {
			files.Add(staticFile(r), yml.Encode(staticValues(r)))
		}
		if !r.ClusterValues.IsEmpty() {
			if defaults.Get(valuesKey(r)) != nil {
				d.Errorf(r.At(), "the dynamic values of %s need the key %s, which is taken", r.Name, valuesKey(r)).WithHint("give it another first alias in the registry")
			}
			defaults = defaults.With(valuesKey(r), r.ClusterValues)
			settings.Values = valuesHole
		}
		name := "templates/" + r.Name + ".yaml"
		if name == parentTemplate {
			d.Errorf(r.At(), "the name %s is the parent's", r.Name).WithHint("rename the component")
		}
		files.Add(name, template(app, fmt.Sprintf("(index .Values %q)", valuesKey(r))))
	}
	parent := t.newApplication(p, t.AppName)
	parent.Spec.Source = new(t.inGit(t.Git.Join()))
	parent.Spec.Source.Helm = &helmSource{ReleaseName: "aicr", Values: valuesHole}
	files.Add(parentTemplate, template(parent, ".Values"))
	files.Add("Chart.yaml", layout.ChartFile("aicr-bundle"))
	files.Add(layout.ValuesFile, yml.Encode(defaults))
	files.Add("values.schema.json", []byte(valuesSchema))
	files.Add(".helmignore", []byte("[0-9][0-9][0-9]-*/\n"))
	files.Add("README.md", layout.Readme(p, "## Use\n\n"+healthCheck+chartInstructions))
	return files
}

func template(app *application, dynamic string) []byte {
	return []byte(strings.NewReplacer(
		"{{", `{{ "{{" }}`,
		repoHole, `{{ required "set repoURL to the Git repository that holds this bundle" .Values.repoURL | quote }}`,
		revisionHole, `{{ .Values.targetRevision | quote }}`,
		valuesHole, `{{ toYaml `+dynamic+` | quote }}`,
	).Replace(string(yml.Marshal(app))))
}

// Read implements layout.Reader.
func (Chart) Read(s layout.Stored, r *plan.Release, d *diag.List) {
	s.ReadFolder(r, d)
	if r.Chart != nil {
		r.Values = s.Values(staticFile(r), d)
		if dynamic := s.Values(layout.ValuesFile, d).Get(valuesKey(r)); dynamic.Is(yml.Map) {
			r.ClusterValues = dynamic
		}
		for _, path := range nulls(r.ClusterValues) {
			r.Values = r.Values.Delete(path)
		}
	}
}
