package releases

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

func TestMovesAreWhatOneGivesUpAndAnotherWants(t *testing.T) {
	roles := func(names ...string) (objects []kube.Object) {
		for _, name := range names {
			objects = append(objects, kube.New("rbac.authorization.k8s.io/v1", "ClusterRole", name, diag.Pos{}))
		}
		return objects
	}
	var got []string
	for _, m := range Moves([]Party{
		{ID: ID{Name: "a"}, Held: roles("down", "dropped", "shared"), Wanted: roles("up", "shared")},
		{ID: ID{Name: "b"}, Held: roles("up"), Wanted: roles("down", "shared", "orphan")},
		{ID: ID{Name: "stale"}, Held: roles("orphan", "gone")},
	}) {
		got = append(got, m.Object.Name+": "+m.From.Name+" to "+m.To.Name)
	}
	if want := []string{"down: a to b", "up: b to a", "orphan: stale to b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOwnsOnlyWhatIsProven(t *testing.T) {
	id := ID{Namespace: "shop", Name: "web"}
	labelled := func(bundle string) *Revision {
		return &Revision{ID: id, Labels: map[string]string{kube.OwnerLabel: bundle}}
	}
	for name, c := range map[string]struct {
		holder *Revision
		madeBy string
		owner  Owner
		want   bool
	}{
		"our release":           {holder: labelled("prod"), want: true},
		"another bundle's":      {holder: labelled("other"), owner: Owner{Adopt: true}},
		"no label":              {holder: labelled("")},
		"adopted":               {holder: labelled(""), owner: Owner{Adopt: true}, want: true},
		"release gone":          {owner: Owner{HandedOver: []string{"uid-2"}}},
		"kept":                  {madeBy: "prod", want: true},
		"kept by another":       {madeBy: "other"},
		"handed over":           {owner: Owner{HandedOver: []string{"uid-1"}}, want: true},
		"since then a stranger": {holder: labelled("other"), owner: Owner{HandedOver: []string{"uid-1"}}},
	} {
		c.owner.Plan = plan.Plan{Name: "prod", Releases: []plan.Release{{Name: id.Name, Namespace: id.Namespace}}}
		live := &metav1.ObjectMeta{UID: "uid-1", Annotations: map[string]string{
			kube.ReleaseNamespaceAnnotation: id.Namespace,
			kube.ReleaseNameAnnotation:      id.Name,
			MadeByAnnotation:                c.madeBy,
		}}
		if got := c.owner.Owns(live, c.holder); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
