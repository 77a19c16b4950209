package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/fileset"
	"github.com/aicr/aicr/pkg/internal/plan"
	"github.com/aicr/aicr/pkg/internal/target"
	"github.com/aicr/aicr/pkg/internal/values"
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
func staticValues(r *plan.Release) *values.Node {
	static := r.Values
	for _, path := range nulls(r.ClusterValues) {
		static = static.Put(path, r.ClusterValues.Lookup(path))
	}
	return static
}

// nulls leaves out those in lists, which Helm passes on whole.
func nulls(tree *values.Node) (paths []values.Path) {
	tree.Walk(func(path values.Path, n *values.Node) bool {
		if n.Is(values.Null) && len(path) > 0 {
			paths = append(paths, slices.Clone(path))
		}
		return n.Is(values.Map)
	})
	return paths
}

// Emit implements target.Target.
func (t Chart) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	t.check(p, d)
	t.Git.Check("", d)
	defaults := values.TextMap(map[string]string{"repoURL": t.Git.URL, "targetRevision": t.Git.Revision}, diag.Pos{})
	t.Git.URL, t.Git.Revision = repoHole, revisionHole

	files, p := fileset.Set{}, target.NamespacesOnce(p)
	for wave, r := range p.Releases {
		app, settings := t.child(p, wave, staticFile(r))
		if addFolder(files, r, d); r.Chart != nil {
			files.Add(staticFile(r), values.Encode(staticValues(r)))
		}
		if !r.ClusterValues.IsEmpty() {
			if defaults.Get(valuesKey(r)) != nil {
				d.Errorf(r.At(), "the dynamic values of %s need the key %s, which is taken", r.Name, valuesKey(r)).WithHint("give it another first alias in the registry")
			}
			defaults, settings.Values = defaults.With(valuesKey(r), r.ClusterValues), valuesHole
		}
		name := "templates/" + r.Name + ".yaml"
		if name == parentTemplate {
			d.Errorf(r.At(), "the name %s is the parent's", r.Name).WithHint("rename the component")
		}
		files.Add(name, template(app, fmt.Sprintf("(index .Values %q)", valuesKey(r))))
	}
	parent := t.newApplication(p, t.AppName)
	parent.Spec.Source = new(t.inGit(t.Git.Join()))
	parent.Spec.Source.Helm = &helm{ReleaseName: "aicr", Values: valuesHole}
	files.Add(parentTemplate, template(parent, ".Values"))
	files.Add("Chart.yaml", target.ChartFile("aicr-bundle"))
	files.Add(target.ValuesFile, values.Encode(defaults))
	files.Add("values.schema.json", []byte(valuesSchema))
	files.Add(".helmignore", []byte("[0-9][0-9][0-9]-*/\n"))
	files.Add("README.md", target.Readme(p, "## Use\n\n"+healthCheck+chartInstructions))
	return files
}

func template(app *application, dynamic string) []byte {
	return []byte(strings.NewReplacer(
		"{{", `{{ "{{" }}`,
		repoHole, `{{ required "set repoURL to the Git repository that holds this bundle" .Values.repoURL | quote }}`,
		revisionHole, `{{ .Values.targetRevision | quote }}`,
		valuesHole, `{{ toYaml `+dynamic+` | quote }}`,
	).Replace(string(values.Marshal(app))))
}

// Read implements target.Reader.
func (Chart) Read(s target.Stored, r *plan.Release, d *diag.List) {
	if s.ReadFolder(r, d); r.Chart != nil {
		r.Values = s.Values(staticFile(r), d)
		if dynamic := s.Values(target.ValuesFile, d).Get(valuesKey(r)); dynamic.Is(values.Map) {
			r.ClusterValues = dynamic
		}
		for _, path := range nulls(r.ClusterValues) {
			r.Values = r.Values.Delete(path)
		}
	}
}
