// Command aicr compiles layered recipes into Kubernetes install bundles.
package main

import (
	"context"
	"io"
	"log"
	"os"

	_ "github.com/aicr/aicr/cmd/aicr/internal/heap"
	"github.com/aicr/aicr/pkg/cli"
)

// version is set by the linker in release builds.
var version string

func main() {
	log.SetOutput(io.Discard) // Helm logs about values that it overrides; aicr has diagnostics for that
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
