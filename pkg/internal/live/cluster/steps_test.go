package cluster

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
)

func TestEachObjectIsAppliedOnce(t *testing.T) {
	const (
		otherConfigMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: web}, data: {a: b}}`
		otherCRD       = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: a}, spec: {}}`
		postHook = `{apiVersion: v1, kind: ConfigMap,
			metadata: {name: a, annotations: {bundle.aicr/hook: post-install}}}`
	)
	for name, test := range map[string]struct {
		first         release
		before, after string
		// want names the release of each object.
		want    []string
		failure string
	}{
		"different objects":       {before: configMap, after: job, want: []string{"first", "second"}},
		"the same object":         {before: configMap, after: configMap, want: []string{"first"}},
		"a hook of two events":    {before: hookConfigMap, after: postHook, want: []string{"first"}},
		"two versions of one CRD": {before: crd, after: otherCRD, want: []string{"first"}},
		"a Namespace":             {before: impliedNamespace, after: namespace, want: []string{"first"}},
		"a Namespace of a one-time release": {
			first: release{mode: oneTime}, before: namespace, after: namespace, want: []string{"second"},
		},
		"an inlined release": {
			first: release{inlined: true}, before: configMap, after: otherConfigMap, want: []string{"second"},
		},
		"a conflict": {
			before: configMap, after: otherConfigMap, want: []string{"first"},
			failure: "ConfigMap/web/a is in the bundle twice, and differs",
		},
	} {
		test.first.name = "first"
		second := releaseWith(t, release{name: "second"}, test.after)
		var d diag.List
		steps := stepsOf(bundle{releases: []*release{releaseWith(t, test.first, test.before), second}}, &d)

		var got []string
		for _, o := range objectsOf(steps) {
			got = append(got, o.release.name)
		}
		wantEqual(t, name, got, test.want)
		wantEqual(t, name+": steps", len(steps), len(test.want))
		failure := ""
		for _, e := range d.Sorted() {
			failure += e.Message
		}
		wantEqual(t, name+": error", failure, test.failure)
	}
}

func TestADeclaredNamespaceIsNoLongerImplied(t *testing.T) {
	r := releaseWith(t, release{}, impliedNamespace, namespace)
	merged := stepsOf(bundle{releases: []*release{r}}, &diag.List{})[0].objects[0]
	wantEqual(t, "implied", merged.isImplied(), false)
	wantEqual(t, "label", merged.Node.Get("metadata", "labels", "tier").Str(), "a")
}

// Inventories hold the hash. Were it to change, every hook in every cluster would run again.
func TestTheHashOfAManifestIsAsReleased(t *testing.T) {
	sum := sha256.Sum256([]byte(`{"apiVersion":"batch/v1","kind":"Job","metadata":{"name":"a"}}`))
	wantEqual(t, "hash", desiredIn(t, "", job).hash, fmt.Sprintf("%x", sum)[:16])
}

func TestWhichInventoryListsAnObject(t *testing.T) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: %s}}"
	for manifest, want := range map[string]inventoryPart{
		namespace: generatedPart,
		configMap: componentsPart,

		fmt.Sprintf(quota, "aicr-gke-critical-pods"): generatedPart,
		fmt.Sprintf(quota, "team"):                   componentsPart,
	} {
		wantEqual(t, manifest, newInventory().track(desiredIn(t, "", manifest)).part, want)
	}
}
