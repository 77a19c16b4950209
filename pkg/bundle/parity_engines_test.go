package bundle_test

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type argoSource struct {
	RepoURL, Chart, TargetRevision, Path, Ref string
	Directory                                 *struct{ Include string }
	Helm                                      *struct {
		ReleaseName, Values string
		ValueFiles          []string
	}
}

type argoApplication struct {
	Metadata metadata
	Spec     struct {
		Source      *argoSource
		Sources     []argoSource
		Destination struct{ Namespace string }
	}
}

func (e *reading) argocd() {
	parent := documents[argoApplication](e, e.file("app-of-apps.yaml"))[0].Spec.Source
	root := e.fromGit(parent.RepoURL, parent.Path)
	imports := regexp.MustCompile(`importstr '(.*)'`)
	var apps []argoApplication
	for _, match := range imports.FindAllStringSubmatch(e.file(root+"/applications.jsonnet"), -1) {
		apps = append(apps, documents[argoApplication](e, e.file(path.Join(root, match[1])))...)
	}
	e.sync(apps)
}

// argocdHelm renders the parent, and then the other templates with the values that the parent passes on.
func (e *reading) argocdHelm() {
	const parentFile = "templates/aicr-stack.yaml"
	render := func(dir, template string, values tree) []argoApplication {
		return documents[argoApplication](e, e.render(dir, "aicr", "argocd", values, func(name string) bool {
			return name == "Chart.yaml" || name == "values.yaml" || name == template
		}))
	}
	parent := render(".", parentFile, tree{})[0].Spec.Source
	var apps []argoApplication
	for _, name := range e.paths {
		if strings.HasPrefix(name, "templates/") && name != parentFile {
			values := documents[tree](e, parent.Helm.Values)[0]
			apps = append(apps, render(e.fromGit(parent.RepoURL, parent.Path), name, values)...)
		}
	}
	e.sync(apps)
}

func (e *reading) sync(apps []argoApplication) {
	waves := map[string]int{}
	for _, app := range apps {
		wave, err := strconv.Atoi(app.Metadata.Annotations["argocd.argoproj.io/sync-wave"])
		must(e.t, err)
		sources := app.Spec.Sources
		refs := map[string]string{}
		if sources == nil {
			sources = []argoSource{*app.Spec.Source}
		}
		for _, s := range sources {
			refs["$"+s.Ref] = s.RepoURL
		}
		for _, s := range sources {
			if s.Directory != nil {
				included := e.fromGit(s.RepoURL, s.Path) + "/" + s.Directory.Include
				e.addNamespaces(e.file(included), "argocd.argoproj.io/sync-options")
			} else if s.Helm != nil {
				waves[s.Helm.ReleaseName] = wave
				e.argoRelease(s, app.Spec.Destination.Namespace, refs)
			}
		}
	}
	for name, wave := range waves {
		for other, earlier := range waves {
			if earlier < wave {
				e.after[name] = append(e.after[name], other)
			}
		}
	}
}

func (e *reading) argoRelease(s argoSource, namespace string, refs map[string]string) {
	r := e.release(s.Helm.ReleaseName, namespace)
	for _, file := range s.Helm.ValueFiles {
		ref, name, _ := strings.Cut(file, "/")
		e.addValues(r, e.file(e.fromGit(refs[ref], name)))
	}
	e.addValues(r, s.Helm.Values)
	if s.Chart == "" {
		e.addLocalChart(s.Helm.ReleaseName, e.fromGit(s.RepoURL, s.Path))
		return
	}
	r.Chart = s.RepoURL + "/" + s.Chart
	r.Version = s.TargetRevision
	if !strings.Contains(s.RepoURL, "://") {
		r.Chart = "oci://" + r.Chart
	}
}

type objectRef struct{ Kind, Namespace, Name string }

func (r objectRef) id() string { return r.Kind + "/" + r.Namespace + "/" + r.Name }

// kustomized returns the text of each file that kustomization.yaml lists.
func (e *reading) kustomized() (texts []string) {
	for _, name := range documents[struct{ Resources []string }](e, e.file("kustomization.yaml"))[0].Resources {
		texts = append(texts, e.file(name))
	}
	return texts
}

type fluxObject struct {
	resource
	Spec struct {
		ReleaseName, TargetNamespace, URL string
		DependsOn                         []objectRef
		ValuesFrom                        []struct{ Kind, Name, ValuesKey string }
		Values                            tree
		Ref                               struct{ Tag string }
		ChartRef                          *objectRef
		Chart                             struct {
			Spec struct {
				Chart, Version string
				SourceRef      objectRef
			}
		}
	}
}

// withoutNulls is what may be left of inline values after an apply.
func withoutNulls(values tree) tree {
	out := tree{}
	for key, value := range values {
		if inner, isMap := value.(tree); isMap {
			out[key] = withoutNulls(inner)
		} else if value != nil {
			out[key] = value
		}
	}
	return out
}

