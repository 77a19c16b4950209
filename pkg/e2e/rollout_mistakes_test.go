package e2e

import (
	"strings"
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

func TestARollbackInPartsUndoesOneRun(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm4)
	for _, value := range []string{"1", "2"} {
		s.build("out", member{name: "a", value: value}, member{name: "b", value: value})
		s.Run(binary, "sync", "out")
	}
	s.rollback("--only", "a")
	s.wantValues("a=1", "b=2")
	s.rollback("--only", "b")
	s.wantValues("a=1", "b=1")
	s.wantMentions(s.rollback("--dry-run"), "before run 1")
}

func TestAWaitQuotesNoValueByReference(t *testing.T) {
	t.Parallel()
	s := newStack(t, testcluster.Helm3)
	const secret = "correct-horse"
	const maker = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: " + secret + "}}"
	const fields = "valuesFrom: [{secret: {name: db, key: word}, path: value}], " +
		"waitFor: [{apiVersion: v1, kind: ConfigMap, name: b, jsonPath: .data.v, value: other, timeout: 1s}]"
	s.build("out", member{name: "a", objects: maker}, member{name: "b", needs: "a", fields: fields})
	for range 2 { // the first cannot read the Secret beforehand, and the second changes nothing
		result := s.Try(binary, "sync", "out", "--format", "json")
		wantFailure(t, result, "timed out waiting for ConfigMap", "(masked)")
		if output := result.Stdout + result.Stderr; strings.Contains(output, secret) {
			t.Fatalf("the value is shown:\n%s", output)
		}
	}
}
