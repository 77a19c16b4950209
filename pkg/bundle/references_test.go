package bundle_test

import (
	"bytes"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

func TestExplainSaysThatAReferenceOverridesAValue(t *testing.T) {
	fields := "overrides: {image: a}\nvaluesFrom: [{env: IMAGE, path: image}, {sops: s.yaml}, {secret: {name: all}}]"
	r := webRecipe(t, fields, "-- s.yaml --\n"+encrypted("password: <a:str>"))
	explanation, d := bundle.Explain(t.Context(), r, bundle.Options{}, "web:")
	quiet(t, d)
	testcatalog.Equal(t, explanation.Text(), `
image = "(read at install from environment variable IMAGE)"
  set by overlays/lab.yaml:9 (overlay lab)
  over "a" from overlays/lab.yaml:8 (overlay lab)
  over "quay.io/web:1" from chart/values.yaml:1 (chart default)
password = "(read at install from SOPS file s.yaml)"
  set by s.yaml:1
The values file in key values.yaml of Secret all is read at install, and may override any value.
  set by overlays/lab.yaml:9 (overlay lab)`)
}

func TestAnImageMirrorMovesPatchesAndWritesNoStandIn(t *testing.T) {
	const patch = webPatch + "spec: {template: {spec: {containers: [{name: redis, image: redis}]}}}\n"
	fields := "patches: [p.yaml]\nvaluesFrom: [{secret: {name: db, key: image}, path: image}]"
	options := bundle.Options{}
	options.ImageMirrors = []string{"docker.io=hub.example.com"}
	b := compile(t, webRecipe(t, fields, "-- p.yaml --\n"+patch), "flux", options)
	images, _ := b.Images(t.Context(), bundle.ImagesOptions{})
	if len(images) != 1 || images[0].Reference != "hub.example.com/library/redis" {
		t.Errorf("got %v", images)
	}
	for _, path := range b.Paths() {
		text := b.File(path)
		if bytes.Contains(text, []byte(sops.StandInText)) || bytes.Contains(text, []byte("name: hub.")) {
			t.Errorf("%s is:\n%s", path, text)
		}
	}
}

func TestTheFingerprintCoversEncryptedFiles(t *testing.T) {
	fingerprint := func(values string) string {
		r := webRecipe(t, "valuesFrom: [{sops: s.yaml}]", "-- s.yaml --\n"+encrypted(values))
		return compile(t, r, "flux", bundle.Options{}).Fingerprint()
	}
	if fingerprint("image: <a:str>") == fingerprint("imgae: <a:str>") {
		t.Error("two files with other keys have one fingerprint")
	}
}
