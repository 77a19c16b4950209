package rollout

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/live/releases"
)

// cancelHooks deletes the hook Jobs of a failed revision that have had no Pod yet. They would otherwise start
// whenever the cluster lets them, long after the revision has been undone. One that has begun may finish.
func (s *session) cancelHooks(ctx context.Context, failed *releases.Revision) error {
	if failed == nil || failed.Status == releases.StatusDeployed {
		return nil
	}
	for _, id := range failed.HookIDs() {
		if id.Group != batchv1.GroupName || id.Kind != "Job" || id.Name == "" {
			continue
		}
		var job batchv1.Job
		err := s.conn.Client.Get(ctx, client.ObjectKey{Namespace: id.Namespace, Name: id.Name}, &job)
		if err == nil && job.Status.Active+job.Status.Succeeded+job.Status.Failed == 0 {
			asSeen := client.Preconditions{ResourceVersion: &job.ResourceVersion}
			err = s.conn.Client.Delete(ctx, &job, asSeen, client.PropagationPolicy(metav1.DeletePropagationBackground))
			if err == nil {
				s.say(failed.Name, "deleted the hook Job "+id.Name+", which had not started")
			}
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
