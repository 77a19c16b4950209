package testcluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"testing"
	"time"
)

const daemonSets = "/apis/apps/v1/daemonsets"

type daemonSet struct {
	Object
	Spec struct {
		Template struct{ Spec placement }
	}
	Status struct{ DesiredNumberScheduled, NumberReady int }
}

type placement struct {
	NodeSelector map[string]string
	Affinity     struct {
		NodeAffinity struct {
			Required struct {
				NodeSelectorTerms []struct {
					MatchExpressions []struct {
						Key, Operator string
						Values        []string
					}
				}
			} `json:"requiredDuringSchedulingIgnoredDuringExecution"`
		}
	}
}

// labels returns those of a node that the placement selects.
func (p placement) labels() map[string]string {
	labels := map[string]string{"kubernetes.io/os": "linux"}
	if terms := p.Affinity.NodeAffinity.Required.NodeSelectorTerms; len(terms) > 0 {
		for _, e := range terms[0].MatchExpressions {
			switch e.Operator {
			case "In":
				labels[e.Key] = e.Values[0]
			case "Exists":
				labels[e.Key] = "true"
			}
		}
	}
	maps.Copy(labels, p.NodeSelector)
	return labels
}

// RunDaemonSets adds a node with the right labels for each DaemonSet that selects none, and waits
// until the Pods of all have been admitted. It returns the number of DaemonSets.
// One node would not do: some selectors exclude each other.
func (c *Cluster) RunDaemonSets(t testing.TB) int {
	t.Helper()
	sets := List[daemonSet](t, c, daemonSets)
	for _, set := range sets {
		if set.Status.DesiredNumberScheduled > 0 {
			continue
		}
		labels, err := json.Marshal(set.Spec.Template.Spec.labels())
		if err != nil {
			t.Fatal(err)
		}
		c.Create(t, "/api/v1/nodes", fmt.Sprintf(`{"metadata": {"name": %q, "labels": %s}}`, Name("node"), labels))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := poll(ctx, func() error {
		for _, set := range List[daemonSet](t, c, daemonSets) {
			if s := set.Status; s.NumberReady == 0 || s.NumberReady < s.DesiredNumberScheduled {
				return fmt.Errorf("DaemonSet %s/%s has %d of %d Pods", set.Metadata.Namespace, set.Metadata.Name, s.NumberReady, s.DesiredNumberScheduled)
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return len(sets)
}
