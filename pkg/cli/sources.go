package cli

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
)

const defaultLockFile = "aicr.lock"

// addRegistryFlags adds the flags of a command that reads a bundle, and no chart.
func addRegistryFlags(cmd *cobra.Command, access *bundle.Access) {
	addSettingFlags(cmd, access, "chart-dir")
}

// completeAccess adds what the environment and the global flags say.
func (a *app) completeAccess(access bundle.Access) bundle.Access {
	access.Offline = a.offline
	access.Getenv = a.Getenv
	access.CacheDir = a.cacheDir()
	access.Progress = a.progress("fetching")
	return access
}

// completeSources is completeAccess with the default lock and the config's lines.
func (a *app) completeSources(sources bundle.Sources) bundle.Sources {
	sources.Access = a.completeAccess(sources.Access)
	sources.Origins = a.origins
	if sources.LockFile == "" && hasDefaultLock() {
		sources.LockFile = defaultLockFile
	}
	a.locked = sources.LockFile != ""
	return sources
}

func hasDefaultLock() bool {
	_, err := os.Lstat(defaultLockFile)
	return err == nil
}

// cacheDir follows os.UserCacheDir, which would read the real environment and not the Process's.
func (a *app) cacheDir() string {
	if dir := a.Getenv("AICR_CACHE_DIR"); dir != "" {
		return dir
	}
	home := a.Getenv("HOME")
	if runtime.GOOS == "darwin" && home != "" {
		return filepath.Join(home, "Library", "Caches", "aicr")
	}
	if dir := a.Getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Join(dir, "aicr")
	}
	if home != "" {
		return filepath.Join(home, ".cache", "aicr")
	}
	return ""
}
