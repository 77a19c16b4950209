package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/compile/resolve"
	"github.com/aicr/aicr/pkg/internal/deployer"
	"github.com/aicr/aicr/pkg/internal/deployer/all"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// ignoredFields reports what a recipe asks for and a deployer does not do. What comes from the built-in
// catalog is exempt, since that serves every deployer and is not the user's to change.
type ignoredFields struct {
	recipe *resolve.Recipe
	chosen deployer.Deployer
	d      *diag.List
}

func warnIgnoredFields(r *resolve.Recipe, p plan.Plan, chosen deployer.Deployer, d *diag.List) {
	f := ignoredFields{recipe: r, chosen: chosen, d: d}
	for _, release := range p.Releases {
		if release.Phase == plan.Main {
			f.checkDelivery(release)
			f.checkInstall(release)
		}
		f.checkGates(release)
	}
	f.checkMachine(p.Machine)
}

// checkDelivery passes over the choices that every deployer meets, such as `hooks: keep`.
func (f ignoredFields) checkDelivery(r plan.Release) {
	renders := func(other deployer.Deployer) bool { return other.Renders }
	if r.SyncMode == spec.SyncOneTime {
		f.warn(f.usersField(r, "syncMode"), "syncMode: one-time", renders)
	}
	if r.Hooks == "drop" {
		f.warn(f.usersField(r, "hooks"), "hooks: drop", renders)
	}
	if r.Bootstrap {
		f.warn(f.usersField(r, "bootstrap"), "bootstrap", func(other deployer.Deployer) bool { return other.Inlines })
	}
}

// checkInstall only remarks, since the same objects are installed either way.
func (f ignoredFields) checkInstall(r plan.Release) {
	for _, field := range f.chosen.IgnoresInstall {
		value := f.usersField(r, "install", field)
		if value != nil && !value.IsTrue() {
			f.d.Infof(value.Pos, "install.%s has no effect on the %s deployer", field, f.chosen.Name)
		}
	}
}

func (f ignoredFields) checkGates(r plan.Release) {
	for _, gate := range r.WaitFor {
		if f.chosen.GateLimit == nil || f.isBuiltinGate(r, gate) {
			continue
		}
		if limit := f.chosen.GateLimit(r, gate); limit != nil {
			f.d.Warnf(gate.Pos, "the %s deployer does not wait until %s: %s", f.chosen.Name, gate, limit.Reason).
				WithHint("%s", limit.Hint)
		} else if _, hasChart := r.Chart(); hasChart && f.chosen.GatesOwnObjects {
			const message = "the %s deployer waits for %s/%s only if the chart of %s holds it"
			f.d.Infof(gate.Pos, message, f.chosen.Name, gate.Kind, gate.Name, r.Name).WithHint("`aicr check` tells")
		}
	}
}

// isBuiltinGate goes by value and not by place, since a user's entry may repeat what the built-in one says.
func (f ignoredFields) isBuiltinGate(r plan.Release, gate plan.Gate) bool {
	isSame := func(other spec.Gate) bool {
		return other.IfNodes == gate.IfNodes && plan.NewGate(other).String() == gate.String()
	}
	for entry := f.recipe.Catalog.Entry(r.Component); entry != nil; entry = entry.Replaces {
		if catalog.IsBuiltin(entry.At().File()) && slices.ContainsFunc(entry.WaitFor, isSame) {
			return true
		}
	}
	return false
}

// usersField returns a field of a component or else of its registry entry, unless the built-in catalog says the same.
func (f ignoredFields) usersField(r plan.Release, keys ...string) *yml.Node {
	entry := f.recipe.Catalog.Entry(r.Component)
	value := cmp.Or(r.Fields.Get(keys...), entry.Node.Get(keys...))
	if value.IsEmpty() || catalog.IsBuiltin(value.Pos.File()) {
		return nil
	}
	for ; entry != nil; entry = entry.Replaces {
		if catalog.IsBuiltin(entry.At().File()) && yml.Equal(entry.Node.Get(keys...), value) {
			return nil
		}
	}
	return value
}

func (f ignoredFields) checkMachine(machine spec.Machine) {
	writesMachine := func(other deployer.Deployer) bool { return other.WritesMachine }
	for _, field := range machine.Node.Entries() {
		f.warn(firstAddition(field.Value, f.builtinMachineFields(field.Key)), "machine."+field.Key, writesMachine)
	}
}

// firstAddition returns the first item of a list, or value of a map, that none of the built-in ones has.
// It goes by value and not by place, since a recipe file repeats what the built-in catalog says.
func firstAddition(field *yml.Node, builtin []*yml.Node) *yml.Node {
	for _, item := range field.List() {
		isItem := func(other *yml.Node) bool { return yml.Equal(other, item) }
		has := func(list *yml.Node) bool { return slices.ContainsFunc(list.List(), isItem) }
		if !slices.ContainsFunc(builtin, has) {
			return item
		}
	}
	for _, entry := range field.Entries() {
		has := func(other *yml.Node) bool { return other.Get(entry.Key).Str() == entry.Value.Str() }
		if !slices.ContainsFunc(builtin, has) {
			return entry.Value
		}
	}
	return nil
}

// builtinMachineFields returns one field of each machine section in the built-in catalog.
func (f ignoredFields) builtinMachineFields(key string) []*yml.Node {
	var fields []*yml.Node
	add := func(content *yml.Node) {
		if field := content.Get("machine", key); field != nil && catalog.IsBuiltin(field.Pos.File()) {
			fields = append(fields, field)
		}
	}
	for _, overlay := range f.recipe.Catalog.Overlays {
		add(overlay.Spec.Node)
	}
	for _, mixin := range f.recipe.Catalog.Mixins {
		add(mixin.Spec.Node)
	}
	return fields
}

// warn reports a value, if there is one, unless the chosen deployer is among those that read it.
func (f ignoredFields) warn(value *yml.Node, what string, reads func(deployer.Deployer) bool) {
	if value == nil || reads(f.chosen) {
		return
	}
	const hint = "it is for: %s; if the catalog serves those too, set it in an overlay that only their clusters match"
	f.d.Warnf(value.Pos, "%s has no effect on the %s deployer", what, f.chosen.Name).
		WithHint(hint, strings.Join(all.Names(reads), ", "))
}
