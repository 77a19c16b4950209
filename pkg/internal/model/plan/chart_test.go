package plan

import "testing"

func TestAnArchiveIsNamedWithoutItsManifestDigest(t *testing.T) {
	chart := ChartRef{Name: "team/app@sha256:0123", Version: "1.0.0"}.WithArchive(nil)
	if chart.Path != "app-1.0.0.tgz" {
		t.Errorf("got %s", chart.Path)
	}
}
