package testcluster

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
)

// HoldAnnotation keeps a Pod pending for as long as it has this annotation,
// for tests of waits and timeouts.
const HoldAnnotation = "test.aicr/hold"

// node gives a DaemonSet somewhere to run; with none it is ready with no Pod.
const node = `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node",
	"labels": {"kubernetes.io/hostname": "node", "kubernetes.io/os": "linux"}}}`

const (
	podReady = `{"status": {"phase": "Running", "conditions":
		[{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}`
	podSucceeded = `{"status": {"phase": "Succeeded"}}`
)

type podEvent struct {
	Type   string
	Object struct {
		Object
		Spec struct{ RestartPolicy string }
	}
}

// playKubelet reports each new Pod as ready, or as succeeded if it runs once,
// until ctx ends. The real controllers work out the rest from that.
func (c *Cluster) playKubelet(ctx context.Context) {
	// A new watch starts with every Pod that is still pending, so none is lost.
	_ = poll(ctx, func() error { return c.watchPods(ctx) })
}

func (c *Cluster) watchPods(ctx context.Context) error {
	stream, err := c.request(ctx, http.MethodGet, "/api/v1/pods?watch=true&fieldSelector=status.phase%3DPending", "")
	if err != nil {
		return err
	}
	defer stream.Close()
	events := json.NewDecoder(stream)
	for {
		var event podEvent
		if err := events.Decode(&event); err != nil {
			return err
		}
		if err := c.startPod(ctx, event); err != nil && !errors.Is(err, errNotFound) {
			return err
		}
	}
}

func (c *Cluster) startPod(ctx context.Context, event podEvent) error {
	pod := event.Object.Metadata
	_, held := pod.Annotations[HoldAnnotation]
	pending := event.Type == "ADDED" || event.Type == "MODIFIED"
	if held || !pending {
		return nil
	}
	status := podSucceeded
	if event.Object.Spec.RestartPolicy == "Always" {
		status = podReady
	}
	return c.send(ctx, http.MethodPatch, "/api/v1/namespaces/"+pod.Namespace+"/pods/"+pod.Name+"/status", status)
}
