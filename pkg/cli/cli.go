// Package cli is the aicr command line: flags in, results and diagnostics out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/diag"
)

// Process is what a run knows of its surroundings.
type Process struct {
	// Args do not include the program's name.
	Args           []string
	Stdout, Stderr io.Writer
	// Getenv reads the environment. Nil is an empty one.
	Getenv func(string) string
	// Version is the program's version. The default comes from the build information.
	Version string
}

// app is one run.
type app struct {
	Process
	strict, offline, debug, logJSON bool
	// locked is true if a lock pins the charts.
	locked bool
	// diagnostics are printed once, when the command ends.
	diagnostics diag.List
	// verdict is printed after them in any case, and then summary if the command succeeds.
	verdict, summary string
	// status is the exit code of a command that has no error to report.
	status     int
	configured []configured
}

// errReported ends a command whose errors are among the diagnostics.
var errReported = errors.New("reported")

// Run executes one command line and returns its exit code.
func Run(ctx context.Context, process Process) (code int) {
	a := &app{Process: process}
	if a.Getenv == nil {
		a.Getenv = func(string) string { return "" }
	}
	a.Version = cmp.Or(a.Version, builtVersion())
	defer func() {
		if fault := recover(); fault != nil {
			e := a.diagnostics.Errorf(diag.Pos{}, "internal error: %v", fault).WithClass(diag.Internal)
			e.WithHint("this is a bug in aicr; please report it with the output of --debug")
			if a.debug {
				e.Message += "\n" + string(debug.Stack())
			}
			code = a.finish()
		}
	}()
	root := a.rootCommand()
	root.SetArgs(append([]string{}, a.Args...))
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	if cmd, err := root.ExecuteContextC(ctx); err != nil && !errors.Is(err, errReported) {
		a.diagnostics.Errorf(diag.Pos{}, "%v", err).WithClass(diag.Usage).WithHint("see `%s --help`", cmd.CommandPath())
	}
	return a.finish()
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "aicr",
		Short: "Compile layered recipes into Kubernetes install bundles, offline",
		Example: `  aicr bundle --service eks --accelerator h100 --os talos --intent training
  ./bundle/deploy.sh`,
		Version:       a.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.strict, "strict", false, "make warnings errors")
	flags.BoolVar(&a.offline, "offline", false, "never use the network")
	flags.BoolVar(&a.debug, "debug", a.envBool("AICR_DEBUG"), "say what each stage did (AICR_DEBUG)")
	flags.BoolVar(&a.logJSON, "log-json", a.envBool("AICR_LOG_JSON"), "print diagnostics as JSON lines (AICR_LOG_JSON)")
	root.AddCommand(a.syncCommand(), a.statusCommand(), a.fleetCommand())
	root.AddCommand(a.explainCommand(), a.diffCommand(), a.queryCommand(), a.schemaCommand(), a.initCommand())
	root.AddCommand(a.recipeCommand(), a.bundleCommand(), a.verifyCommand(), a.checkCommand(), a.lockCommand(), a.mirrorCommand())
	return root
}

// check takes the diagnostics of one stage, and says whether the command must stop.
func (a *app) check(d diag.List) error {
	a.diagnostics.Add(d)
	if d.HasErrors() {
		return errReported
	}
	return nil
}

// gate is called before a command has any effect. Under --strict it turns the warnings so far into errors.
func (a *app) gate() error {
	if a.locked || hasDefaultLock() {
		a.diagnostics = a.diagnostics.Without(diag.UnpinnedRange)
	}
	if a.strict {
		a.diagnostics = a.diagnostics.Strict()
	}
	if a.diagnostics.HasErrors() {
		return errReported
	}
	return nil
}

// fail ends the command with one error.
func (a *app) fail(pos diag.Pos, format string, args ...any) error {
	a.diagnostics.Errorf(pos, format, args...)
	return errReported
}

func (a *app) summarize(format string, args ...any) {
	a.summary += fmt.Sprintf(format, args...) + "\n"
}

// finish prints what the command has to say and returns the exit code.
func (a *app) finish() int {
	for _, d := range a.diagnostics {
		d.Pos = a.relocate(d.Pos)
	}
	a.printDiagnostics()
	code := a.status
	for _, d := range a.diagnostics {
		if d.Severity == diag.Error {
			code = max(code, exitCode(d.Class))
		}
	}
	if code == 0 {
		a.verdict += a.summary
	}
	if a.verdict != "" {
		_, _ = io.WriteString(a.Stdout, a.verdict) // the work is done, whoever is listening
	}
	return code
}

func exitCode(class diag.Class) int {
	return map[diag.Class]int{
		diag.Usage: 1, diag.Invalid: 2, diag.NotFound: 3, diag.Checksum: 4, diag.Timeout: 5, diag.Unavailable: 6, diag.Internal: 8,
	}[class]
}
