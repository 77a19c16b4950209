package releases

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

// need is what the server lacked to take an object. At most one of namespace and kind is set.
type need struct {
	namespace string
	kind      schema.GroupKind
	// isUnknown is true if the kind is not served at all, and false if its schema refuses the object.
	isUnknown bool
	// instead is the object's action if the need is met.
	instead string
}

// judged returns what is expected of an object, amended by the error of its dry run.
func judged(expected difference, wanted *unstructured.Unstructured, err error) difference {
	if err == nil {
		return expected
	}
	expected.quotesServer = true
	lacks := need{instead: expected.action}
	kind := wanted.GroupVersionKind().GroupKind()
	switch {
	case meta.IsNoMatchError(err):
		lacks.kind = kind
		lacks.isUnknown = true
	case isMissingNamespace(err):
		lacks.namespace = wanted.GetNamespace()
	case isInvalid(err) && !kube.IsBuiltinGroup(kind.Group):
		lacks.kind = kind
	case !isRefusal(err):
		expected.reason = "the server could not try it: " + err.Error()
		return expected
	}
	expected.action = Refused
	expected.reason = err.Error()
	expected.lacks = lacks
	return expected
}

// acceptedAmong returns the objects whose dry run has passed.
func acceptedAmong(objects []kube.Object, tried []difference) []kube.ID {
	return slices.DeleteFunc(idsOf(objects), func(id kube.ID) bool {
		return slices.ContainsFunc(tried, func(d difference) bool {
			return d.id == id && (d.action == Refused || d.quotesServer)
		})
	})
}

func isMissingNamespace(err error) bool {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	return isStatus && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil &&
		status.ErrStatus.Details.Kind == "namespaces"
}

// isRefusal reports whether an error is about the object, and not about the account, a webhook that is
// yet to run, or another object that the install brings.
func isRefusal(err error) bool {
	mentions := func(words string) bool { return strings.Contains(err.Error(), words) }
	isAboutOther := slices.ContainsFunc([]string{"not found", "was found", "cannot create", "cannot patch"}, mentions)
	if mentions("does not support dry run") {
		return false
	}
	return isInvalid(err) || (apierrors.IsForbidden(err) && !isAboutOther)
}

// excuse withdraws each refusal that the release itself or an earlier one will have cured by then.
func excuse(states []State) {
	namespaces := map[string]bool{}
	kinds := map[schema.GroupKind]bool{}
	operatorChanges := false
	for _, state := range states {
		willRun := state.Phase == Missing || state.Phase == Changed || state.Phase == Drifted
		namespaces[state.Namespace] = namespaces[state.Namespace] || (willRun && state.Release.CreateNamespace)
		noteBrought(state.Objects, namespaces, kinds)
		for i, o := range state.Objects {
			switch {
			case o.lacks.namespace != "" && namespaces[o.lacks.namespace]:
				state.Objects[i].Reason = ""
			case kinds[o.lacks.kind]:
				state.Objects[i].Reason = "the server can try it only once its CRD is applied"
			case o.lacks.isUnknown && operatorChanges:
				state.Objects[i].Reason = "its kind is not served, so an earlier step must bring it"
			default:
				continue
			}
			state.Objects[i].Action = o.lacks.instead
		}
		operatorChanges = operatorChanges || willRun
	}
}

func noteBrought(objects []Object, namespaces map[string]bool, kinds map[schema.GroupKind]bool) {
	for _, o := range objects {
		if o.Kind == "Namespace" && o.Action == Created {
			namespaces[o.Name] = true
		}
		if o.defines.Kind != "" {
			kinds[o.defines] = true
		}
	}
}

func holdsData(id kube.ID) bool {
	return slices.Contains(
		[]string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume"}, id.Kind)
}

// removal says what becomes of an object that leaves its release. A sync keeps data under scripts of any age.
func removal(id kube.ID, live *unstructured.Unstructured) difference {
	switch {
	case strings.EqualFold(strings.TrimSpace(live.GetAnnotations()[kube.PolicyAnnotation]), "keep"):
		return difference{action: Kept, reason: "its resource policy is keep"}
	case holdsData(id):
		return difference{action: Kept, reason: "it holds data"}
	}
	return difference{action: Deleted}
}

// hooksThatRun returns the hooks of an install or of an upgrade, in their order.
func hooksThatRun(hooks []kube.Object, isInstall bool) []difference {
	events := []string{"pre-upgrade", "post-upgrade"}
	if isInstall {
		events = []string{"pre-install", "post-install"}
	}
	sorted := slices.Clone(hooks)
	slices.SortStableFunc(sorted, func(a, b kube.Object) int {
		return cmp.Or(cmp.Compare(a.HookWeight(), b.HookWeight()), cmp.Compare(a.Name(), b.Name()))
	})
	var found []difference
	for _, event := range events {
		for _, hook := range sorted {
			if slices.Contains(hook.Hooks(), event) {
				id := hook.ID()
				id.Name = cmp.Or(id.Name, hook.Node.Get("metadata", "generateName").Str())
				found = append(found, difference{id: id, action: Hook, reason: event})
			}
		}
	}
	return found
}
