package engines

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const (
	pollInterval = 250 * time.Millisecond
	// settleTimeout is generous because a busy machine is not a failure.
	settleTimeout = 4 * time.Minute
	// reactionTime is how long an engine is given to do what it should not.
	reactionTime = 6 * time.Second
)

// eventually waits until a condition holds, and else ends the test.
func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	condition := func(context.Context) (bool, error) { return holds(), nil }
	timeout := max(s.Timeout, settleTimeout)
	if wait.PollUntilContextTimeout(s.t.Context(), pollInterval, timeout, true, condition) != nil {
		s.t.Fatal("gave up waiting for " + what)
	}
}

func (s *site) path(c component, resource string) string {
	return "/api/v1/namespaces/" + s.namespace(c) + "/" + resource
}

// configMapOf reads a component's ConfigMap, which is empty if it is absent.
func (s *site) configMapOf(c component) testcluster.Object {
	s.t.Helper()
	object, _ := s.cluster.Object(s.t, s.path(c, "configmaps/"+s.named(c.name)))
	return object
}

func (s *site) isInstalled(c component) bool { return s.configMapOf(c).Metadata.UID != "" }

// wantValues checks that the cluster has each component's value.
func (s *site) wantValues(components ...component) {
	s.t.Helper()
	for _, c := range components {
		if got := s.configMapOf(c).Data["value"]; got != c.value {
			s.t.Errorf("%s has the value %q, want %q", c.name, got, c.value)
		}
	}
}

// wantHeldBack checks that a component's value does not reach the cluster, given the time.
func (s *site) wantHeldBack(c component) {
	s.t.Helper()
	time.Sleep(reactionTime)
	if s.configMapOf(c).Data["value"] == c.value {
		s.t.Errorf("%s got the value %q before what it needs was ready", c.name, c.value)
	}
}

// wantWrittenInOrder compares the last writes of the components' ConfigMaps. With one etcd, resource
// versions count all writes.
func (s *site) wantWrittenInOrder(components ...component) {
	s.t.Helper()
	last := 0
	for _, c := range components {
		written, _ := strconv.Atoi(s.configMapOf(c).Metadata.ResourceVersion)
		if written <= last {
			s.t.Errorf("%s was written before what it needs", c.name)
		}
		last = written
	}
}

// awaitHeldPod returns the path of a component's pending Pod, once there is one.
func (s *site) awaitHeldPod(c component) (path string) {
	s.t.Helper()
	pods := s.path(c, "pods?fieldSelector=status.phase%3DPending&labelSelector=app%3D"+s.named(c.name))
	s.eventually("the held Pod of "+c.name, func() bool {
		for _, pod := range testcluster.List[testcluster.Object](s.t, s.cluster, pods) {
			if pod.Metadata.Annotations[testcluster.HoldAnnotation] != "" {
				path = s.path(c, "pods/"+pod.Metadata.Name)
			}
		}
		return path != ""
	})
	return path
}

func (s *site) startPod(path string) {
	s.t.Helper()
	s.cluster.Patch(s.t, path, `{"metadata": {"annotations": {"`+testcluster.HoldAnnotation+`": null}}}`)
}

// version tells one state of an object from another.
type version struct {
	UID string
	// Writes is the generation, which ignores the status, or a ConfigMap's resource version.
	Writes string
}

// snapshot has the objects of a site that are not being deleted, by RESOURCE/NAMESPACE/NAME.
type snapshot map[string]version

func (s *site) snapshot() snapshot {
	s.t.Helper()
	objects := snapshot{}
	ours := "?labelSelector=" + siteLabel + "%3D" + s.name
	for resource, path := range map[string]string{
		"configmaps":  "/api/v1/configmaps" + ours,
		"claims":      "/api/v1/persistentvolumeclaims" + ours,
		"pods":        "/api/v1/pods" + ours,
		"deployments": "/apis/apps/v1/deployments" + ours,
		"crds":        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions" + ours,
		"namespaces":  "/api/v1/namespaces",
	} {
		for _, object := range testcluster.List[testcluster.Object](s.t, s.cluster, path) {
			m := object.Metadata
			if m.DeletionTimestamp != "" || !strings.Contains(m.Namespace+m.Name, s.name) {
				continue
			}
			writes := strconv.Itoa(m.Generation)
			if resource == "configmaps" {
				writes = m.ResourceVersion
			}
			objects[resource+"/"+m.Namespace+"/"+m.Name] = version{UID: m.UID, Writes: writes}
		}
	}
	return objects
}

// only returns the objects whose keys hold one of the texts.
func (objects snapshot) only(texts ...string) snapshot {
	chosen := maps.Clone(objects)
	maps.DeleteFunc(chosen, func(key string, _ version) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(key, text) })
	})
	return chosen
}

// wantKept checks that the objects are still the very same, though they may have been written to.
func (s *site) wantKept(before snapshot) {
	s.t.Helper()
	s.compare(before, func(v version) version { return version{UID: v.UID} })
}

// wantUntouched checks that the objects are the very same, and have not been written to.
func (s *site) wantUntouched(before snapshot) {
	s.t.Helper()
	s.compare(before, func(v version) version { return v })
}

func (s *site) compare(before snapshot, part func(version) version) {
	s.t.Helper()
	if len(before) == 0 {
		s.t.Fatal("there were no objects to compare")
	}
	now := s.snapshot()
	for key, was := range before {
		is, found := now[key]
		if !found {
			s.t.Errorf("%s is lost", key)
		} else if diff := cmp.Diff(part(was), part(is)); diff != "" {
			s.t.Errorf("%s has changed (-before +after):\n%s", key, diff)
		}
	}
}

// upgradedSince lists the releases that have another revision now.
func (s *site) upgradedSince(before map[string]string) (upgraded []string) {
	s.t.Helper()
	if len(before) == 0 {
		s.t.Fatal("the engine had no revisions")
	}
	now := s.engine.revisions(s)
	for _, release := range slices.Sorted(maps.Keys(before)) {
		if now[release] != before[release] {
			upgraded = append(upgraded, release)
		}
	}
	return upgraded
}

// wantUpgraded checks that the engine has upgraded just these components. One that upgrades every
// release by design must really do so, or its limit is out of date.
func (s *site) wantUpgraded(before map[string]string, components ...component) {
	s.t.Helper()
	var want []string
	for _, c := range components {
		want = append(want, s.named(c.name))
	}
	slices.Sort(want)
	got := s.upgradedSince(before)
	if s.cannot(upgradesOnlyChanges) == slices.Equal(got, want) {
		s.t.Errorf("the engine has upgraded %v, and %v have changed; its limits say otherwise", got, want)
	}
}

// helmRevisions is revisions for an engine that stores Helm releases, whose names start with prefix.
func (s *site) helmRevisions(prefix string) map[string]string {
	s.t.Helper()
	latest := map[string]int{}
	revisions := map[string]string{}
	for _, record := range testcluster.List[testcluster.Object](s.t, s.cluster, helmRecords) {
		release := record.Metadata.Labels["name"]
		number, _ := strconv.Atoi(record.Metadata.Labels["version"])
		if strings.HasPrefix(release, prefix) && number > latest[release] {
			latest[release] = number
			revisions[release] = strconv.Itoa(number) + " " + record.Metadata.UID
		}
	}
	return revisions
}

const helmRecords = "/api/v1/secrets?labelSelector=owner%3Dhelm"
