package releases

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// maxRecordSize bounds what a record unpacks to. Helm loads no chart of over 100 MiB.
const maxRecordSize = 256 << 20

// record is the part of a stored revision that is of use here. Helm 3 and 4 write it alike.
type record struct {
	Info struct {
		Description  string `json:"description"`
		LastDeployed string `json:"last_deployed"`
	} `json:"info"`
	Chart storedChart `json:"chart"`
	// Config is the values that Helm was given.
	Config   map[string]any `json:"config"`
	Manifest string         `json:"manifest"`
	Hooks    []struct {
		Manifest string `json:"manifest"`
	} `json:"hooks"`
	// ApplyMethod is "ssa" if Helm 4 has applied the objects on the server's side.
	ApplyMethod string `json:"apply_method"`
}

// storedChart is a chart without its subcharts, which Helm does not store.
type storedChart struct {
	Metadata  chartMetadata   `json:"metadata"`
	Templates []storedFile    `json:"templates"`
	Files     []storedFile    `json:"files"`
	Values    json.RawMessage `json:"values"`
	Schema    digest          `json:"schema"`
}

type chartMetadata struct {
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	AppVersion   string            `json:"appVersion"`
	Description  string            `json:"description"`
	Annotations  map[string]string `json:"annotations"`
	Dependencies []struct {
		Name string `json:"name"`
	} `json:"dependencies"`
}

type storedFile struct {
	Name string `json:"name"`
	Data digest `json:"data"`
}

// digest stands for a file's content, which is only ever compared. That of an empty file is zero.
type digest [sha256.Size]byte

// UnmarshalJSON takes the content in base64.
func (d *digest) UnmarshalJSON(text []byte) error {
	if string(text) != "null" && string(text) != `""` {
		*d = sha256.Sum256(text)
	}
	return nil
}

// unpack reads a record, which Helm has compressed unless it is very old.
func unpack(packed []byte) (*record, error) {
	var text io.Reader = bytes.NewReader(packed)
	if bytes.HasPrefix(packed, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, err
		}
		text = unzipped
	}
	var r record
	if err := json.NewDecoder(io.LimitReader(text, maxRecordSize)).Decode(&r); err != nil {
		return nil, fmt.Errorf("it is not a release in JSON: %w", err)
	}
	return &r, nil
}

// deployedAt returns the zero time if the record has none, which Helm 3 writes as "".
func (r *record) deployedAt() time.Time {
	deployed, _ := time.Parse(time.RFC3339Nano, r.Info.LastDeployed)
	return deployed
}
