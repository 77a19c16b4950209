package releases

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// namespaceDifferences compares the Namespaces that the release's script applies ahead of Helm.
func (c *comparison) namespaceDifferences(ctx context.Context) ([]difference, error) {
	manager := "aicr/" + c.bundle.Plan.Name + "/" + c.Name
	return differences(c.Release.Namespaces, func(o kube.Object) (difference, error) {
		live, err := c.server.get(ctx, o)
		if live == nil {
			return difference{action: Created}, err
		}
		wanted, err := manifestOf(o)
		if err != nil {
			return difference{}, err
		}
		yieldToLater(wanted, live, laterDeclarations(c.bundle.Plan, c.Name, o.Name()))
		// Only the server knows of a label that the release used to declare.
		after, err := c.server.apply(ctx, wanted, manager, true)()
		if err != nil {
			after.Object, _ = overlaid(live.Object, wanted.Object).(map[string]any)
		}
		if yml.Equal(conn.ForDisplay(live), conn.ForDisplay(after)) {
			return difference{}, ctx.Err()
		}
		reason := c.conflict(ctx, wanted, manager)
		return difference{action: Updated, reason: reason, live: live, after: after}, ctx.Err()
	})
}

// conflict says who else has set a Namespace's label, which the script does not override, or returns "".
func (c *comparison) conflict(ctx context.Context, wanted *unstructured.Unstructured, manager string) string {
	applied := client.ApplyConfigurationFromUnstructured(wanted.DeepCopy())
	err := c.server.Apply(ctx, applied, client.DryRunAll, client.FieldOwner(manager))
	refusal, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsConflict(err) || refusal.ErrStatus.Details == nil || c.Unlabelled {
		return ""
	}
	for _, cause := range refusal.ErrStatus.Details.Causes {
		if !strings.Contains(cause.Message, `"aicr/`+c.bundle.Plan.Name+"/") {
			return fmt.Sprintf("a sync stops at %s (%s); remove that, or declare its value", cause.Field, cause.Message)
		}
	}
	return ""
}

// laterDeclarations returns what the releases after one say of a Namespace.
func laterDeclarations(p plan.Plan, release, namespace string) []kube.Object {
	at := slices.IndexFunc(p.Releases, func(r plan.Release) bool { return r.Name == release })
	var later []kube.Object
	for _, r := range p.Releases[at+1:] {
		for _, o := range r.Namespaces {
			if o.Name() == namespace {
				later = append(later, o)
			}
		}
	}
	return later
}

// yieldToLater leaves a label or an annotation to the last release that declares it, as the scripts do.
func yieldToLater(wanted, live *unstructured.Unstructured, later []kube.Object) {
	for _, o := range later {
		for _, field := range []string{"labels", "annotations"} {
			ours := mapAt(wanted.Object, "metadata", field)
			current := mapAt(live.Object, "metadata", field)
			for _, key := range o.Node.Get("metadata", field).Keys() {
				if ours[key] != nil && current[key] != nil {
					ours[key] = current[key]
				}
			}
		}
	}
}

// crdDifferences compares the CRDs that the script of a release that owns them applies ahead of Helm.
func (c *comparison) crdDifferences(ctx context.Context) ([]difference, error) {
	if !c.Release.OwnsCRDs {
		return nil, nil
	}
	crds, err := c.ownedCRDs()
	if err != nil {
		return nil, err
	}
	return differences(crds, func(o kube.Object) (difference, error) { return c.server.drift(ctx, o, ID{}) })
}
