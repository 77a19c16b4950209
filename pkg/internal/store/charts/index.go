package charts

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/digest"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

var errNoEntries = errors.New("it has no `entries`")

// index holds the versions of charts, by name. Helm's own type for it, in package repo, would add
// over a millisecond to the start of every command.
type index map[string][]indexEntry

// indexEntry is one version of a chart.
type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest"  yaml:"digest"`
	URLs    []string `json:"urls"    yaml:"urls"`
}

// parseIndex decodes the named charts of an index.yaml. An odd entry of another chart does no harm.
func parseIndex(text []byte, names []string) (index, error) {
	// For a web page, this says more than a syntax error would.
	if !bytes.Contains(text, []byte("entries")) {
		return nil, errNoEntries
	}
	// `helm repo index --json` writes JSON, which has escapes that the YAML library refuses.
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if json.Valid(text) {
		return parseJSONIndex(text, names)
	}
	return parseYAMLIndex(text, names)
}

func parseYAMLIndex(text []byte, names []string) (index, error) {
	var file struct {
		Entries yaml.Node `yaml:"entries"`
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if file.Entries.IsZero() {
		return nil, errNoEntries
	}
	var all map[string]yaml.Node
	if err := file.Entries.Decode(&all); err != nil {
		return nil, err
	}
	return decodeNamed(all, names, func(node yaml.Node, into any) error { return node.Decode(into) })
}

func parseJSONIndex(text []byte, names []string) (index, error) {
	var file struct {
		Entries json.RawMessage `json:"entries"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if file.Entries == nil {
		return nil, errNoEntries
	}
	var all map[string]json.RawMessage
	if err := json.Unmarshal(file.Entries, &all); err != nil {
		return nil, err
	}
	return decodeNamed(all, names, func(raw json.RawMessage, into any) error { return json.Unmarshal(raw, into) })
}

func decodeNamed[Raw any](all map[string]Raw, names []string, decode func(Raw, any) error) (index, error) {
	found := index{}
	for _, name := range names {
		raw, listed := all[name]
		if !listed {
			continue
		}
		var entries []indexEntry
		if err := decode(raw, &entries); err != nil {
			return nil, err
		}
		found[name] = entries
	}
	return found, nil
}

func (x index) versions(name string) []string {
	var versions []string
	for _, entry := range x[name] {
		versions = append(versions, entry.Version)
	}
	return versions
}

// find returns the entry that fits a version or a range.
func (x index) find(name, wanted string) (indexEntry, error) {
	versions := x.versions(name)
	version, ok := pickVersion(wanted, versions)
	if !ok {
		return indexEntry{}, noSuchVersion(versions)
	}
	return x[name][slices.Index(versions, version)], nil
}

// checkDigest compares an archive with the entry's digest, if it has a usable one.
func (e indexEntry) checkDigest(archive []byte) error {
	listed := digest.Prefix + strings.TrimPrefix(strings.ToLower(e.Digest), digest.Prefix)
	got := digest.Of(archive)
	if digest.Valid(listed) && got != listed {
		return transport.Errorf(diag.Checksum,
			"the download has the digest %s, but the repository's index says %s", got, listed)
	}
	return nil
}
