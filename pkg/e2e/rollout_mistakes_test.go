package e2e

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

func TestAReleaseOfAnotherDriverIsNotTakenForUninstalled(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	s.build("out", member{name: "a", value: "1"})
	const driver = "HELM_DRIVER=configmap"
	s.Run("env", driver, binary, "sync", "out")
	wantFailure(t, s.Try(binary, "sync", "out"), "set "+driver)
	wantFailure(t, s.tryRollback(), "set "+driver)
	s.wantHistory("sync succeeded")
	s.Run("env", driver, binary, "rollback", "--name", s.namespace)
	s.wantValues()
}