func (e *reading) flux() {
	objects := map[string]fluxObject{}
	for _, text := range e.kustomized() {
		all := documents[fluxObject](e, text)
		for _, o := range all {
			objects[o.id()] = o
		}
		if all[0].Kind == "Namespace" {
			e.addNamespaces(text, "kustomize.toolkit.fluxcd.io/prune")
		}
	}
	for _, o := range objects {
		if o.Kind != "HelmRelease" {
			continue
		}
		find := func(kind, name string) fluxObject {
			found, ok := objects[objectRef{kind, o.Metadata.Namespace, name}.id()]
			if !ok {
				e.t.Fatalf("flux: %s refers to the missing %s %s", o.id(), kind, name)
			}
			return found
		}
		name := o.Spec.ReleaseName
		chart := o.Spec.Chart.Spec
		r := e.release(name, o.Spec.TargetNamespace)
		for _, need := range o.Spec.DependsOn {
			e.after[name] = append(e.after[name], find(o.Kind, need.Name).Spec.ReleaseName)
		}
		for _, ref := range o.Spec.ValuesFrom {
			e.addValues(r, find(ref.Kind, ref.Name).Data[cmp.Or(ref.ValuesKey, "values.yaml")])
		}
		r.Values = merged(r.Values, withoutNulls(o.Spec.Values))
		if ref := o.Spec.ChartRef; ref != nil {
			source := find(ref.Kind, ref.Name).Spec
			r.Chart = source.URL
			r.Version = strings.ReplaceAll(source.Ref.Tag, "_", "+")
		} else if source := find(chart.SourceRef.Kind, chart.SourceRef.Name); source.Kind == "GitRepository" {
			e.addLocalChart(name, e.fromGit(source.Spec.URL, chart.Chart))
		} else {
			r.Chart = source.Spec.URL + "/" + chart.Chart
			r.Version = chart.Version
		}
	}
}

type helmfileState struct {
	Helmfiles    []struct{ Path string }
	Repositories []struct{ Name, URL string }
	Releases     []struct {
		Name, Namespace, Chart, Version string
		Needs, Values                   []string
		Hooks                           []struct{ Args []string }
	}
}

func (e *reading) helmfile() { e.helmfileState("helmfile.yaml") }

func (e *reading) helmfileState(file string) {
	state := documents[helmfileState](e, e.file(file))[0]
	for _, sub := range state.Helmfiles {
		e.helmfileState(sub.Path)
	}
	earlier := slices.Collect(maps.Keys(e.releases))
	ids := map[string]string{}
	for _, in := range state.Releases {
		ids[in.Namespace+"/"+in.Name] = in.Name
	}
	for _, in := range state.Releases {
		r := e.release(in.Name, in.Namespace)
		e.after[in.Name] = slices.Clone(earlier)
		for _, need := range in.Needs {
			e.after[in.Name] = append(e.after[in.Name], ids[need])
			if ids[need] == "" {
				e.t.Errorf("helmfile: %s needs %s, which is not in %s", in.Name, need, file)
			}
		}
		for _, name := range in.Values {
			e.addValues(r, e.file(name))
		}
		for _, hook := range in.Hooks {
			if script := hook.Args[len(hook.Args)-1]; path.Base(script) == "apply-namespaces.sh" && e.has(script) {
				e.addNamespaces(e.file(path.Dir(script)+"/namespaces.yaml"), "")
			}
		}
		if strings.HasPrefix(in.Chart, "./") {
			e.addLocalChart(in.Name, in.Chart)
			continue
		}
		r.Chart = in.Chart
		r.Version = in.Version
		for _, repository := range state.Repositories {
			if name, found := strings.CutPrefix(in.Chart, repository.Name+"/"); found {
				r.Chart = repository.URL + "/" + name
			}
		}
	}
}

type sveltosObject struct {
	resource
	Spec struct {
		StopMatchingBehavior string
		DependsOn            []string
		PolicyRefs           []objectRef
		HelmCharts           []struct {
			RepositoryURL, RepositoryName, ChartName, ChartVersion, ReleaseName, ReleaseNamespace string
			ValuesFrom                                                                            []objectRef
		}
	}
}

func (e *reading) sveltos() {
	objects := map[string]sveltosObject{}
	for _, text := range e.kustomized() {
		for _, o := range documents[sveltosObject](e, text) {
			objects[o.id()] = o
		}
	}
	content := func(ref objectRef) string {
		data := slices.Collect(maps.Values(objects[ref.id()].Data))
		if len(data) != 1 || len(data[0]) > 1<<20 {
			e.t.Fatalf("sveltos: %s must exist, with one key of up to 1 MiB", ref.id())
		}
		return data[0]
	}
	for _, o := range objects {
		if o.Kind != "ClusterProfile" {
			continue
		}
		_, name, _ := strings.Cut(o.Metadata.Name, ".")
		for _, need := range o.Spec.DependsOn {
			if _, found := objects[objectRef{Kind: o.Kind, Name: need}.id()]; !found {
				e.t.Errorf("sveltos: %s depends on the missing %s", name, need)
			}
			_, need, _ = strings.Cut(need, ".")
			e.after[name] = append(e.after[name], need)
		}
		for _, chart := range o.Spec.HelmCharts {
			r := e.release(chart.ReleaseName, chart.ReleaseNamespace)
			r.Chart = chart.RepositoryURL + "/" + strings.TrimPrefix(chart.ChartName, chart.RepositoryName+"/")
			r.Version = chart.ChartVersion
			for _, ref := range chart.ValuesFrom {
				e.addValues(r, content(ref))
			}
		}
		// Plain objects have no release, and so no namespace but their own.
		var r *installed
		for _, step := range e.b.Releases() {
			if step.Name == name && o.Spec.HelmCharts == nil {
				r = e.release(name, step.Namespace)
			}
		}
		for _, ref := range o.Spec.PolicyRefs {
			if o.Spec.StopMatchingBehavior == "LeavePolicies" {
				e.addNamespaces(content(ref), "")
			} else {
				e.addObjects(r, content(ref))
			}
		}
	}
}
