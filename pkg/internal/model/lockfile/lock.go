// Package lockfile is aicr.lock: the exact bytes behind each chart and remote Kustomize base.
package lockfile

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Kind is the kind of a lock file.
const Kind = "Lock"

const mend = "restore the file, or remove the entry and run `aicr lock`"

// File is a lock. A nil *File pins nothing.
type File struct {
	yml.Origin
	spec.Header
	// The pinned charts.
	Charts []Chart `json:"charts,omitempty"`
	// The pinned remote Kustomize bases.
	Bases []Base `json:"kustomizeBases,omitempty"`
}

// Chart pins one chart. Recipes that ask for the same chart share it, whatever they call the component.
type Chart struct {
	yml.Origin
	// The chart's name.
	Name string `json:"name" required:"true"`
	// The repository that the recipe names, never a mirror.
	Source string `json:"source" required:"true"`
	// The recipe's version or range, where it differs from version.
	Wanted string `json:"wanted,omitempty"`
	// The exact version.
	Version string `json:"version" required:"true"`
	// The archive's SHA-256, as sha256:HEX.
	Digest string `json:"digest" required:"true"`
}

// Base pins one revision of a Git repository.
type Base struct {
	yml.Origin
	// The repository.
	Source string `json:"source" required:"true"`
	// The revision that the recipe names.
	Tag string `json:"tag,omitempty"`
	// The commit that it stood for.
	Commit string `json:"commit" required:"true"`
}

// Key identifies what a recipe asks for. A Kustomize base has no Name.
type Key struct{ Source, Name, Version string }

// NewKey returns a Key that does not depend on a trailing slash.
func NewKey(source, name, version string) Key {
	return Key{strings.TrimRight(source, "/"), name, version}
}

// String names the chart or base for people.
func (k Key) String() string {
	if k.Name == "" {
		return strings.TrimSpace(k.Source + " " + k.Version)
	}
	return k.Name + " " + k.Version + " from " + k.Source
}

// KeyOf returns what a component needs from the network, if anything.
func KeyOf(ref *spec.Ref) (Key, bool) {
	if _, local := ref.LocalSource(); local || ref.Source == "" {
		return Key{}, false
	}
	if ref.Type == spec.TypeKustomize {
		return NewKey(ref.Source, "", ref.Tag), true
	}
	return NewKey(ref.Source, cmp.Or(ref.Chart, ref.Name), ref.Version), true
}

// Key returns what the entry pins.
func (c Chart) Key() Key { return NewKey(c.Source, c.Name, cmp.Or(c.Wanted, c.Version)) }

// Key returns what the entry pins.
func (b Base) Key() Key { return NewKey(b.Source, "", b.Tag) }

// Chart returns the pin for a key, or nil.
func (f *File) Chart(key Key) *Chart {
	if f == nil {
		return nil
	}
	return find(f.Charts, key)
}

// Base returns the pin for a key, or nil.
func (f *File) Base(key Key) *Base {
	if f == nil {
		return nil
	}
	return find(f.Bases, key)
}

type entry interface {
	Key() Key
	At(keys ...string) diag.Pos
}

func find[E entry](entries []E, key Key) *E {
	if i := slices.IndexFunc(entries, func(e E) bool { return e.Key() == key }); i >= 0 {
		return &entries[i]
	}
	return nil
}

// Keys returns where each entry is.
func (f *File) Keys() map[Key]diag.Pos {
	keys := map[Key]diag.Pos{}
	if f != nil {
		for _, c := range f.Charts {
			keys[c.Key()] = c.At()
		}
		for _, b := range f.Bases {
			keys[b.Key()] = b.At()
		}
	}
	return keys
}

// Read returns the lock in a file, or nil.
func Read(name string, d *diag.List) *File {
	before := len(*d)
	f := &File{}
	if src := textfile.Read(name, "lock", d); src != nil {
		if doc := yml.ParseOne(src, d); doc != nil {
			spec.DecodeDocument(doc, Kind, []string{spec.OwnAPIVersion}, f, d)
		}
	}
	for _, c := range f.Charts {
		if sum, ok := strings.CutPrefix(c.Digest, "sha256:"); c.Digest != "" && (!ok || !isHex(sum, 64)) {
			d.Errorf(c.At("digest"), "%q is not a SHA-256 digest", c.Digest).WithHint(mend)
		}
		c.checkVersion(d)
	}
	for _, b := range f.Bases {
		if b.Commit != "" && !isHex(b.Commit, 40) && !isHex(b.Commit, 64) {
			d.Errorf(b.At("commit"), "%q is not a whole commit ID", b.Commit).WithHint(mend)
		}
	}
	reportRepeats(f.Charts, d)
	reportRepeats(f.Bases, d)
	if (*d)[before:].HasErrors() {
		return nil
	}
	return f
}

// checkVersion keeps an edited or badly merged entry from installing what the recipe rules out.
func (c Chart) checkVersion(d *diag.List) {
	version, err := semver.NewVersion(c.Version)
	if err != nil {
		if c.Version != "" {
			d.Errorf(c.At("version"), "%q is not an exact version", c.Version).WithHint(mend)
		}
	} else if wanted, err := semver.NewConstraint(c.Wanted); c.Wanted != "" && (err != nil || !wanted.Check(version)) {
		d.Errorf(c.At("version"), "version %s does not fit the wanted %s", c.Version, c.Wanted).WithHint(mend)
	}
}

func isHex(s string, digits int) bool {
	_, err := hex.DecodeString(s)
	return err == nil && len(s) == digits && s == strings.ToLower(s)
}

func reportRepeats[E entry](entries []E, d *diag.List) {
	for i, e := range entries {
		if first := find(entries[:i], e.Key()); first != nil {
			d.Errorf(e.At(), "%s is pinned twice", e.Key()).WithNote((*first).At(), "first pinned here").WithHint("keep one of the two")
		}
	}
}

// Encode returns the text of the lock, with its entries sorted.
func (f *File) Encode() []byte {
	sorted := File{Header: spec.Header{APIVersion: spec.OwnAPIVersion, Kind: Kind}, Charts: sortedByKey(f.Charts), Bases: sortedByKey(f.Bases)}
	return append([]byte("# Written by `aicr lock`. Commit it beside the catalog.\n"), yml.Marshal(sorted)...)
}

func sortedByKey[E entry](entries []E) []E {
	return slices.SortedFunc(slices.Values(entries), func(a, b E) int { return strings.Compare(a.Key().String(), b.Key().String()) })
}
