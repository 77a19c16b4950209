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

// placement is the part of a Pod's spec that chooses nodes.
type placement struct {
	NodeSelector map[string]string
	Affinity     struct {
		NodeAffinity struct {
			Required nodeSelector `json:"requiredDuringSchedulingIgnoredDuringExecution"`
		}
	}
}

type nodeSelector struct {
	NodeSelectorTerms []struct{ MatchExpressions []requirement }
}

type requirement struct {
	Key, Operator string
	Values        []string
}

// nodeLabels returns those of a node that the placement selects.
func (p placement) nodeLabels() map[string]string {
	labels := map[string]string{"kubernetes.io/os": "linux"}
	if terms := p.Affinity.NodeAffinity.Required.NodeSelectorTerms; len(terms) > 0 {
		for _, required := range terms[0].MatchExpressions {
			switch required.Operator {
			case "In":
				labels[required.Key] = required.Values[0]
			case "Exists":
				labels[required.Key] = "true"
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
		labels, err := json.Marshal(set.Spec.Template.Spec.nodeLabels())
		if err != nil {
			t.Fatal(err)
		}
		c.Create(t, "/api/v1/nodes", fmt.Sprintf(`{"metadata": {"name": %q, "labels": %s}}`, Name("node"), labels))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := poll(ctx, func() error { return allReady(List[daemonSet](t, c, daemonSets)) }); err != nil {
		t.Error(err)
	}
	return len(sets)
}

func allReady(sets []daemonSet) error {
	for _, set := range sets {
		ready := set.Status.NumberReady
		desired := set.Status.DesiredNumberScheduled
		if ready == 0 || ready < desired {
			name := set.Metadata.Namespace + "/" + set.Metadata.Name
			return fmt.Errorf("DaemonSet %s has %d of %d Pods", name, ready, desired)
		}
	}
	return nil
}
