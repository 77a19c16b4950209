// Package sveltos writes a plan as Sveltos ClusterProfiles, one for each release.
package sveltos

import (
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const (
	profileFile = "clusterprofile.yaml"
	contentFile = "configmaps.yaml"
	objectsKey  = "objects.yaml"
)

const instructions = "## Use\n\nApply this folder to the management cluster. Nothing is installed there.\n\n" +
	"```sh\nkubectl apply --server-side -k .\n```\n\n" +
	"A `" + layout.EditableConfigMapFile + "` holds values for these clusters alone, and is the one kind of file that you may edit.\n"

// Target is the sveltos deployer.
type Target struct {
	// ClusterSelector picks the clusters, in Kubernetes' selector syntax.
	ClusterSelector string
	// Namespace holds the ConfigMaps, on the management cluster.
	Namespace string
}

// step is the objects for one release while they are built.
type step struct {
	Target
	*plan.Release
	plan     *plan.Plan
	selector selector
	content  []any
	d        *diag.List
}

// Emit implements layout.Target.
func (t Target) Emit(p *plan.Plan, d *diag.List) fileset.Set {
	if !kube.IsLabel(t.Namespace) {
		d.Errorf(diag.At("--sveltos-namespace "+t.Namespace), "%q cannot name a namespace", t.Namespace)
	}
	files := fileset.Set{}
	clusters := parseSelector(t.ClusterSelector, d)
	scopes := kube.NewScopes()
	var resources []string
	for _, r := range layout.NamespacesOnce(p).Releases {
		s := &step{Target: t, Release: r, plan: p, selector: clusters, d: d}
		add := func(name string, objects ...any) {
			if len(objects) > 0 {
				files.Add(r.Folder+"/"+name, yml.Marshal(objects...))
				resources = append(resources, r.Folder+"/"+name)
			}
		}
		profiles := s.profiles(scopes)
		add(contentFile, s.content...)
		if !r.ClusterValues.IsEmpty() {
			add(layout.EditableConfigMapFile, layout.ValuesConfigMap(s.configMapHeader("cluster-values"), r, r.ClusterValues, d))
		}
		add(profileFile, profiles...)
	}
	files.Add("kustomization.yaml", layout.Kustomization(resources))
	files.Add("README.md", layout.Readme(p, instructions))
	return files
}

// name joins with a dot, which no bundle's name has, so that two bundles never share an owner.
func (s *step) name(parts ...string) string {
	return layout.Shorten(s.plan.Name + "." + strings.Join(parts, "."))
}

func (s *step) configMapHeader(part string) layout.Header {
	return layout.NewHeader(s.plan, "v1", "ConfigMap", s.Target.Namespace, s.name(s.Name, part))
}

func (s *step) profiles(scopes kube.Scopes) []any {
	main := s.newProfile(s.name(s.Name))
	for _, name := range s.Needs {
		main.Spec.DependsOn = append(main.Spec.DependsOn, s.name(name))
	}
	if s.Chart != nil {
		main.Spec.HelmCharts = []helmChart{s.helmChart()}
	} else {
		objects := s.objects(scopes)
		main.Spec.PolicyRefs = s.policyRefs(s.Name+".objects", objects)
		main.Spec.ValidateHealths = s.healthChecks(objects)
	}
	for _, name := range s.Declares {
		main.Spec.DependsOn = append(main.Spec.DependsOn, s.name("namespace", name))
	}
	var profiles []any
	// Sveltos deletes what leaves a profile, so a Namespace has its own, which leaves it when it goes.
	for _, namespace := range s.Namespaces {
		part := "namespace." + namespace.Name()
		own := s.newProfile(s.name(part))
		own.Spec.PolicyRefs = s.policyRefs(part, []kube.Object{namespace})
		own.Spec.StopMatchingBehavior = "LeavePolicies"
		profiles = append(profiles, own)
	}
	return append(profiles, main)
}

// objects returns the release's manifests as Helm would send them.
func (s *step) objects(scopes kube.Scopes) []kube.Object {
	var objects []kube.Object
	for _, m := range s.Manifests {
		objects = append(objects, m.Objects...)
	}
	kube.SortForInstall(objects)
	for i, o := range objects {
		scopes.Learn(o.Defines())
		if len(o.Hooks()) > 0 {
			s.d.Errorf(o.Node.At("metadata", "annotations"), "Sveltos would apply the Helm hook %s %s at once, as an ordinary object", o.Kind(), o.Name()).
				WithHint("put it in a chart, or remove it")
		}
		if o.Annotation(kube.PolicyAnnotation) == "keep" {
			s.d.Warnf(o.Node.At("metadata", "annotations"), "Sveltos ignores Helm's keep, and deletes %s %s when it leaves the profile", o.Kind(), o.Name()).
				WithHint("put it in a chart")
		}
		objects[i] = scopes.Place(o, s.Release.Namespace)
	}
	return objects
}

// policyRefs stores objects in as few ConfigMaps as hold them, each with one key, since Sveltos
// reads keys in no fixed order.
func (s *step) policyRefs(part string, objects []kube.Object) []reference {
	var chunks []string
	for _, o := range objects {
		text := "---\n" + string(kube.Encode([]kube.Object{o}))
		last := len(chunks) - 1
		if len(text) > layout.MaxConfigMapData {
			s.d.Errorf(o.Node.Pos, "%s %s takes %d KiB, more than a ConfigMap holds", o.Kind(), o.Name(), len(text)>>10).WithHint("install it from a chart")
		} else if last >= 0 && len(chunks[last])+len(text) <= layout.MaxConfigMapData {
			chunks[last] += text
		} else {
			chunks = append(chunks, text)
		}
	}
	var refs []reference
	for i, chunk := range chunks {
		header := layout.NewHeader(s.plan, "v1", "ConfigMap", s.Target.Namespace, s.name(part+"-"+strconv.Itoa(i)))
		s.content = append(s.content, layout.ConfigMap{Header: header, Data: map[string]string{objectsKey: chunk}})
		refs = append(refs, reference{"ConfigMap", header.Metadata.Namespace, header.Metadata.Name, "Remote"})
	}
	return refs
}

// Read implements layout.Reader.
func (Target) Read(s layout.Stored, r *plan.Release, d *diag.List) {
	if r.Chart != nil {
		r.Values, r.ClusterValues = s.EmbeddedValues(r.Folder+"/"+contentFile, d), s.EmbeddedValues(r.Folder+"/"+layout.EditableConfigMapFile, d)
	}
	for _, configMap := range s.Objects(r.Folder+"/"+contentFile, d) {
		r.Add(contentFile, kube.Objects(layout.Embedded(configMap, objectsKey, d), d))
	}
}
