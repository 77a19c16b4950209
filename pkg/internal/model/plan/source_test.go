package plan

import "testing"

func TestAHeldArchiveIsNamedWithoutItsManifestDigest(t *testing.T) {
	c := Chart{Name: "team/app@sha256:0123", Version: "1.0.0"}
	c.Hold(nil)
	if c.Path != "app-1.0.0.tgz" {
		t.Errorf("got %s", c.Path)
	}
}
