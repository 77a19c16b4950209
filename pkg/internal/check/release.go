package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/chart"
	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/render"
	"github.com/aicr/aicr/pkg/internal/values"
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
		case len(o.Hooks()) > 0:
			hooks = append(hooks, o)
		default:
			manifest = append(manifest, o)
		}
	}
	for _, o := range crds {
		m.createCRD(r, o)
	}
	// Helm looks up every kind, and then every owner, before it creates anything.
	manifest = slices.DeleteFunc(manifest, func(o render.Object) bool { return !m.knowsKind(r, o) })
	m.checkOwners(r, manifest)
	if id := namespaceID(r.Namespace); m.objects[id] == nil {
		m.objects[id] = &stored{Object: kube.New("v1", "Namespace", r.Namespace, r.At("namespace")), by: r}
	}
	slices.SortStableFunc(hooks, func(a, b render.Object) int {
		return cmp.Or(cmp.Compare(a.HookWeight(), b.HookWeight()), cmp.Compare(a.Name(), b.Name()))
	})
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
	if r.Loaded != nil {
		if want := r.Loaded.RefusesKube(m.KubeVersion); want != "" {
			m.aboutRelease(KubeVersion, r, r.At("version"), "the chart needs Kubernetes %s, not %s", want, m.KubeVersion).
				WithHint("choose another chart version, or raise the recipe's K8s.server.version constraint")
		}
		m.checkSchema(r)
	}
	if size, err := oversize(r); err != nil {
		m.aboutRelease(ReleaseSize, r, r.At(), "%v", err).WithHint("split the manifest")
	} else if size > 0 {
		m.aboutRelease(ReleaseSize, r, r.At(), "Helm would store %d KiB for the release, and a Secret holds %d", size>>10, chart.MaxReleaseSize>>10).
			WithHint("split it into two components, or move large CRDs to a subchart's crds/, which is not stored")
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
	files, total := chart.Files{"Chart.yaml": []byte("{apiVersion: v2, name: generated, version: 0.1.0}")}, 0
	var output []chart.File
	for i, manifest := range r.Manifests {
		text := kube.Encode(manifest.Objects)
		files["templates/"+strconv.Itoa(i)+"-"+manifest.Name], total = text, total+len(text)
		output = append(output, chart.File{Name: manifest.Name, Text: string(text)})
	}
	if total < chart.MaxReleaseSize/4 {
		return 0, nil
	}
	generated, err := chart.Load(files)
	if err != nil {
		return 0, err
	}
	return generated.Oversize(nil, output), nil
}

func (m *model) checkSchema(r *render.Release) {
	violations, err := r.Loaded.Violations(r.Request)
	if errors.Is(err, chart.ErrRemoteSchema) {
		m.aboutRelease(ValuesSchema, r, r.At(), "%v, so the values were not checked against it", chart.ErrRemoteSchema).
			WithHint("Helm will fetch that document during the install, which fails behind an air gap").Severity = diag.Warning
	} else if err != nil && r.Err == nil {
		m.aboutRelease(ValuesSchema, r, r.At(), "%v", err).WithHint("Helm will refuse the chart; choose another version")
	}
	for _, v := range violations {
		var path values.Path
		for _, key := range v.Keys {
			if i, err := strconv.Atoi(key); err == nil && r.Request.Values.Lookup(path).Is(values.List) {
				path = append(path, values.Index(i))
			} else {
				path = append(path, values.Key(key))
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

func runsAt(o render.Object, event string) bool { return slices.Contains(o.Hooks(), event) }

func (m *model) runHooks(r *render.Release, hooks []render.Object, event string) {
	var ran []render.Object
	for _, o := range hooks {
		if runsAt(o, event) && m.knowsKind(r, o) {
			m.runHook(r, o)
			ran = append(ran, o)
		}
	}
	for _, o := range ran {
		if strings.Contains(o.Annotation(kube.HookDeleteAnnotation), "hook-succeeded") {
			delete(m.objects, m.idOf(r, o))
		}
	}
}

// previewHooks judges the hooks of upgrades and removals, which will fail just as surely, only later.
func (m *model) previewHooks(r *render.Release, hooks []render.Object) {
	for _, o := range hooks {
		isTest := slices.ContainsFunc(o.Hooks(), func(event string) bool { return strings.HasPrefix(event, "test") })
		if !isTest && !runsAt(o, "pre-install") && !runsAt(o, "post-install") && m.knowsKind(r, o) {
			m.judge(r, o)
			m.checkPodSecurity(r, o)
		}
	}
}
