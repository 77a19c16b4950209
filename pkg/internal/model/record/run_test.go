package record

import (
	"strings"
	"testing"
)

// storedRun is a run as the first aicr that recorded any has written it.
const storedRun = `{"apiVersion":"bundle.aicr/v1","number":3,"kind":"rollback","to":1,"status":"running",` +
	`"started":"2026-01-02T03:04:05Z","changes":[{"namespace":"shop","name":"web","action":"rolled-back",` +
	`"failed":true,"before":{"number":2,"status":"deployed","made":"2026-01-02T03:00:00.5Z"},` +
	`"after":{"number":3,"status":"failed","made":"2026-01-02T03:04:06Z"},` +
	`"undo":{"number":2,"status":"deployed","made":"2026-01-02T03:00:00.5Z"},` +
	`"copyOf":{"number":1,"status":"deployed","made":"2026-01-01T00:00:00Z"},` +
	`"doing":"rollback","limit":6,"noWait":true,"timeout":"10m","lasting":["a hook has run"]}]}`

func TestAStoredRunStillOpens(t *testing.T) {
	run, err := DecodeRun([]byte(storedRun))
	if err != nil {
		t.Fatal(err)
	}
	if again := string(EncodeRun(*run)); again != storedRun {
		t.Errorf("it is written again as %s", again)
	}
}

func TestADamagedRunIsRefused(t *testing.T) {
	for old, damaged := range map[string]string{
		"/v1": "/v9", `"to":1`: `"to":3`, `"changes":[`: `"changes":[null,`, `"number":3`: `"number":"3"`,
	} {
		if _, err := DecodeRun([]byte(strings.Replace(storedRun, old, damaged, 1))); err == nil {
			t.Errorf("a run with %s opens", damaged)
		}
	}
}
