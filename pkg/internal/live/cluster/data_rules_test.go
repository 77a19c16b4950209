package cluster

import (
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr/aicr/pkg/internal/base/kube"
)

func TestWhichDataAnObjectCanOwn(t *testing.T) {
	for live, want := range map[string][]string{
		configMap:  {"volume claims"},
		unlabelled: {"volume claims", "volumes", "Namespaces", "CRDs"},
	} {
		var got []string
		for _, kind := range dataKindsOwnableBy(liveObject(t, live)) {
			got = append(got, kind.plural)
		}
		wantEqual(t, live, got, want)
	}
}

func TestWhatMayBeDeletedAfterAFailedSearchForData(t *testing.T) {
	kinds := dataKindsOwnableBy(liveObject(t, unlabelled))
	claims := kinds[0]
	volumes := kinds[1]
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role"))
	for name, test := range map[string]struct {
		id   kube.ID
		kind dataKind
		err  error
		want bool
	}{
		"a built-in kind":      {id: kube.ID{Kind: "Secret"}, kind: claims, err: forbidden, want: true},
		"an outage":            {id: kube.ID{Kind: "Secret"}, kind: claims, err: apierrors.NewServiceUnavailable("")},
		"a resource's claims":  {id: widgetID("a"), kind: claims, err: forbidden},
		"a resource's volumes": {id: widgetID("a"), kind: volumes, err: forbidden, want: true},
	} {
		wantEqual(t, name, mayGoUnchecked(test.id, test.kind, test.err), test.want)
	}
}

func TestAnUpdateSaysWhichClaimsGo(t *testing.T) {
	statefulSet := func(start, replicas int64, whenScaled string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
			"replicas":                             replicas,
			"ordinals":                             map[string]any{"start": start},
			"volumeClaimTemplates":                 []any{map[string]any{}},
			"persistentVolumeClaimRetentionPolicy": map[string]any{"whenScaled": whenScaled},
		}}}
	}
	const loses = "this deletes the volume claims of %d of its Pods (whenScaled: Delete)"
	for name, test := range map[string]struct {
		after *unstructured.Unstructured
		want  string
	}{
		"fewer":           {after: statefulSet(0, 1, "Delete"), want: fmt.Sprintf(loses, 2)},
		"fewer, retained": {after: statefulSet(0, 1, "Retain")},
		"more":            {after: statefulSet(0, 4, "Delete")},
		"shifted":         {after: statefulSet(1, 3, "Delete"), want: fmt.Sprintf(loses, 1)},
		"renumbered":      {after: statefulSet(7, 3, "Delete"), want: fmt.Sprintf(loses, 3)},
	} {
		wantEqual(t, name, lossByUpdate(statefulSet(0, 3, "Retain"), test.after), test.want)
	}
}

func TestWhoOwnsAClaim(t *testing.T) {
	const (
		widget      = "{apiVersion: example.com/v1, kind: Widget, name: widget, uid: widget}"
		statefulSet = "{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db}"
		predecessor = "{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: old}"
		pod         = "{apiVersion: v1, kind: Pod, name: pod, uid: pod, controller: true}"
		plainPod    = "{apiVersion: v1, kind: Pod, name: pod, uid: pod}"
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
		"a Pod, set by hand":    {owners: plainPod, want: true},
		"past one we can't see": {owners: unreadable + "," + statefulSet, want: true},
		"an earlier namesake":   {owners: predecessor},
		"one that owns itself":  {owners: loop},
		"one that we can't see": {owners: unreadable, failure: "forbidden"},
	} {
		got, err := ownsAny("widget", []metav1.Object{ownedBy("claim", test.owners)}, get)
		wantEqual(t, name, got, test.want)
		wantEqual(t, name+": error", errorText(err), test.failure)
	}
}
