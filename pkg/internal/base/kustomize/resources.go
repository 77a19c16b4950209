package kustomize

import (
	"cmp"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// resourceSet is objects as Kustomize holds them. Each starts as its type and metadata, which is all
// that a target reads, so that a chart's large CRDs cost nothing unless a patch matches them.
type resourceSet struct {
	factory *resource.Factory
	objects []kube.Object
	// maps are as many as it takes for each to hold no identity twice.
	maps    []resmap.ResMap
	indexOf map[*resource.Resource]int
	isWhole map[*resource.Resource]bool
}

func newResourceSet(objects []kube.Object) *resourceSet {
	s := &resourceSet{
		factory: newFactory(),
		objects: objects,
		indexOf: map[*resource.Resource]int{},
		isWhole: map[*resource.Resource]bool{},
	}
	// Hooks go last, so that the ordinary objects stay together and see each other's new names.
	for _, hooks := range []bool{false, true} {
		for i, o := range objects {
			if isHook := len(o.Hooks()) > 0; isHook == hooks {
				s.add(i)
			}
		}
	}
	return s
}

func (s *resourceSet) add(index int) {
	var head *yml.Node
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		head = head.With(key, s.objects[index].Node.Get(key))
	}
	r := &resource.Resource{RNode: *toRNode(head)}
	s.indexOf[r] = index
	for _, m := range s.maps {
		if m.Append(r) == nil {
			return
		}
	}
	m := resmap.New()
	_ = m.Append(r) // it is empty
	s.maps = append(s.maps, m)
}

func toRNode(n *yml.Node) *kyaml.RNode { return kyaml.MustParse(string(yml.Encode(n))) }

func (s *resourceSet) makeWhole(r *resource.Resource) {
	if !s.isWhole[r] {
		s.isWhole[r] = true
		r.RNode = *toRNode(s.objects[s.indexOf[r]].Node)
	}
}

// apply runs one patch, and reports whether that gave an object another identity.
func (s *resourceSet) apply(patch onePatch) (edits []Edit, renamed bool, err error) {
	for _, m := range s.maps {
		matched, err := patch.matches(m)
		if err != nil {
			return nil, false, err
		}
		if len(matched) == 0 {
			continue
		}
		var before []string
		for _, r := range matched {
			s.makeWhole(r)
			before = append(before, r.CurId().String())
		}
		if err := s.transform(m, patch); err != nil {
			return nil, false, err
		}
		for i, r := range matched {
			after, err := nodeOf(r)
			if err != nil {
				return nil, false, err
			}
			edits = append(edits, Edit{Index: s.indexOf[r], After: after})
			renamed = renamed || after != nil && r.CurId().String() != before[i]
		}
	}
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Index, b.Index) })
	return edits, renamed, nil
}

func (s *resourceSet) transform(m resmap.ResMap, patch onePatch) error {
	transformer, err := newTransformer(patch.Patch, s.factory)
	if err != nil {
		return err
	}
	if err := transformer.Transform(m); err != nil {
		return err
	}
	m.DropEmpties()
	return nil
}

// nodeOf returns a resource as Kustomize would print it, or nil if it would not.
func nodeOf(r *resource.Resource) (*yml.Node, error) {
	if r.IsNilOrEmpty() || isLocal(r) {
		return nil, nil
	}
	printed := r.DeepCopy()
	printed.RemoveBuildAnnotations()
	text, err := printed.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var d diag.List
	node := yml.ParseJSON(string(text), diag.Pos{}, &d)
	if !d.HasErrors() {
		kube.ChartObjects([]*yml.Node{node}, &d)
	}
	if d.HasErrors() {
		return nil, errors.New("after the patch, " + d[0].Message)
	}
	return node, nil
}

func isLocal(r *resource.Resource) bool {
	value, marked := r.GetAnnotations()[konfig.IgnoredByKustomizeAnnotation]
	return marked && value != "false"
}

// followRenames returns the objects that refer to a renamed one, which Kustomize corrects at the end of a build.
func (s *resourceSet) followRenames() ([]Edit, error) {
	var edits []Edit
	for _, m := range s.maps {
		named := slices.DeleteFunc(m.Resources(), func(r *resource.Resource) bool {
			return r.GetName() == "" || isLocal(r)
		})
		built, err := s.rebuild(named)
		if err != nil {
			return nil, err
		}
		for i, r := range named {
			before, _ := nodeOf(r) // it has just been built
			after, err := nodeOf(built[i])
			if err != nil {
				return nil, err
			}
			if !yml.Equal(before, after) {
				edits = append(edits, Edit{Index: s.indexOf[r], After: after})
			}
		}
	}
	return edits, nil
}

// rebuild runs a build on resources, whose annotations hold their earlier names. It keeps their order.
func (s *resourceSet) rebuild(resources []*resource.Resource) ([]*resource.Resource, error) {
	var text []byte
	for _, r := range resources {
		s.makeWhole(r)
		text = append(text, "---\n"+r.MustString()...)
	}
	files := filesys.MakeFsInMemory()
	_ = files.WriteFile("/objects.yaml", text) // memory does not fail
	_ = files.WriteFile("/kustomization.yaml", []byte("resources: [objects.yaml]"))
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/")
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}
