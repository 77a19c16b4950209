package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/compile/template"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

const (
	defaultTimeout = spec.Duration(10 * time.Minute)
	defaultRetries = 5
)

// component plans the releases of one component.
type component struct {
	recipe     *resolve.Recipe
	ref        *spec.Ref
	entry      *spec.Component
	flags      *flags
	base       BaseFunc
	references References
	// values are the component's final values, the dynamic ones included.
	values *yml.Node
	d      *diag.List
}

func (c *component) releases() []*Release {
	c.resolveValues()
	c.runValidations()

	var releases []*Release
	if quota := c.criticalPodsQuota(); len(c.ref.PreManifestFiles) > 0 || quota != nil {
		pre := c.release(Pre)
		c.addManifests(pre, "preManifestFiles")
		pre.Add("gke-critical-pods-quota.yaml", quota)
		c.guardDrift(pre)
		releases = append(releases, pre)
	}
	main := c.release(Main)
	main.LaterImages = c.entry.LaterImages
	main.MovedFrom = c.movedFrom()
	main.PodSecurity = c.entry.PodSecurity
	main.Creates = c.entry.Creates
	if len(c.entry.ValueOverrideKeys) > 0 {
		main.Alias = c.entry.ValueOverrideKeys[0]
	}
	releases = append(releases, main)
	switch {
	case c.ref.Type == spec.TypeKustomize:
		main.Add("manifest.yaml", c.kustomize())
	case c.ref.Source == "":
		c.addManifests(main, "manifestFiles")
	default:
		main.Chart = c.chart()
		main.OwnsCRDs = c.entry.OwnsCRDs
		main.Values, main.ClusterValues = c.splitDynamic()
		main.SchedulingPaths = c.schedulingPaths()
		main.ManifestValues = c.manifestValues()
		if len(c.ref.ManifestFiles) > 0 {
			post := c.release(Post)
			c.addManifests(post, "manifestFiles")
			releases = append(releases, post)
		}
	}
	if main.Chart == nil {
		c.refuseIdleValues()
	}
	for _, r := range releases {
		c.checkNamespaceNames(r)
	}
	return releases
}

func (c *component) release(phase Phase) *Release {
	r := &Release{
		Name: c.ref.Name, Component: c.ref.Name, Phase: phase, Namespace: namespaceOf(c.ref),
		Wait: true, Timeout: defaultTimeout, Retries: defaultRetries, Waivers: c.ref.Waivers, Inputs: c.values, Ref: c.ref, Entry: c.entry,
	}
	if phase != Main {
		r.Name += "-" + string(phase)
	} else if install := c.entry.Install; install != nil {
		r.Timeout = cmp.Or(install.Timeout, r.Timeout)
		r.Wait = install.Wait == nil || *install.Wait
		if install.Retries != nil {
			r.Retries = *install.Retries
		}
	}
	return r
}

func (c *component) addManifests(r *Release, field string) {
	seen := map[string]bool{}
	for _, file := range c.ref.Node.Get(field).List() {
		src := c.recipe.Catalog.Files.Text(file.Text, file.Pos, c.d)
		if src == nil || seen[src.Name] {
			continue
		}
		seen[src.Name] = true
		context := template.Context{
			Component: c.ref.Name, Values: c.values, Release: r.Name, Namespace: r.Namespace,
			ChartName: cmp.Or(c.ref.Chart, c.ref.Name), ChartVersion: cmp.Or(strings.TrimPrefix(c.ref.Version, "v"), "0.1.0"),
		}
		rendered := c.render(src, context)
		objects := slices.Clone(rendered.objects)
		c.d.Add(rendered.diagnostics)
		if !rendered.diagnostics.HasErrors() {
			c.refuseRenderedDynamic(src, context, objects)
		}
		if !template.IsRaw(src) && strings.Contains(src.Text, referenceStart) {
			for i := range objects {
				objects[i].Node = c.references.Expand(objects[i].Node, c.d)
			}
		}
		before := len(r.Manifests)
		r.Add(path.Base(file.Text), objects)
		if len(r.Manifests) > before {
			r.Manifests[before].origin = rendered
		}
	}
}

// Add gives a release the objects of one file. Namespaces are taken out, because a chart cannot
// create the namespace that its release is stored in.
func (r *Release) Add(name string, objects []kube.Object) {
	m := Manifest{Name: name}
	for _, o := range objects {
		if o.IsNamespace() {
			r.Namespaces = append(r.Namespaces, o.WithAnnotation(kube.PolicyAnnotation, "keep"))
		} else {
			m.Objects = append(m.Objects, o)
		}
	}
	if len(m.Objects) > 0 {
		r.Manifests = append(r.Manifests, m)
	}
}

// guardDrift refuses a pre-manifest that prepares a namespace in which the component does not run.
func (c *component) guardDrift(pre *Release) {
	for _, namespace := range pre.Namespaces {
		if namespace.Name() != pre.Namespace {
			c.d.Errorf(namespace.Node.At("metadata", "name"), "the pre-manifest declares Namespace %s, but %s is installed into %s",
				namespace.Name(), c.ref.Name, pre.Namespace).
				WithNote(c.ref.At("namespace"), "the component's namespace is set here").
				WithHint(`write name: "{{ .Release.Namespace }}", so that the two cannot drift apart`)
		}
	}
}

// checkNamespaceNames keeps a name that no cluster would take out of the scripts' lists of namespaces.
func (c *component) checkNamespaceNames(r *Release) {
	for _, namespace := range r.Namespaces {
		if !kube.IsLabel(namespace.Name()) {
			c.d.Errorf(namespace.Node.At("metadata", "name"), "%q cannot name a namespace", namespace.Name()).
				WithHint("use up to 63 lower-case letters, digits and dashes")
		}
	}
}
