package e2e

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// reshuffle is a stack with the bundles "old", which is installed, and "new". There, one ConfigMap goes to an
// earlier release, one to a later, and one stays with a release that is renamed. Each has another key than before.
type reshuffle struct {
	upgrade
}

func newReshuffle(t *testing.T, helm testcluster.Helm) reshuffle {
	t.Helper()
	r := reshuffle{upgrade{stack: newStack(t, helm)}}
	r.build("old",
		member{name: "a", value: "1", objects: configMap("down", "old: x")},
		member{name: "b", value: "1", needs: "a", objects: configMap("up", "old: x") + "---\n" +
			configMap("along", "old: x")})
	r.build("new",
		member{name: "a", value: "2", objects: configMap("up", "new: x")},
		member{name: "c", value: "2", needs: "a", objects: configMap("down", "new: x") + "---\n" +
			configMap("along", "new: x")})
	r.Run(binary, syncTo("old")...)
	path := corePath(r.namespace, "configmaps") + "/"
	r.wantData = r.watchData(path+"along", path+"down", path+"up")
	return r
}

// wantHolders checks the release and the data of each ConfigMap that moves.
func (r reshuffle) wantHolders(data string, holders ...string) {
	r.t.Helper()
	r.wantData()
	const each = `jsonpath={range .items[*]}{.metadata.annotations.meta\.helm\.sh/release-name}{.data}{end}`
	got := r.Run("kubectl", "-n", r.namespace, "get", "configmaps", "along", "down", "up", "-o", each).Stdout
	if want := strings.Join(holders, data) + data; got != want {
		r.t.Fatalf("the ConfigMaps are %s, want %s", got, want)
	}
}

func (r reshuffle) wantOld() {
	r.t.Helper()
	r.wantHolders(`{"old":"x"}`, "b", "a", "b")
	r.wantValues("a=1", "b=1")
	r.wantDeployed("a", "b")
}

func (r reshuffle) wantNew() {
	r.t.Helper()
	r.wantHolders(`{"new":"x"}`, "c", "c", "a")
	r.wantValues("a=2", "c=2")
	r.wantDeployed("a", "c")
}

func TestObjectsMoveBetweenReleases(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		if helm == testcluster.Helm4 && !atFullSize() {
			t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
		}
		r := newReshuffle(t, helm)
		r.wantMentions(r.Run(binary, append(syncTo("new"), "--dry-run")...).Stdout,
			"it moves to release "+r.namespace+"/c", "it is taken over from release "+r.namespace+"/b")
		r.Run(binary, syncTo("new")...)
		r.wantNew()
		r.rollback("--no-wait")
		r.wantOld()
	})
}

// Pruning later, and undoing just that, leaves the objects with their new releases.
func TestObjectsLeaveAReleaseThatIsNotPruned(t *testing.T) {
	if !atFullSize() {
		t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
	}
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		r := newReshuffle(t, helm)
		r.wantMentions(r.Run(binary, "sync", "new").Stdout, "Handed over: b")
		r.Run(binary, syncTo("new")...)
		r.wantNew()
		r.rollback()
		r.wantHolders(`{"new":"x"}`, "c", "c", "a")
		r.rollback()
		r.wantOld()
	})
}

func TestAKilledHandOverEndsRight(t *testing.T) {
	if !atFullSize() {
		t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
	}
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		r := newReshuffle(t, helm)
		r.eachStep(func(step int) bool {
			wasKilled := r.killAt(step, syncTo("new")...)
			r.wantData()
			switch (step + int(helm)) % 3 {
			case 0:
				r.rollback("--no-wait")
			case 1:
				r.Run(binary, syncTo("new")...)
				r.wantNew()
				fallthrough
			default:
				r.Run(binary, syncTo("old")...)
			}
			r.wantOld()
			return wasKilled
		})
	})
}

func TestSyncTakesNoObjectThatAReleaseKeeps(t *testing.T) {
	if !atFullSize() {
		t.Skip("it runs with AICR_E2E_LONG=1; see make e2e-long")
	}
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	holder := member{name: "a", value: "1", objects: configMap("shared", "v: a")}
	s.build("one", holder)
	s.build("two", holder, member{name: "b", value: "1", objects: configMap("shared", "v: b")})
	s.Run(binary, "sync", "one")
	wantFailure(t, s.Try(binary, "sync", "two", "--dry-run"), "belongs to release "+s.namespace+"/a")
	wantFailure(t, s.Try(binary, "sync", "two"), "invalid ownership metadata")

	s.build("other", member{name: "b", value: "1", objects: configMap("theirs", "v: b")})
	s.Run("helm", "install", "theirs", "member", "--repo", s.source, "-n", s.namespace, "--set", "value=x")
	wantFailure(t, s.Try(binary, "sync", "other"), "theirs")
	s.wantValues("a=1", "shared=a", "theirs=x")
}
