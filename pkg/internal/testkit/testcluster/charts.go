package testcluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Chart is a small Helm chart.
type Chart struct {
	Name, Version string
	// Files need no Chart.yaml.
	Files Files
}

func (c Chart) fileName() string { return c.Name + "-" + c.Version + ".tgz" }

// Archive returns the chart as helm package would.
func (c Chart) Archive(t testing.TB) []byte {
	t.Helper()
	files := Files{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %q\nversion: %q\n", c.Name, c.Version)}
	maps.Copy(files, c.Files)
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: c.Name + "/" + name, Mode: 0o644, Size: int64(len(files[name]))}
		if err := entries.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
		if _, err := io.WriteString(entries, files[name]); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

// ServeCharts serves a chart repository until the test ends, and returns its URL.
func ServeCharts(t testing.TB, charts ...Chart) string {
	t.Helper()
	files := Files{"index.yaml": indexOf(charts)}
	for _, c := range charts {
		files[c.fileName()] = string(c.Archive(t))
	}
	dir := t.TempDir()
	files.Write(t, dir)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}

func indexOf(charts []Chart) string {
	const entry = "    - {apiVersion: v2, name: %q, version: %q, urls: [%q]}\n"
	versions := map[string]string{}
	for _, c := range charts {
		versions[c.Name] += fmt.Sprintf(entry, c.Name, c.Version, c.fileName())
	}
	index := "apiVersion: v1\nentries:\n"
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		index += fmt.Sprintf("  %q:\n%s", name, versions[name])
	}
	return index
}

// ServeOCI serves charts from an OCI registry until the test ends. It returns
// their oci:// source and a copy of the shell that trusts the registry.
func (s Shell) ServeOCI(charts ...Chart) (source string, trusting Shell) {
	s.t.Helper()
	if runtime.GOOS == "darwin" {
		s.t.Skip("Helm ignores SSL_CERT_FILE on macOS")
	}
	quiet := log.New(io.Discard, "", 0) // Helm reports what went wrong.
	server := httptest.NewUnstartedServer(registry.New(registry.Logger(quiet)))
	server.Config.ErrorLog = quiet
	server.StartTLS()
	s.t.Cleanup(server.Close)
	dir := s.t.TempDir()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	Files{"ca.pem": string(certificate)}.Write(s.t, dir)
	source = "oci://" + server.Listener.Addr().String() + "/charts"
	trusting = s.With("SSL_CERT_FILE=" + filepath.Join(dir, "ca.pem"))
	for _, c := range charts {
		Files{c.fileName(): string(c.Archive(s.t))}.Write(s.t, dir)
		trusting.Run("helm", "push", filepath.Join(dir, c.fileName()), source)
	}
	return source, trusting
}
