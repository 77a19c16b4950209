package releases

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strings"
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
	Annotations  map[string]string `json:"annotations"`
	Dependencies []struct{}        `json:"dependencies"`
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

// digestOf is the digest of a file that is at hand.
func digestOf(content []byte) digest {
	if len(content) == 0 {
		return digest{}
	}
	text, _ := json.Marshal(content) // bytes always encode
	return sha256.Sum256(text)
}

func unpack(packed []byte) (*record, error) {
	var r record
	return &r, unpackInto(packed, &r)
}

// unpackInto decodes a record, which Helm has compressed unless it is very old.
func unpackInto(packed []byte, into any) error {
	text := packed
	if bytes.HasPrefix(packed, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return err
		}
		// Gzip ends in the size, which spares the copies that a growing buffer makes.
		size := binary.LittleEndian.Uint32(packed[len(packed)-4:])
		if size > maxRecordSize {
			return errors.New("it is cut short, or unpacks to over 256 MiB")
		}
		text = make([]byte, size)
		if _, err := io.ReadFull(unzipped, text); err != nil {
			return err
		}
	}
	if json.Unmarshal(text, into) != nil {
		return errors.New("it is not a release in JSON") // the decoder's error may quote a value
	}
	return nil
}

// hookText returns the hooks as one YAML stream.
func (r *record) hookText() string {
	var text strings.Builder
	for _, hook := range r.Hooks {
		text.WriteString("\n---\n" + hook.Manifest)
	}
	return text.String()
}

// deployedAt returns the zero time if the record has none, which Helm 3 writes as "".
func (r *record) deployedAt() time.Time {
	deployed, _ := time.Parse(time.RFC3339Nano, r.Info.LastDeployed)
	return deployed
}
