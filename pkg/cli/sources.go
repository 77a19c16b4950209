package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

const defaultLockFile = "aicr.lock"

// sourceFlags are the flags that say where charts and bundles come from.
type sourceFlags struct{ bundle.Sources }

func (s *sourceFlags) addRegistryFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.PlainHTTP, "plain-http", false, "reach OCI registries without TLS")
	cmd.Flags().BoolVar(&s.InsecureTLS, "insecure-tls", false, "do not check servers' certificates")
}

func (s *sourceFlags) addAccessFlags(cmd *cobra.Command) {
	s.addRegistryFlags(cmd)
	s.addFolderFlag(cmd)
}

func (s *sourceFlags) addFolderFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.ChartDirs, "chart-dir", nil, "`folder` of chart archives to use before the cache and the network")
	_ = cmd.MarkFlagDirname("chart-dir") // the flag exists
}

func (s *sourceFlags) addFlags(cmd *cobra.Command) {
	s.addRegistryFlags(cmd)
	s.addOfflineFlags(cmd)
}

// addOfflineFlags is addFlags for a command that reaches no server.
func (s *sourceFlags) addOfflineFlags(cmd *cobra.Command) {
	s.addFolderFlag(cmd)
	stringFlag(cmd, &s.LockFile, "lock", "", "lock `file` to enforce (default "+defaultLockFile+", if it exists)")
	cmd.Flags().StringArrayVar(&s.ChartMirrors, "chart-mirror", nil, "take charts from another repository: `FROM=TO`")
}

// sources completes the flags from the environment.
func (s *sourceFlags) sources(a *app) bundle.Sources {
	out := s.Sources
	out.Offline = a.offline
	out.Getenv = a.Getenv
	out.CacheDir = a.cacheDir()
	out.Progress = a.progress("fetching")
	if hasDefaultLock() {
		out.LockFile = cmp.Or(out.LockFile, defaultLockFile)
	}
	a.locked = a.locked || out.LockFile != ""
	return out
}

func hasDefaultLock() bool {
	_, err := os.Lstat(defaultLockFile)
	return err == nil
}

func (a *app) cacheDir() string {
	home := a.Getenv("HOME")
	switch {
	case a.Getenv("AICR_CACHE_DIR") != "":
		return a.Getenv("AICR_CACHE_DIR")
	case runtime.GOOS == "darwin" && home != "":
		return filepath.Join(home, "Library", "Caches", "aicr")
	case a.Getenv("XDG_CACHE_HOME") != "":
		return filepath.Join(a.Getenv("XDG_CACHE_HOME"), "aicr")
	case home != "":
		return filepath.Join(home, ".cache", "aicr")
	}
	return ""
}

// progress returns a function that keeps one line up to date, or nil if no terminal would show it.
func (a *app) progress(verb string) func(done, total int, name string) {
	if !isTerminal(a.Stderr) || a.logJSON || a.Getenv("TERM") == "dumb" {
		return nil
	}
	return func(done, total int, name string) {
		const clearLine = "\r\x1b[K"
		if done == total {
			a.log(clearLine)
		} else {
			a.log(fmt.Sprintf("%s%s %d/%d %.50s", clearLine, verb, done, total, name))
		}
	}
}
