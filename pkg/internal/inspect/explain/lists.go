package explain

import (
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// listsOf explains each item of the lists that shape a component's values and objects, in the order of their effect.
func listsOf(r *resolve.Recipe, ref *spec.Ref, p plan.Plan) []Value {
	values := itemsOf(yml.Keys("valuesFiles"), valuesFilesOf(r, ref))
	appended := ref.Node.Get("append")
	appended.Walk(func(path yml.Path, n *yml.Node) bool {
		for i, value := range itemsOf(slices.Concat(yml.Keys("append"), path), n.List()) {
			value.unasked = true
			value.place = appended.PlaceOf(append(slices.Clip(path), yml.Index(i)))
			values = append(values, value)
		}
		return n.Is(yml.Map)
	})
	values = append(values, itemsOf(yml.Keys("valuesFrom"), ref.Node.Get("valuesFrom").List())...)
	if files := history(ref.Node, yml.Keys("patches")); len(files) > 0 && !files[0].IsEmpty() {
		values = append(values, newValue("patches", files))
	}
	release, _ := p.Release(ref.Name)
	return slices.Concat(values, patchTargets(release.Patches()), gatesOf(p, ref.Name))
}

// gatesOf explains a component's gates as they are in force, each at the line that asks for it.
func gatesOf(p plan.Plan, component string) []Value {
	var gates []*yml.Node
	for _, r := range p.Releases {
		if r.Component != component {
			continue
		}
		for _, gate := range r.WaitFor {
			gates = append(gates, yml.NewMap(gate.Pos, yml.From(gate.Spec()).Fields...))
		}
	}
	return itemsOf(yml.Keys("waitFor"), gates)
}

func itemsOf(list yml.Path, items []*yml.Node) []Value {
	var values []Value
	for i, item := range items {
		path := append(slices.Clip(list), yml.Index(i))
		values = append(values, newValue(path.String(), []*yml.Node{item}))
	}
	return values
}

// valuesFilesOf reads the entries themselves, since merging turns their files into overrides.
func valuesFilesOf(r *resolve.Recipe, ref *spec.Ref) []*yml.Node {
	files := ref.Node.Get("valuesFiles").List()
	for _, entry := range entriesOf(r, ref.Name) {
		files = slices.Concat(files, entry.Node.Get("valuesFiles").List())
	}
	return files
}

// patchTargets says what each patch of a chart is for. What it sets is at its line.
func patchTargets(patches []plan.Patch) []Value {
	var targets []*yml.Node
	for _, patch := range patches {
		target := patch.Target
		if target == nil {
			named := kube.Object{Node: yml.ParseOne(&diag.Source{Text: patch.Text}, &diag.List{})}
			target = &plan.PatchTarget{Kind: named.Kind(), Name: named.Name(), Namespace: named.Namespace()}
		}
		targets = append(targets, yml.NewMap(patch.Pos, yml.From(target).Fields...))
	}
	return itemsOf(yml.Keys("patchTargets"), targets)
}
