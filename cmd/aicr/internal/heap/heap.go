// Package heap sets how the program collects garbage. It is imported for that effect alone.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
)

const (
	// firstPercent puts the first collection at 32 MB, which most runs never reach.
	firstPercent = 800
	laterPercent = 400
)

// The libraries' own initialisation would be collected three times before main could prevent it, which is an
// eighth of the CPU time of one bundle. This package has so few imports that Go initialises it ahead of them.
func init() { //nolint:gochecknoinits // see above
	if os.Getenv("GOGC") != "" || slices.ContainsFunc(os.Args[1:], waitsForCluster) {
		return
	}
	debug.SetMemoryLimit(400 << 20)
	debug.SetGCPercent(firstPercent)
	// The first collection finds this pointer unreachable.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}

// waitsForCluster reports whether a word names a command that has time to collect its garbage.
func waitsForCluster(word string) bool { return word == "sync" || word == "status" }
