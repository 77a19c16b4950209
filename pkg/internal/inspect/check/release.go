package check

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// install plays one step, in the order in which install.sh and Helm take it.
func (m *model) install(r *render.Release) {
	m.ancestors[r.Name] = map[string]bool{r.Name: true}
	for _, name := range r.Needs {
		maps.Copy(m.ancestors[r.Name], m.ancestors[name])
	}
	for _, namespace := range r.Namespaces {
		m.declare(r, namespace)
	}
	m.checkChart(r)

	var crds, manifest, hooks []render.Object
	for _, o := range r.Objects {
		switch {
		case o.FromCRDs:
			crds = append(crds, o)
		case o.IsSkipped():
			m.reportSkipped(r, o)
		case len(o.Hooks()) > 0:
			hooks = append(hooks, o)
		default:
			manifest = append(manifest, o)
		}
	}
	for _, o := range crds {
		m.createCRD(r, o)
	}
	m.checkLookups(r)
	// Helm looks up every kind, and then every owner, before it creates anything.
	manifest = slices.DeleteFunc(manifest, func(o render.Object) bool { return !m.knowsKind(r, o) })
	m.checkOwners(r, manifest)
	if id := namespaceID(r.Namespace); m.objects[id] == nil {
		m.objects[id] = &stored{Object: kube.New("v1", "Namespace", r.Namespace, r.At("namespace")), by: r}
	}
	sortHooks(hooks)
	m.runHooks(r, hooks, "pre-install")
	m.create(r, manifest)
	m.runHooks(r, hooks, "post-install")
	m.previewHooks(r, hooks)
	m.later = append(m.later, func() { m.checkOperatorPods(r) })
}

// checkChart reports what keeps Helm from getting as far as the first object.
func (m *model) checkChart(r *render.Release) {
	if r.Err != nil && m.blind == nil {
		m.blind = r
	}
	if errors.Is(r.Err, render.ErrNoChart) {
		m.aboutRelease(Unchecked, r, r.At("version"), "not checked, because %v", r.Err).
			WithHint("fetch it with `aicr lock`, or name a folder that has it with --chart-dir")
		return
	} else if r.Err != nil {
		m.aboutRelease(TemplateFails, r, r.At(), "%s", strings.Join(strings.Fields(r.Err.Error()), " ")).
			WithHint("Helm will stop at the same place on Kubernetes %s; look at the values that it reads there, and at --kube-version", m.KubeVersion)
	}
	for _, at := range r.Blanks {
		m.aboutRelease(TemplateFails, r, r.At(), "%s holds no object where Helm demands one", at.Source.Name).WithNote(at, "as the chart renders it").
			WithHint("Helm refuses a document that is {}, a List without items, and a file of crds/ without objects")
	}
	if r.Loaded != nil {
		m.checkDemands(r)
	}
	if size, err := oversize(r); err != nil {
		m.aboutRelease(ReleaseSize, r, r.At(), "%v", err).WithHint("split the manifest")
	} else if size > 0 {
		m.aboutRelease(ReleaseSize, r, r.At(), "Helm would store %d KiB for the release, and a Secret holds %d", size>>10, helm.MaxReleaseSize>>10).
			WithHint("split it into two components, or move large CRDs to a subchart's crds/, which is not stored")
	}
}

// checkDemands holds the cluster and the values against what the chart declares of them.
func (m *model) checkDemands(r *render.Release) {
	if want := r.Loaded.RefusesKube(m.KubeVersion); want != "" {
		m.aboutRelease(KubeVersion, r, r.At("version"), "the chart needs Kubernetes %s, not %s", want, m.KubeVersion).
			WithHint("choose another chart version, or raise the recipe's K8s.server.version constraint")
	}
	m.checkSchema(r)
}

// checkLookups reports each lookup in an API that is not served, which fails where any other finds nothing.
func (m *model) checkLookups(r *render.Release) {
	if r.Output == nil {
		return
	}
	missing := slices.Clone(r.Output.LookupAPIs)
	for id := range m.kinds {
		missing = slices.DeleteFunc(missing, func(apiVersion string) bool { return apiVersion == id.apiVersion })
	}
	for _, apiVersion := range missing {
		m.unlessBlind(m.aboutRelease(UnservedAPI, r, r.At(), "its chart calls lookup in %s, which the cluster does not serve by then", apiVersion)).
			WithHint("depend on the component with its CRDs, or describe the cluster with --existing")
	}
}

func oversize(r *render.Release) (int, error) {
	if r.Rendered != nil { // no Helm stores it
		return 0, nil
	}
	if r.Output != nil {
		return r.Loaded.Oversize(r.Request.Values, r.Output.Files), nil
	}
	// A generated chart is stored twice: as templates and as their output.
	files := helm.Files{"Chart.yaml": []byte("{apiVersion: v2, name: generated, version: 0.1.0}")}
	total := 0
	var output []helm.File
	for i, manifest := range r.Manifests {
		text := kube.Encode(manifest.Objects)
		files["templates/"+strconv.Itoa(i)+"-"+manifest.Name] = text
		total = total + len(text)
		output = append(output, helm.File{Name: manifest.Name, Text: string(text)})
	}
	if total < helm.MaxReleaseSize/4 {
		return 0, nil
	}
	generated, err := helm.Load(files)
	if err != nil {
		return 0, err
	}
	return generated.Oversize(nil, output), nil
}

func (m *model) checkSchema(r *render.Release) {
	violations, err := r.Loaded.Violations(r.Request)
	if errors.Is(err, helm.ErrRemoteSchema) {
		m.aboutRelease(ValuesSchema, r, r.At(), "%v, so the values were not checked against it", helm.ErrRemoteSchema).
			WithHint("Helm will fetch that document during the install, which fails behind an air gap").Severity = diag.Warning
	} else if err != nil && r.Err == nil {
		m.aboutRelease(ValuesSchema, r, r.At(), "%v", err).WithHint("Helm will refuse the chart; choose another version")
	}
	for _, v := range violations {
		var path yml.Path
		for _, key := range v.Keys {
			if i, err := strconv.Atoi(key); err == nil && r.Request.Values.Lookup(path).Is(yml.List) {
				path = append(path, yml.Index(i))
			} else {
				path = append(path, yml.Key(key))
			}
		}
		pos := r.At()
		if len(path) > 0 && r.Request.Values.Lookup(path[:1]) != nil {
			pos = nearest(r.Request.Values, path)
		}
		newFinding(&m.findings, diag.Error, ValuesSchema, r, path.String(), pos, "the chart's values.schema.json says: "+v.Message).
			WithHint("see the chart's values.yaml for what it takes")
	}
}
