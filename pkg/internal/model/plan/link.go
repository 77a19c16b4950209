package plan

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	// maxFolders keeps folder numbers at three digits, so that they sort.
	maxFolders     = 999
	maxReleaseName = 53
)

func checkNames(releases []*Release, d *diag.List) {
	if len(releases) > maxFolders {
		d.Errorf(releases[maxFolders].Ref.At("name"), "the bundle needs %d folders, over the limit of %d", len(releases), maxFolders).
			WithHint("pre and post manifests take a folder each; split the recipe")
	}
	byName := map[string]*Release{}
	for _, r := range releases {
		if len(r.Name) > maxReleaseName {
			d.Errorf(r.Ref.At("name"), "the release name %s has %d characters, over Helm's limit of %d", r.Name, len(r.Name), maxReleaseName).
				WithHint("shorten the component's name")
		}
		if other := byName[r.Name]; other != nil {
			d.Errorf(r.Ref.At("name"), "components %s and %s both need the release name %s", other.Component, r.Component, r.Name).
				WithNote(other.Ref.At("name"), "the other is here").WithHint("rename one; -pre and -post name the releases of a component's manifests")
		}
		byName[r.Name] = r
	}
}

// Link works out what each release needs, and which ones must create their namespace. It is run
// again when Namespaces have been added.
func (p *Plan) Link(d *diag.List) {
	last := map[string]string{}
	declaredBy := map[string]*Release{}
	declarations := map[string][]kube.Object{}
	for _, r := range p.Releases {
		r.Needs = nil
		if previous := last[r.Component]; previous != "" {
			r.Needs = []string{previous}
		} else {
			for _, dependency := range r.Ref.DependencyRefs {
				r.need(last[dependency])
			}
		}
		last[r.Component] = r.Name

		for _, namespace := range r.Namespaces {
			name := namespace.Name()
			for _, earlier := range declarations[name] {
				checkAgreement(earlier, namespace, d)
			}
			declarations[name] = append(declarations[name], namespace)
			if declaredBy[name] == nil {
				declaredBy[name] = r
			}
		}
		r.Namespaces, r.Declares = MergeNamespaces(r.Namespaces)
		owner := declaredBy[r.Namespace]
		r.CreateNamespace = owner == nil
		if owner != nil && owner.Component != r.Component {
			r.need(owner.Name)
		}
	}
}

func (r *Release) need(name string) {
	if name != "" && !slices.Contains(r.Needs, name) {
		r.Needs = append(r.Needs, name)
	}
}

// checkAgreement refuses two declarations of a Namespace that would conflict when applied.
func checkAgreement(earlier, later kube.Object, d *diag.List) {
	for _, field := range []string{"labels", "annotations"} {
		for _, f := range later.Node.Get("metadata", field).Entries() {
			if other := earlier.Node.Get("metadata", field, f.Key); other != nil && !yml.Equal(other, f.Value) {
				d.Errorf(f.Value.Pos, "Namespace %s is declared twice, with different values for %s", later.Name(), f.Key).
					WithNote(other.Pos, "the other is here").WithHint("give each component a namespace of its own, or make the two agree")
			}
		}
	}
}

// MergeNamespaces joins declarations of one name, since the second apply would undo the first.
func MergeNamespaces(namespaces []kube.Object) (merged []kube.Object, names []string) {
	for _, namespace := range namespaces {
		if i := slices.Index(names, namespace.Name()); i >= 0 {
			merged[i].Node = yml.Merge(merged[i].Node, namespace.Node)
		} else {
			merged = append(merged, namespace)
			names = append(names, namespace.Name())
		}
	}
	return merged, names
}
