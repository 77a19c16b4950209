// Package diff compares two bundles release by release and file by file, and reports that with its dangers.
package diff

import (
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// The ways in which a release or an object can differ.
const (
	Added   = "added"
	Removed = "removed"
	Moved   = "moved"
	Changed = "changed"
)

// Side is one bundle, rendered as far as its charts are at hand.
type Side struct {
	Name, Deployer string
	KubeVersion    string
	// Minor is that of the Kubernetes version for which the Releases were rendered.
	Minor    int
	Releases []*render.Release
	Files    fileset.Set
	// Baseline returns the files that the deployer writes from the releases alone, with no setting given.
	Baseline func() fileset.Set
	// ScriptKeys are the keys in its files that only call its scripts, and are no more compared than those.
	ScriptKeys []string
}

// Result is what differs.
type Result struct {
	// Settings are those of the bundle as a whole.
	Settings []Change  `json:"settings,omitempty"`
	Dangers  []string  `json:"dangers,omitempty"`
	Releases []Release `json:"releases"`
	Files    []File    `json:"files,omitempty"`
	// DangerDetails are the Dangers of the bundle and of all its releases, each in its parts.
	DangerDetails []Danger `json:"dangerDetails,omitempty"`

	// releaseSecrets finds the credentials that a finding about a release may quote.
	releaseSecrets map[string]func() secrets
}

// Release is one release that differs.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Change    string `json:"change"`
	// Settings are its namespace, chart, order, waits and modes.
	Settings []Change `json:"settings,omitempty"`
	Values   []Change `json:"values,omitempty"`
	// ValuesFrom are the references, and Encrypted the keys in the SOPS files among them.
	ValuesFrom []Change        `json:"valuesFrom,omitempty"`
	Encrypted  []EncryptedFile `json:"encrypted,omitempty"`
	Patches    []Change        `json:"patches,omitempty"`
	Objects    []Object        `json:"objects,omitempty"`
	Dangers    []string        `json:"dangers,omitempty"`
	// Chart and Images sum up what Settings and Objects say of versions.
	Chart  *Version  `json:"chart,omitempty"`
	Images []Version `json:"images,omitempty"`
	// NotCompared says why Objects are missing.
	NotCompared string `json:"notCompared,omitempty"`
}

// Empty reports whether the bundles install the same.
func (r *Result) Empty() bool { return len(r.Settings)+len(r.Releases)+len(r.Files) == 0 }

// Compare returns how after differs from before. A release's number is no part of it.
func Compare(before, after Side) *Result {
	result := &Result{Settings: changes(nil, before.settings(), after.settings())}
	c := newComparison(before, after)
	result.releaseSecrets = c.secrets.byRelease(slices.Concat(before.Releases, after.Releases))
	unmatched := map[string]*render.Release{}
	for _, r := range before.Releases {
		unmatched[r.Name] = r
	}
	for _, r := range after.Releases {
		if change := c.release(unmatched[r.Name], r); change != nil {
			result.Releases = append(result.Releases, *change)
		}
		delete(unmatched, r.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(unmatched)) {
		result.Releases = append(result.Releases, *c.release(unmatched[name], nil))
	}
	if before.Deployer == after.Deployer { // otherwise every file differs
		result.Files = c.files(before, after)
	}
	return result
}

// comparison is what the comparison of one release must know of all the others.
type comparison struct {
	secrets    secrets
	scriptKeys []string
	server     admit.Server
}

func newComparison(before, after Side) comparison {
	return comparison{
		secrets:    secretsOf(slices.Concat(before.Releases, after.Releases)),
		scriptKeys: after.ScriptKeys,
		server:     admit.Server{Minor: after.Minor},
	}
}
