package bundle_test

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/bundle"
)

// tree is values or an object, of any shape.
type tree = map[string]any

// installed is one release as an engine sees it. A chart in the bundle is known by its Objects.
type installed struct {
	Namespace, Chart, Version string
	Values                    tree
	Objects                   map[string]tree
}

type metadata struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}

type resource struct {
	Kind     string
	Metadata metadata
	Data     map[string]string
}

func (r resource) id() string { return r.Kind + "/" + r.Metadata.Namespace + "/" + r.Metadata.Name }

// reading is what an engine would make of a bundle's files, found without aicr's own readers.
type reading struct {
	t          *testing.T
	cache      *sync.Map
	b          *bundle.Bundle
	paths      []string
	releases   map[string]*installed
	namespaces map[string]map[string]string
	after      map[string][]string
}

func readAsEngine(t *testing.T, cache *sync.Map, b *bundle.Bundle) *reading {
	e := &reading{
		t:          t,
		cache:      cache,
		b:          b,
		paths:      b.Paths(),
		releases:   map[string]*installed{},
		namespaces: map[string]map[string]string{},
		after:      map[string][]string{},
	}
	readers := map[string]func(){
		"helm":        e.helm,
		"argocd":      e.argocd,
		"argocd-helm": e.argocdHelm,
		"flux":        e.flux,
		"helmfile":    e.helmfile,
		"sveltos":     e.sveltos,
	}
	readers[b.Deployer()]()
	return e
}

// cached shares its results, so no caller may change one.
func cached[T any](e *reading, text string, compute func() T) T {
	type key struct{ text string } // a type of its own for each T
	found, ok := e.cache.Load(key{text: text})
	if !ok {
		found, _ = e.cache.LoadOrStore(key{text: text}, compute())
	}
	return found.(T)
}

func documents[T any](e *reading, text string) []T {
	return cached(e, text, func() (all []T) {
		for part := range strings.SplitSeq("\n"+text, "\n---\n") {
			var doc *T
			must(e.t, yaml.Unmarshal([]byte(strings.TrimSuffix(part, "\n")+"\n"), &doc))
			if doc != nil {
				all = append(all, *doc)
			}
		}
		return all
	})
}

func (e *reading) has(name string) bool { return slices.Contains(e.paths, path.Clean(name)) }

func (e *reading) file(name string) string {
	if !e.has(name) {
		e.t.Fatalf("%s: %s is referred to, but missing", e.b.Deployer(), name)
	}
	return string(e.b.File(path.Clean(name)))
}

// fromGit turns a path in a Git repository into one in the bundle.
func (e *reading) fromGit(url, name string) string {
	rest, found := strings.CutPrefix(path.Clean(name)+"/", gitPath+"/")
	if url != gitURL || !found {
		e.t.Fatalf("%s: %s in %q is outside the bundle", e.b.Deployer(), name, url)
	}
	return path.Clean(rest)
}

func (e *reading) waitsFor(name, need string, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	return slices.ContainsFunc(e.after[name], func(other string) bool {
		return other == need || e.waitsFor(other, need, seen)
	})
}

func (e *reading) release(name, namespace string) *installed {
	if e.releases[name] != nil {
		e.t.Errorf("%s: %s is installed twice", e.b.Deployer(), name)
	}
	e.releases[name] = &installed{Namespace: namespace, Values: tree{}, Objects: map[string]tree{}}
	return e.releases[name]
}

// merged is how Helm joins values files: a null stays.
func merged(under, over tree) tree {
	out := maps.Clone(under)
	for key, value := range over {
		below, wasMap := out[key].(tree)
		if above, isMap := value.(tree); isMap && wasMap {
			value = merged(below, above)
		}
		out[key] = value
	}
	return out
}

func (e *reading) addValues(r *installed, text string) {
	for _, doc := range documents[tree](e, text) {
		r.Values = merged(r.Values, doc)
	}
}

// addNamespaces leaves out the annotation by which a format keeps a Namespace, and insists on it.
func (e *reading) addNamespaces(text, keeper string) {
	for _, o := range documents[resource](e, text) {
		if keeper != "" && o.Metadata.Annotations[keeper] == "" {
			e.t.Errorf("%s: %s would be pruned", e.b.Deployer(), o.id())
		}
		if e.namespaces[o.id()] != nil && !strings.HasPrefix(e.b.Deployer(), "helm") {
			e.t.Errorf("%s: %s has two owners", e.b.Deployer(), o.id())
		}
		fields := map[string]string{}
		maps.Copy(fields, e.namespaces[o.id()])
		for key, value := range o.Metadata.Labels {
			fields["label "+key] = value
		}
		for key, value := range o.Metadata.Annotations {
			fields["annotation "+key] = value
		}
		delete(fields, "annotation "+keeper)
		delete(fields, "annotation argocd.argoproj.io/compare-options")
		e.namespaces[o.id()] = fields
	}
}

