package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const chartYAML = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer does not fail
	_ = w.Close()
	return out.Bytes()
}

// entry returns a tar entry that holds chartYAML and claims to hold size bytes.
func entry(t testing.TB, name string, size int) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(size)}); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write([]byte(chartYAML)); err != nil {
		t.Fatal(err)
	}
	_ = w.Flush() // it fails where the size is false
	return out.Bytes()
}

func TestUnpack(t *testing.T) {
	for _, name := range []string{"app/Chart.yaml", `app\Chart.yaml`, "app/./Chart.yaml"} {
		files, err := Unpack(zipped(entry(t, name, len(chartYAML))))
		if err != nil || len(files) != 1 || string(files["Chart.yaml"]) != chartYAML {
			t.Errorf("%s gave %q, %v", name, files, err)
		}
	}
}

func TestUnpackRefuses(t *testing.T) {
	cases := map[string][]byte{
		"it is not a gzipped chart archive":         []byte(chartYAML),
		"the archive is damaged: unexpected EOF":    zipped(entry(t, "app/a", 1<<20)),
		"unpacked, it is over the limit of 256 MiB": zipped(entry(t, "app/a", MaxUnpackedSize+1)),
	}
	for _, name := range []string{"Chart.yaml", "/app/a", "../a", "app/../../a", `app\..\a`, "app//a", "app/."} {
		want := fmt.Sprintf("its entry %q lies outside the chart's folder", name)
		cases[want] = zipped(entry(t, name, len(chartYAML)))
	}
	for want, archive := range cases {
		if _, err := Unpack(archive); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReadDirLeavesOutIgnoredFiles(t *testing.T) {
	fsys := fstest.MapFS{"c/.helmignore": {Data: []byte("*.bak\nnotes/\n")}}
	for _, name := range []string{
		"Chart.yaml", "templates/a.yaml", "templates/a.bak", "templates/.a.swp", "notes/a", ".git/HEAD",
	} {
		fsys["c/"+name] = &fstest.MapFile{}
	}
	files, err := ReadDir(fsys, "c")
	want := []string{".helmignore", "Chart.yaml", "templates/a.yaml"}
	if got := slices.Sorted(maps.Keys(files)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestInspect(t *testing.T) {
	withDependency := []byte(chartYAML + "dependencies: [{name: db, version: 1.0.0}]")
	subchart := []byte(strings.Replace(chartYAML, "app", "db", 1))
	for _, c := range []struct {
		files Files
		want  string
	}{
		{files: Files{"Chart.yaml": withDependency, "charts/db/Chart.yaml": subchart}, want: "app 1.0.0"},
		{files: Files{"values.yaml": nil}, want: "Chart.yaml file is missing"},
		{
			files: Files{"Chart.yaml": withDependency},
			want:  "its dependency db is not in its charts/ folder; run `helm dependency build`",
		},
		{
			files: Files{"Chart.yaml": []byte(chartYAML + "type: library")},
			want:  "app is a library chart, which cannot be installed",
		},
		{
			files: Files{"Chart.yaml": []byte(chartYAML), "big": make([]byte, maxFileSize+1)},
			want:  "big is over Helm's limit of 5 MiB a file",
		},
	} {
		metadata, err := Inspect(c.files)
		got := metadata.Name + " " + metadata.Version
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

// FuzzUnpack changes the tar stream, since a change to gzipped bytes rarely gets past gzip.
func FuzzUnpack(f *testing.F) {
	f.Add(entry(f, "app/Chart.yaml", len(chartYAML)))
	f.Add(slices.Concat(entry(f, "app/Chart.yaml", len(chartYAML)), entry(f, "app/charts/a.tgz", len(chartYAML))))
	f.Add(entry(f, "app/../a", 100))
	f.Fuzz(func(t *testing.T, stream []byte) {
		files, err := Unpack(zipped(stream))
		if err != nil {
			return
		}
		for name := range files {
			if name != path.Clean(name) || name == "." || path.IsAbs(name) || strings.HasPrefix(name+"/", "../") {
				t.Errorf("%q is not a path within the chart", name)
			}
		}
		if metadata, err := Inspect(files); err == nil && (metadata.Name == "" || metadata.Version == "") {
			t.Errorf("accepted %+v", metadata)
		}
	})
}
