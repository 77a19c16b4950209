// Command aicr compiles layered recipes into Kubernetes install bundles.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"

	"github.com/aicr/aicr/pkg/cli"
)

// version is set by the linker in release builds.
var version string

func main() {
	log.SetOutput(io.Discard) // Helm logs about values that it overrides; aicr has diagnostics for that
	if os.Getenv("GOGC") == "" && !slices.ContainsFunc(os.Args[1:], waitsForCluster) {
		debug.SetGCPercent(400) // most runs end before a collection would pay
		debug.SetMemoryLimit(400 << 20)
	}
	process := cli.Process{
		Args:    os.Args[1:],
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Getenv:  os.Getenv,
		Environ: os.Environ,
		Version: version,
	}
	os.Exit(cli.Run(context.Background(), process))
}

// waitsForCluster reports whether a word names a command that has time to collect its garbage.
func waitsForCluster(word string) bool { return word == "sync" || word == "status" }
