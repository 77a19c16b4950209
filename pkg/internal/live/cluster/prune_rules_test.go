package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

func widgetID(name string) kube.ID {
	return kube.ID{Group: "example.com", Kind: "Widget", Namespace: "web", Name: name}
}

func TestCustomResourcesArePrunedFirstAndTheLatestFirst(t *testing.T) {
	wanted := desiredIn(t, "", configMap)
	entries := []*Entry{
		{ID: kube.ID{Kind: "ServiceAccount", Name: "account"}},
		{ID: widgetID("early")},
		{ID: wanted.id},
		{ID: widgetID("late")},
		{ID: kube.ID{Group: "apps", Kind: "Deployment", Name: "operator"}},
	}
	var got []string
	for _, e := range staleEntries(entries, []desired{wanted}) {
		got = append(got, e.Name)
	}
	wantEqual(t, "order", got, []string{"late", "early", "operator", "account"})
}

func TestWhatNeedNotWaitForFinalizers(t *testing.T) {
	finalizing := &Entry{ID: widgetID("a"), Release: "app"}
	for name, test := range map[string]struct {
		next Entry
		want bool
	}{
		"a resource of the release":  {next: Entry{ID: widgetID("b"), Release: "app"}, want: true},
		"another release's resource": {next: Entry{ID: widgetID("b"), Release: "base"}},
		"what may be the operator":   {next: Entry{ID: kube.ID{Group: "apps", Kind: "Deployment"}, Release: "app"}},
	} {
		wantEqual(t, name, deletedTogether(finalizing, &test.next), test.want)
	}
}

func TestAClusterObjectIsKnownUnderAnyNamespace(t *testing.T) {
	const moved = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, namespace: new}}`
	for name, test := range map[string]struct {
		stale kube.ID
		live  string
		want  bool
	}{
		"cluster-wide":  {stale: widgetID("a"), live: `{metadata: {name: a}}`, want: true},
		"namespaced":    {stale: widgetID("a"), live: `{metadata: {name: a, namespace: web}}`},
		"another name":  {stale: widgetID("b"), live: `{metadata: {name: b}}`},
		"another group": {stale: kube.ID{Group: "example.org", Kind: "Widget", Name: "a"}, live: unlabelled},
	} {
		got := isStillWanted(test.stale, liveObject(t, test.live), []desired{desiredIn(t, "", moved)})
		wantEqual(t, name, got, test.want)
	}
}

func TestReasonToKeep(t *testing.T) {
	const (
		label     = "labels: {bundle.aicr/name: lab}"
		annotated = "{metadata: {" + label + ", annotations: {helm.sh/resource-policy: keep}}}"
		withClaim = "{metadata: {" + label + "}, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: %s}}}"

		hasData   = "deleting it would delete data"
		isOneTime = "its mode is one-time"
		isInlined = "the machine config has it, or its release, now"
	)
	b := bundle{name: "lab", releases: []*release{
		{name: "app"},
		{name: "once", mode: oneTime},
		releaseWith(t, release{name: "boot", inlined: true}, configMap),
	}}
	// Without live, the object has our label.
	for name, test := range map[string]struct {
		stale      Entry
		live, want string
	}{
		"ours":                    {stale: Entry{Release: "app"}},
		"its release has left":    {stale: Entry{Release: "gone"}},
		"unlabelled":              {live: unlabelled, want: "it has no bundle label"},
		"another's":               {live: theirs, want: "it belongs to bundle other"},
		"a Namespace":             {stale: Entry{ID: kube.NamespaceID("web")}, want: hasData},
		"a claim":                 {stale: Entry{ID: kube.ID{Kind: "PersistentVolumeClaim"}}, want: hasData},
		"a volume":                {stale: Entry{ID: kube.ID{Kind: "PersistentVolume"}}, want: hasData},
		"a CRD":                   {stale: Entry{ID: objectOf(t, crd).ID()}, want: hasData},
		"a custom Namespace kind": {stale: Entry{ID: kube.ID{Group: "example.com", Kind: "Namespace"}}},
		"it was one-time":         {stale: Entry{Release: "app", Mode: oneTime}, want: isOneTime},
		"its release is one-time": {stale: Entry{Release: "once", Mode: "full"}, want: isOneTime},
		"its release is inlined":  {stale: Entry{Release: "boot"}, want: isInlined},
		"it is inlined":           {stale: Entry{ID: objectOf(t, configMap).ID(), Release: "app"}, want: isInlined},
		"annotated":               {live: annotated, want: "it is annotated helm.sh/resource-policy: keep"},
		"it deletes its claims":   {live: fmt.Sprintf(withClaim, "Delete"), want: deletesClaims},
		"it retains its claims":   {live: fmt.Sprintf(withClaim, "Retain")},
	} {
		test.stale.Mode = b.modeOf(&test.stale)
		wantEqual(t, name, b.reasonToKeep(&test.stale, liveObject(t, cmp.Or(test.live, ours))), test.want)
	}
}

func TestWhoOwnsAClaim(t *testing.T) {
	const (
		widget      = "{apiVersion: example.com/v1, kind: Widget, name: widget, uid: widget}"
		statefulSet = "{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db}"
		predecessor = "{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: old}"
		pod         = "{apiVersion: v1, kind: Pod, name: pod, uid: pod}"
		loop        = "{apiVersion: v1, kind: ConfigMap, name: loop, uid: loop}"
		gone        = "{apiVersion: v1, kind: ConfigMap, name: gone, uid: gone}"
		unreadable  = "{apiVersion: v1, kind: ConfigMap, name: unreadable, uid: unreadable}"
	)
	ownedBy := func(uid, owners string) *unstructured.Unstructured {
		return liveObject(t, fmt.Sprintf("{metadata: {uid: %s, ownerReferences: [%s]}}", uid, owners))
	}
	cluster := map[string]*unstructured.Unstructured{
		"db":   ownedBy("db", widget),
		"pod":  ownedBy("pod", widget),
		"loop": ownedBy("loop", loop),
	}
	get := func(id kube.ID) (*unstructured.Unstructured, error) {
		if id.Name == "unreadable" {
			return nil, errors.New("forbidden")
		}
		return cluster[id.Name], nil
	}
	for name, test := range map[string]struct {
		owners  string
		want    bool
		failure string
	}{
		"nobody":                {},
		"the resource":          {owners: widget, want: true},
		"its StatefulSet":       {owners: statefulSet, want: true},
		"the second of two":     {owners: gone + "," + statefulSet, want: true},
		"its Pod":               {owners: pod},
		"an earlier namesake":   {owners: predecessor},
		"one that owns itself":  {owners: loop},
		"one that we can't see": {owners: unreadable, failure: "forbidden"},
	} {
		got, err := ownsAny("widget", []metav1.Object{ownedBy("claim", test.owners)}, get)
		wantEqual(t, name, got, test.want)
		wantEqual(t, name+": error", errorText(err), test.failure)
	}
}
