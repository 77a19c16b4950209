package e2e

import (
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/aicr/aicr/pkg/internal/testkit/testcases"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const definitionsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// holdings are what an upgrade can lose, by API path.
type holdings struct {
	uids map[string]string
	// replicas are those of the workloads, and autoscaled is true if an autoscaler is to choose them.
	replicas   map[string]int
	autoscaled bool
}

// heldObject has the fields, of several kinds, that tell what is held and whether controllers are done.
type heldObject struct {
	Metadata struct {
		Name, UID, DeletionTimestamp string
		Generation                   int
		OwnerReferences              []struct{ Kind string }
	}
	Spec struct {
		Replicas   int
		VolumeName string
		Ordinals   struct{ Start int }
		Versions   []map[string]any
	}
	Status struct {
		ObservedGeneration, Replicas int
		Phase                        string
		Conditions                   []heldCondition
	}
}

type heldCondition struct{ Type, Status string }

// lostIn describes what a later state lacks.
func (h holdings) lostIn(later holdings) []string {
	var losses []string
	for name, uid := range h.uids {
		if now := later.uids[name]; now == "" {
			losses = append(losses, name+" is gone")
		} else if now != uid {
			losses = append(losses, name+" is recreated")
		}
	}
	for name, count := range h.replicas {
		if now := later.replicas[name]; later.autoscaled && now < count {
			losses = append(losses, fmt.Sprintf("%s went from %d to %d replicas", name, count, now))
		}
	}
	return losses
}

func (s site) list(path string) []heldObject {
	return testcluster.List[heldObject](s.t, s.cluster, path)
}

// named returns the objects of a collection that have a name: one or none.
func (s site) named(path, name string) []heldObject {
	return s.list(path + "?fieldSelector=metadata.name%3D" + name)
}

// settledHoldings returns what an upgrade's ID has in the cluster, once controllers have acted on it.
func (s site) settledHoldings(id string) holdings {
	s.awaitSettled(id)
	h := holdings{uids: map[string]string{}, replicas: map[string]int{}}
	h.add("namespaces", slices.Concat(s.named("/api/v1/namespaces", id), s.named("/api/v1/namespaces", id+"-x")))
	h.add("persistentvolumes", s.named("/api/v1/persistentvolumes", id))
	h.add("persistentvolumeclaims", s.list(corePath(id, "persistentvolumeclaims")))
	for _, definition := range s.named(definitionsPath, "widgets."+id+".test") {
		h.add("customresourcedefinitions", []heldObject{definition})
		isStored := func(version map[string]any) bool { return version["storage"] == true }
		stored := slices.IndexFunc(definition.Spec.Versions, isStored)
		h.add("widgets", s.list(fmt.Sprintf("/apis/%s.test/%s/widgets", id, definition.Spec.Versions[stored]["name"])))
	}
	for _, resource := range []string{"deployments", "statefulsets"} {
		for _, o := range s.list("/apis/apps/v1/namespaces/" + id + "/" + resource) {
			h.replicas[resource+"/"+o.Metadata.Name] = o.Spec.Replicas
		}
	}
	h.autoscaled = len(s.list("/apis/autoscaling/v2/namespaces/"+id+"/horizontalpodautoscalers")) > 0
	return h
}

// add leaves out what is on its way: a StatefulSet gives a claim to the Pod that it is about to delete.
func (h holdings) add(resource string, objects []heldObject) {
	for _, o := range objects {
		owners := o.Metadata.OwnerReferences
		if o.Metadata.DeletionTimestamp == "" && (len(owners) == 0 || owners[0].Kind != "Pod") {
			h.uids[resource+"/"+o.Metadata.Name] = o.Metadata.UID
		}
	}
}

func (s site) awaitSettled(id string) {
	settled := func(context.Context) (bool, error) { return s.isEstablished(id) && s.isSettled(id), nil }
	err := wait.PollUntilContextTimeout(s.t.Context(), 200*time.Millisecond, 2*time.Minute, true, settled)
	if err != nil {
		s.t.Fatalf("the CRD, StatefulSets and claims of %s do not settle: %v", id, err)
	}
}

// isEstablished reports whether an upgrade's CRD, if it has one, is served.
func (s site) isEstablished(id string) bool {
	found := s.named(definitionsPath, "widgets."+id+".test")
	return len(found) == 0 || slices.Contains(found[0].Status.Conditions, heldCondition{"Established", "True"})
}

// isSettled reports whether each StatefulSet has just its Pods, and each claim that names a volume has it.
func (s site) isSettled(namespace string) bool {
	for _, set := range s.list("/apis/apps/v1/namespaces/" + namespace + "/statefulsets") {
		last := fmt.Sprintf("%s-%d", set.Metadata.Name, set.Spec.Ordinals.Start+set.Spec.Replicas-1)
		hasLast := set.Spec.Replicas == 0 || len(s.named(corePath(namespace, "pods"), last)) == 1
		isCurrent := set.Status.ObservedGeneration == set.Metadata.Generation
		if !hasLast || !isCurrent || set.Status.Replicas != set.Spec.Replicas {
			return false
		}
	}
	return !slices.ContainsFunc(s.list(corePath(namespace, "persistentvolumeclaims")), func(claim heldObject) bool {
		return claim.Spec.VolumeName != "" && claim.Status.Phase != "Bound"
	})
}

// staleCRDs describes the CRDs in the new charts' crds/ whose versions the cluster does not have.
func (s site) staleCRDs(u testcases.Upgrade) []string {
	var stale []string
	_, files := testcases.UpgradeCatalogs(u)
	for name, text := range files {
		if path.Base(path.Dir(name)) != "crds" {
			continue
		}
		var want heldObject
		_, rest, _ := strings.Cut(text, "apiVersion:")
		if err := yaml.Unmarshal([]byte("apiVersion:"+rest), &want); err != nil {
			s.t.Fatalf("%s: %v", name, err)
		}
		live := s.named(definitionsPath, want.Metadata.Name)
		if len(live) == 0 || !reflect.DeepEqual(live[0].Spec.Versions, want.Spec.Versions) {
			stale = append(stale, want.Metadata.Name+" is stale")
		}
	}
	return stale
}
