package omni

import (
	"encoding/json"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// checkWebhooks warns of a webhook that judges the bundle's own objects and fails closed. Omni dry-runs every
// object of the full groups, changed or not, before it applies any, so it cannot repair one that is down.
func checkWebhooks(p plan.Plan, d *diag.List) {
	all := newInventory(p)
	for _, r := range p.Releases {
		if r.SyncMode != spec.SyncFull {
			continue
		}
		var configurations []string
		var hookName string
		var judged kube.Object
		for _, o := range layout.Objects(r) {
			if name, object, blocks := all.blockingHook(o); blocks {
				configurations = append(configurations, strings.ToLower(o.Kind())+"/"+o.Name())
				hookName = name
				judged = object
			}
		}
		if configurations == nil {
			continue
		}
		const message = "the webhook %s of %s judges the bundle's own %s, so while it is down " +
			"Omni applies nothing, not even its repair"
		const hint = "exempt the bundle's objects by its selectors, or waive %s; " +
			"if it does go down, run `kubectl delete %s`, and Omni's next pass restores that"
		warning := d.Warnf(r.At(), message, hookName, r.Name, judged.ID()).
			WithHint(hint, plan.BlockingWebhookCode, strings.Join(configurations, " "))
		r.Waive(warning, plan.BlockingWebhookCode, "")
	}
}

// inventory is what the full groups hold, with what a webhook's rules and selectors go by.
type inventory struct {
	objects    []kube.Object
	services   map[kube.ID]bool
	namespaces map[string]labels.Set
	plurals    map[schema.GroupKind]string
}

func newInventory(p plan.Plan) inventory {
	all := inventory{
		services:   map[kube.ID]bool{},
		namespaces: map[string]labels.Set{},
		plurals:    map[schema.GroupKind]string{},
	}
	for _, r := range p.Releases {
		for _, o := range layout.Objects(r) {
			switch {
			case o.IsNamespace():
				all.namespaces[o.Name()] = labelsOf(o)
			case o.IsCRD():
				names := o.Node.Get("spec", "names")
				kind := schema.GroupKind{Group: o.Node.Get("spec", "group").Str(), Kind: names.Get("kind").Str()}
				all.plurals[kind] = names.Get("plural").Str()
			case o.Kind() == "Service":
				all.services[o.ID()] = true
			}
			// The API server calls no webhook for the objects that configure admission.
			if r.SyncMode == spec.SyncFull && o.ID().Group != admission.GroupName {
				all.objects = append(all.objects, o)
			}
		}
	}
	return all
}

// blockingHook returns the first webhook of a configuration that can block Omni, and an object that it judges.
func (all inventory) blockingHook(configuration kube.Object) (name string, judged kube.Object, blocks bool) {
	if configuration.ID().Group != admission.GroupName {
		return "", kube.Object{}, false
	}
	for _, node := range configuration.Node.Get("webhooks").List() {
		var hook admission.ValidatingWebhook // a mutating one has these fields too
		if json.Unmarshal(node.SentJSON(), &hook) != nil || !all.failsClosed(hook) {
			continue
		}
		if i := slices.IndexFunc(all.objects, func(o kube.Object) bool { return all.judges(hook, o) }); i >= 0 {
			return hook.Name, all.objects[i], true
		}
	}
	return "", kube.Object{}, false
}

// failsClosed reports whether the bundle serves a webhook that refuses all while it is down. One with match
// conditions is taken to exempt what it must.
func (all inventory) failsClosed(hook admission.ValidatingWebhook) bool {
	service := hook.ClientConfig.Service
	isOwn := service != nil && all.services[kube.ID{Kind: "Service", Namespace: service.Namespace, Name: service.Name}]
	isIgnored := hook.FailurePolicy != nil && *hook.FailurePolicy == admission.Ignore
	return isOwn && !isIgnored && len(hook.MatchConditions) == 0
}

// judges reports whether a webhook is called for the dry run of an object that exists, which is an update.
func (all inventory) judges(hook admission.ValidatingWebhook, o kube.Object) bool {
	covers := func(rule admission.RuleWithOperations) bool { return all.covers(rule, o) }
	if !slices.ContainsFunc(hook.Rules, covers) || !selects(hook.ObjectSelector, labelsOf(o)) {
		return false
	}
	namespace := o.Namespace()
	if o.IsNamespace() {
		namespace = o.Name()
	}
	ofNamespace := labels.Merge(all.namespaces[namespace], labels.Set{"kubernetes.io/metadata.name": namespace})
	return namespace == "" || selects(hook.NamespaceSelector, ofNamespace)
}

// covers passes over the rule's versions, since by default a request is converted to one of them.
func (all inventory) covers(rule admission.RuleWithOperations, o kube.Object) bool {
	id := o.ID()
	if !hasOrAll(rule.Operations, admission.Update) || !hasOrAll(rule.APIGroups, id.Group) {
		return false
	}
	scope := admission.NamespacedScope
	if id.Namespace == "" {
		scope = admission.ClusterScope
	}
	if rule.Scope != nil && *rule.Scope != admission.AllScopes && *rule.Scope != scope {
		return false
	}
	plural, isCustom := all.plurals[schema.GroupKind{Group: id.Group, Kind: id.Kind}]
	if !isCustom {
		resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: id.Kind})
		plural = resource.Resource
	}
	return slices.ContainsFunc(rule.Resources, func(pattern string) bool {
		resource := strings.TrimSuffix(pattern, "/*")
		return resource == "*" || resource == plural
	})
}

func hasOrAll[T ~string](list []T, item T) bool {
	return slices.Contains(list, item) || slices.Contains(list, "*")
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

func labelsOf(o kube.Object) labels.Set {
	set := labels.Set{}
	for _, label := range o.Node.Get("metadata", "labels").Entries() {
		set[label.Key] = label.Value.Str()
	}
	return set
}
