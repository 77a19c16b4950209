package cluster

import (
	"cmp"
	"fmt"
	"testing"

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

func TestWhatOutlivesAResourceThatCannotBeRead(t *testing.T) {
	for name, test := range map[string]struct {
		unread, other kube.ID
		want          bool
	}{
		"its operator":    {unread: widgetID("a"), other: kube.ID{Group: "apps", Kind: "Deployment"}, want: true},
		"its API":         {unread: widgetID("a"), other: kube.ID{Kind: "APIService"}, want: true},
		"nothing runs":    {unread: widgetID("a"), other: kube.ID{Kind: "ConfigMap"}},
		"a built-in kind": {unread: kube.ID{Kind: "Secret"}, other: kube.ID{Group: "apps", Kind: "Deployment"}},
	} {
		stale := []*Entry{{ID: test.unread}, {ID: test.other}}
		wantEqual(t, name, holdsBackOthers(stale[0], stale), test.want)
	}
}
