package archive

import (
	"archive/tar"
	"bytes"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// headersOnly returns a .tar.gz that has the entries, but not their content.
func headersOnly(t *testing.T, entries []tar.Header) io.Reader {
	t.Helper()
	var plain bytes.Buffer
	w := tar.NewWriter(&plain)
	for _, header := range entries {
		if err := w.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	packed, err := compress(plain.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return bytes.NewReader(packed)
}

func TestUnpackRefuses(t *testing.T) {
	for _, c := range []struct {
		want    string
		entries []tar.Header
	}{
		{want: "not a path inside", entries: []tar.Header{{Name: "../a"}}},
		{want: "not a path inside", entries: []tar.Header{{Name: "a/../b"}}},
		{want: "not a path inside", entries: []tar.Header{{Name: "/a"}}},
		{want: "a link", entries: []tar.Header{{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}}},
		{want: "a link", entries: []tar.Header{{Name: "b"}, {Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}}},
		{want: "twice", entries: []tar.Header{{Name: "a"}, {Name: "./a"}}},
		{want: "twice", entries: []tar.Header{{Name: "a"}, {Name: "a/b"}}},
		{want: "twice", entries: []tar.Header{{Name: "a/b"}, {Name: "a"}}},
		{want: "limited to", entries: []tar.Header{{Name: "a", Size: MaxSize + 1}}},
		{want: "unexpected EOF", entries: []tar.Header{{Name: "a", Size: 9}}},
	} {
		files, d := Unpack(headersOnly(t, c.entries), "b.tgz")
		if files != nil || !strings.Contains(d.String(), c.want) {
			t.Errorf("%v: got %q, want %q", c.entries, d, c.want)
		}
	}
}

func TestArchiveRoundTripAndEveryCut(t *testing.T) {
	files := fileset.Set{}
	files.AddScript("001-a/"+strings.Repeat("é", 90)+"/run.sh", []byte("true\n"))
	files.Add(fileset.RecordFile, []byte("a: 1\n"))
	files.Seal()
	packed, d := Pack(files, "b.tgz")
	if got, more := Unpack(bytes.NewReader(packed), "b.tgz"); !reflect.DeepEqual(got, files) {
		t.Fatalf("got %v: %s%s", got, d, more)
	}
	for n := range packed {
		if _, d := Unpack(bytes.NewReader(packed[:n]), "b.tgz"); !d.HasErrors() {
			t.Errorf("%d of %d bytes were accepted", n, len(packed))
		}
	}
}
