package cli

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyASecondSignalEndsAnUndo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said string
		i := &interruption{say: func(message string) { said = message }}
		i.code.Store(130)
		i.undoes.Store(true)
		signals := make(chan os.Signal, 1)
		ended := make(chan int, 1)
		go func() { ended <- i.awaitEnd(nil, signals) }()

		signals <- os.Interrupt // the copy that timeout(1) sends
		time.Sleep(time.Hour)
		if len(ended) > 0 {
			t.Fatal("it gave up on the undo")
		}
		signals <- os.Interrupt
		if code := <-ended; code != 130 || !strings.Contains(said, "undoing") {
			t.Errorf("it ended with %d, and said %q", code, said)
		}
	})
}
