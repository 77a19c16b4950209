package check

import (
	"errors"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// checkChart reports what keeps Helm from getting as far as the first object.
func (c *cluster) checkChart(r *render.Release) {
	if r.Err != nil && c.firstUnchecked == nil {
		c.firstUnchecked = r
	}
	if errors.Is(r.Err, render.ErrNoChart) {
		c.releaseError(Unchecked, r, r.At("version"), "not checked, because %v", r.Err).
			WithHint("fetch it with `aicr lock`, or name a folder that has it with --chart-dir")
		return
	}
	c.checkRendering(r)
	if r.Loaded != nil {
		c.checkKubeVersion(r)
		c.checkValuesSchema(r)
	}
	c.checkReleaseSize(r)
}

func (c *cluster) checkRendering(r *render.Release) {
	if r.Err != nil {
		c.reportRenderError(r)
	}
	if r.Excused != nil {
		c.remarkUndecided(r, "", r.Excused.Error())
	}
	c.findings.Add(r.UnmatchedPatches())
	for _, pos := range r.Blanks {
		c.releaseError(TemplateFails, r, r.At(), "%s holds no object where Helm demands one", pos.Source.Name).
			WithNote(pos, renderedNote).
			WithHint("Helm refuses a document that is {}, a List without items, and a file of crds/ without objects")
	}
}

func (c *cluster) reportRenderError(r *render.Release) {
	oneLine := strings.Join(strings.Fields(r.Err.Error()), " ")
	failure, isPatch := errors.AsType[*render.PatchError](r.Err)
	switch {
	case isPatch:
		c.releaseError(InvalidPatch, r, failure.Patch.Pos, "%s", oneLine).WithHint(render.PatchHint)
	case errors.Is(r.Err, render.ErrNeedsSecrets):
		e := c.releaseError(Unchecked, r, r.At("valuesFrom"), "not checked, because %s", oneLine)
		e.WithHint(render.NeedsSecretsHint)
		e.Severity = diag.Info
	default:
		c.releaseError(TemplateFails, r, r.At(), "%s", oneLine).
			WithHint("Helm will stop at the same place on Kubernetes %s; "+
				"look at the values that it reads there, and at --kube-version", c.KubeVersion)
	}
}

func (c *cluster) checkKubeVersion(r *render.Release) {
	if want := r.Loaded.RefusesKube(c.KubeVersion); want != "" {
		c.releaseError(KubeVersion, r, r.At("version"), "the chart needs Kubernetes %s, not %s", want, c.KubeVersion).
			WithHint("choose another chart version, or raise the recipe's K8s.server.version constraint")
	} else if want := r.Loaded.RefusesKube(c.GitVersion()); want != "" {
		const message = "the chart needs Kubernetes %s, which Helm finds unmet by a version with a suffix, such as %s"
		c.releaseError(KubeVersion, r, r.At("version"), message, want, c.GitVersion()).
			WithHint("end each version in the chart's kubeVersion with -0, " +
				"or choose a deployer that renders the chart, such as manifests")
	}
}

// checkValuesSchema validates the values against the chart's values.schema.json.
func (c *cluster) checkValuesSchema(r *render.Release) {
	violations, err := r.Loaded.Violations(r.Request, func(v helm.Violation) bool { return isUndecided(r, v) })
	if errors.Is(err, helm.ErrRemoteSchema) {
		text := helm.ErrRemoteSchema.Error() + ", so the values were not checked against it"
		e := newWarning(&c.findings, ValuesSchema, r, "", r.At(), text)
		e.Hint = "Helm will fetch that document during the install, which fails behind an air gap"
		if c.Installer.appliesRendered() {
			e.Hint = "nothing else will check them; compare them with the chart's values.yaml"
		}
	} else if err != nil && r.Err == nil {
		c.releaseError(ValuesSchema, r, r.At(), "%v", err).
			WithHint("choose another version of the chart")
	}
	values := r.Request.Values
	for _, v := range violations {
		path := pathIn(values, v.Keys)
		if v.Undecided {
			c.remarkSchema(r, path, v)
			continue
		}
		pos := r.At()
		if len(path) > 0 && values.Lookup(path[:1]) != nil {
			pos = closestPos(values, path)
		}
		newError(&c.findings, ValuesSchema, r, path.String(), pos, "the chart's values.schema.json says: "+v.Message).
			WithHint("see the chart's values.yaml for what it takes")
	}
}

// remarkSchema names a demand of the schema that is left to the install. What it says of a stand-in is of no use.
func (c *cluster) remarkSchema(r *render.Release, path yml.Path, v helm.Violation) {
	if r.IsStandIn(path) {
		return
	}
	c.remarkUndecided(r, path.String(), "the chart's values.schema.json says: "+v.Message)
}

// pathIn turns the keys of a JSON pointer into a path. Only the values tell whether a number is an index.
func pathIn(values *yml.Node, keys []string) yml.Path {
	var path yml.Path
	for _, key := range keys {
		index, err := strconv.Atoi(key)
		if err == nil && values.Lookup(path).Is(yml.List) {
			path = append(path, yml.Index(index))
		} else {
			path = append(path, yml.Key(key))
		}
	}
	return path
}
