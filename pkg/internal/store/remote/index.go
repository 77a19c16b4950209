package remote

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxIndexSize = 2 << 30
	// maxEntrySize bounds what is held at a time: one line, or the versions of one wanted chart.
	maxEntrySize = 64 << 20
)

var errNoEntries = errors.New("it has no `entries`")

// indexEntry is one version of a chart in a repository's index.
type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest"  yaml:"digest"`
	URLs    []string `json:"urls"    yaml:"urls"`
}

type index map[string][]indexEntry

// readIndex streams an index.yaml, and keeps only the wanted charts.
func readIndex(r io.Reader, wanted map[string]bool) (index, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	const mark = "\xef\xbb\xbf"
	if head, _ := in.Peek(len(mark)); string(head) == mark {
		_, _ = in.Discard(len(mark))
	}
	head, _ := in.Peek(512)
	if rest, ok := bytes.CutPrefix(bytes.TrimSpace(head), []byte("{")); ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		return readJSONIndex(json.NewDecoder(in), wanted)
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxEntrySize)
	y := &yamlIndex{wanted: wanted, found: index{}, top: -1, chart: -1}
	for lines.Scan() {
		if err := y.read(lines.Bytes()); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(lines.Err(), y.flush()); err != nil {
		return nil, err
	} else if !y.hasEntries {
		return nil, errNoEntries
	}
	return y.found, nil
}

// yamlIndex cuts an index into pieces by indentation, and parses those of wanted charts.
type yamlIndex struct {
	wanted map[string]bool
	found  index
	// top and chart are the indentation of the top keys and of chart names, or -1.
	top, chart            int
	hasEntries, inEntries bool
	// piece is the YAML being gathered: one chart's key and versions or, if whole, all entries.
	piece []byte
	whole bool
}

func (y *yamlIndex) read(line []byte) (err error) {
	text := bytes.TrimLeft(line, " ")
	depth := len(line) - len(text)
	switch {
	case len(bytes.TrimSpace(text)) == 0, text[0] == '#', text[0] == '-', text[0] == '%', text[0] == ']', text[0] == '}':
	case y.top < 0 || depth <= y.top:
		err = y.flush()
		key, value := splitKey(text)
		y.top = depth
		y.inEntries = key == "entries"
		y.hasEntries = y.hasEntries || y.inEntries
		// Flow style has no indentation to go by.
		y.whole = text[0] == '{' || y.inEntries && strings.HasPrefix(value, "{")
		if y.whole {
			y.piece = []byte{}
		}
	case y.inEntries && !y.whole && (y.chart < 0 || depth <= y.chart):
		err = y.flush()
		y.chart = depth
		if key, _ := splitKey(text); y.wanted[key] {
			y.piece = []byte("entries:\n")
		}
	}
	if y.piece != nil {
		y.piece = append(append(y.piece, line...), '\n')
		if len(y.piece) > maxEntrySize {
			return fmt.Errorf("one chart's entries are larger than %d MiB", maxEntrySize>>20)
		}
	}
	return err
}

func splitKey(text []byte) (key, value string) {
	key, value, _ = strings.Cut(string(text), ":")
	return strings.Trim(key, `"' `), strings.TrimSpace(value)
}

func (y *yamlIndex) flush() error {
	var parsed struct {
		Entries index `yaml:"entries"`
	}
	err := yaml.Unmarshal(y.piece, &parsed)
	for name, entries := range parsed.Entries {
		y.hasEntries = true
		if y.wanted[name] {
			y.found[name] = entries
		}
	}
	y.piece = nil
	return err
}

func readJSONIndex(in *json.Decoder, wanted map[string]bool) (index, error) {
	var found index
	err := eachMember(in, func(key string) error {
		if key != "entries" {
			return in.Decode(&skipped{})
		}
		found = index{}
		return eachMember(in, func(name string) error {
			return eachMember(in, func(string) error {
				if !wanted[name] {
					return in.Decode(&skipped{})
				}
				var entry indexEntry
				err := in.Decode(&entry)
				found[name] = append(found[name], entry)
				return err
			})
		})
	})
	if err == nil && found == nil {
		err = errNoEntries
	}
	return found, err
}

// skipped takes any JSON value and keeps nothing.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// eachMember calls read before each value of the next object or array.
func eachMember(in *json.Decoder, read func(key string) error) error {
	open, err := in.Token()
	if _, nested := open.(json.Delim); err != nil || !nested {
		return err
	}
	for in.More() {
		var token json.Token
		if open == json.Delim('{') {
			token, err = in.Token()
			if err != nil {
				return err
			}
		}
		key, _ := token.(string)
		if err := read(key); err != nil {
			return err
		}
	}
	_, err = in.Token()
	return err
}
