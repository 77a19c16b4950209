package cli

import (
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/fleet"
)

func TestARollbackIsAdvisedOnlyWhereTheRunStands(t *testing.T) {
	status := func(name, state string, run int) fleet.ClusterStatus {
		s := fleet.ClusterStatus{State: state, Report: &bundle.Report{Bundle: name, Run: run}}
		s.Name = name
		s.Context = name
		return s
	}
	statuses := []fleet.ClusterStatus{
		status("a", fleet.Synced, 3), status("b", fleet.Failed, 2), status("c", fleet.Failed, 0),
		{State: fleet.NotStarted},
	}
	const atomic = "Next: fix the cause and sync again.\nTo undo this run in a: aicr rollback --name a --context a\n"
	if got := adviseAfterFailure(statuses, true, ""); got != atomic {
		t.Errorf("with --atomic, got %q", got)
	}
	const plain = atomic + "To undo this run in b: aicr rollback --name b --context b\n"
	if got := adviseAfterFailure(statuses, false, ""); got != plain {
		t.Errorf("got %q", got)
	}
}
