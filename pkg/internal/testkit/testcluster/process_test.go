package testcluster

import (
	"bufio"
	"io"
	"os"
	"testing"
)

// The end of the test process closes the tether's pipe; here the test does.
func TestChildrenDieWhenTheTetherCloses(t *testing.T) {
	cmd, err := command(t.Context(), "sh", "-c", "sleep 3600 & echo started; wait")
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin = nil
	tether, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd.Stdout = input
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	input.Close()
	lines := bufio.NewReader(output)
	if line, err := lines.ReadString('\n'); line != "started\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	tether.Close()
	// The output ends only when the grandchild has let go of it too.
	if _, err := io.ReadAll(lines); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil || cmd.ProcessState.Exited() {
		t.Errorf("the child was not killed: %v", err)
	}
}