// addObjects takes the release's namespace to be the same whether it is written or implied.
func (e *reading) addObjects(r *installed, text string) {
	headers := documents[resource](e, text)
	for i, o := range documents[tree](e, text) {
		header := headers[i]
		if header.Metadata.Namespace == "" || header.Metadata.Namespace == r.Namespace {
			header.Metadata.Namespace = ""
			o = merged(o, tree{"metadata": tree{"namespace": ""}})
		}
		r.Objects[header.id()] = o
	}
}

// render runs Helm's engine on an archive, or on the files of a folder that keep accepts.
func (e *reading) render(dir, name, namespace string, values tree, keep func(string) bool) string {
	var files []*loader.BufferedFile
	key := fmt.Appendln(nil, name, namespace, values)
	for _, p := range e.paths {
		if rest, found := strings.CutPrefix(p, dir+"/"); (found || dir == "." || p == dir) && keep(rest) {
			files = append(files, &loader.BufferedFile{Name: rest, Data: e.b.File(p)})
			key = append(append(key, rest...), e.b.File(p)...)
		}
	}
	return cached(e, string(key), func() string {
		var err error
		if e.has(dir) {
			files, err = loader.LoadArchiveFiles(bytes.NewReader(e.b.File(dir)))
			must(e.t, err)
		}
		chart, err := loader.LoadFiles(files)
		must(e.t, err)
		release := chartutil.ReleaseOptions{Name: name, Namespace: namespace}
		top, err := chartutil.ToRenderValues(chart, values, release, nil)
		must(e.t, err)
		out, err := engine.Render(chart, top)
		must(e.t, err)
		return strings.Join(slices.Sorted(maps.Values(out)), "\n---\n")
	})
}

// addLocalChart must follow the release's values.
func (e *reading) addLocalChart(name, dir string) {
	r := e.releases[name]
	e.addObjects(r, e.render(path.Clean(dir), name, r.Namespace, r.Values, func(file string) bool {
		return path.Ext(file) != ".sh" && !slices.Contains([]string{"application.yaml", "helmrelease.yaml"}, file)
	}))
}

// variables returns the quoted data of a script.
func (e *reading) variables(name string) map[string]string {
	text := e.file(name)
	return cached(e, text, func() map[string]string {
		found := map[string]string{}
		for _, m := range regexp.MustCompile(`(\w+)='([^']*)'`).FindAllStringSubmatch(text, -1) {
			found[m[1]] = m[2]
		}
		return found
	})
}

var (
	// helmUpgrade finds the release, chart and namespace in an install.sh.
	helmUpgrade = regexp.MustCompile(`helm upgrade --install '([^']*)' +'?([^' ]*).* --namespace '([^']*)'`)
	needLabel   = regexp.MustCompile(`needs\.bundle\.aicr/([^=]*)=true`)
)

func (e *reading) helm() {
	for _, script := range e.paths {
		dir, base := path.Split(script)
		if base != "install.sh" {
			continue
		}
		text := strings.ReplaceAll(e.file(script), "\\\n", "")
		command := helmUpgrade.FindStringSubmatch(text)
		name := command[1]
		r := e.release(name, command[3])
		for _, label := range needLabel.FindAllStringSubmatch(text, -1) {
			e.after[name] = append(e.after[name], label[1])
		}
		if e.has(dir + "namespaces.yaml") {
			e.addNamespaces(e.file(dir+"namespaces.yaml"), "")
		}
		if e.has(dir + "values.yaml") {
			e.addValues(r, e.file(dir+"values.yaml"))
			e.addValues(r, e.file(dir+"cluster-values.yaml"))
		}
		if !e.has(dir + "upstream.env") {
			e.addLocalChart(name, dir+command[2])
			continue
		}
		env := e.variables(dir + "upstream.env")
		r.Chart = strings.TrimPrefix(strings.TrimRight(env["REPO"], "/")+"/"+env["CHART"], "/")
		r.Version = env["VERSION"]
	}
}
