package layout

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

// CheckUnordered reports what goes wrong when an engine applies rendered releases all at once, as Talos and Omni do.
func CheckUnordered(engine string, releases []plan.Release, d *diag.List) {
	c := unordered{engine: engine, scopes: kube.NewScopes(), namespaces: map[string]bool{"": true}, d: d}
	for _, name := range kube.BuiltinNamespaces() {
		c.namespaces[name] = true
	}
	for _, r := range releases {
		for _, o := range Objects(r) {
			c.scopes.Learn(o.Defines())
			if o.IsNamespace() {
				c.namespaces[o.Name()] = true
			}
		}
	}
	for _, r := range releases {
		c.checkNamespaces(r)
		c.checkHooks(r)
		c.checkKinds(r)
	}
}

// unordered holds the kinds and namespaces that exist once everything is applied.
type unordered struct {
	engine     string
	scopes     kube.Scopes
	namespaces map[string]bool
	d          *diag.List
}

func (c unordered) checkNamespaces(r plan.Release) {
	const message = "nothing that %s applies creates the namespace %s, of %s/%s in %s"
	for _, o := range Objects(r) {
		if c.namespaces[o.Namespace()] {
			continue
		}
		c.namespaces[o.Namespace()] = true // one warning is enough
		c.d.Warnf(r.At(), message, c.engine, o.Namespace(), o.Kind(), o.Name(), r.Name).
			WithHint("until it exists, that blocks other objects too; declare it in the component's manifests")
	}
}

func (c unordered) checkHooks(r plan.Release) {
	hooks := namesWhere(r, steps.IsHook)
	if hooks != nil && r.Hooks == "" {
		const message = "%s keeps no order, and %s has install hooks: %s"
		c.d.Errorf(r.At(), message, c.engine, r.Name, strings.Join(hooks, ", ")).
			WithHint("give the component `hooks: keep` to apply them as ordinary objects, or `hooks: drop`")
	}
}

func (c unordered) checkKinds(r plan.Release) {
	withoutCRD := namesWhere(r, func(o kube.Object) bool {
		_, known := c.scopes.Of(o)
		return !known
	})
	if withoutCRD == nil {
		return
	}
	const hint = "if an operator creates that CRD, this can block the operator itself; " +
		"apply it afterwards with `aicr sync`"
	names := strings.Join(slices.Compact(withoutCRD), ", ")
	c.d.Warnf(r.At(), "nothing that %s applies has the CRD of %s, in %s", c.engine, names, r.Name).WithHint(hint)
}

// namesWhere returns KIND/NAME for each object of a release that matches.
func namesWhere(r plan.Release, matches func(kube.Object) bool) []string {
	var names []string
	for _, o := range Objects(r) {
		if matches(o) {
			names = append(names, o.Kind()+"/"+o.Name())
		}
	}
	return names
}
