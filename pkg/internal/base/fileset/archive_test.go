package fileset

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"reflect"
	"strings"
	"testing"
)

func TestUnpackRefuses(t *testing.T) {
	for _, c := range []struct {
		want    string
		entries []tar.Header
	}{
		{"not a path inside", []tar.Header{{Name: "../a"}}},
		{"not a path inside", []tar.Header{{Name: "a/../b"}}},
		{"not a path inside", []tar.Header{{Name: "/a"}}},
		{"a link", []tar.Header{{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}}},
		{"a link", []tar.Header{{Name: "b"}, {Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}}},
		{"twice", []tar.Header{{Name: "a"}, {Name: "./a"}}},
		{"twice", []tar.Header{{Name: "a"}, {Name: "a/b"}}},
		{"twice", []tar.Header{{Name: "a/b"}, {Name: "a"}}},
		{"limited to", []tar.Header{{Name: "a", Size: MaxArchiveSize + 1}}},
		{"unexpected EOF", []tar.Header{{Name: "a", Size: 9}}},
	} {
		var packed bytes.Buffer
		zip := gzip.NewWriter(&packed)
		w := tar.NewWriter(zip)
		for _, h := range c.entries {
			if err := cmp.Or(w.WriteHeader(&h), zip.Flush()); err != nil {
				t.Fatal(err)
			}
		}
		if err := zip.Close(); err != nil {
			t.Fatal(err)
		}
		if files, d := Unpack(&packed, "b.tgz"); files != nil || !strings.Contains(d.String(), c.want) {
			t.Errorf("%v: got %q, want %q", c.entries, d, c.want)
		}
	}
}

func TestArchiveRoundTripAndEveryCut(t *testing.T) {
	files := Set{RecordFile: {}, "001-a/" + strings.Repeat("é", 90) + "/run.sh": {Data: []byte("true\n"), Exec: true}}
	files.Add(RecordFile, []byte("a: 1\n"))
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
