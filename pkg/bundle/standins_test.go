package bundle_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

// encrypted returns a document in the form that SOPS writes. <DATA:TYPE> stands for a value. Nothing decrypts it.
func encrypted(text string) string {
	text += "\nsops:\n  mac: <mac:str>\n"
	return regexp.MustCompile(`<(\w+):(\w+)>`).ReplaceAllString(text, "ENC[AES256_GCM,data:$1,type:$2]")
}

const demandingChart = `-- chart/templates/auth.yaml --
apiVersion: v1
kind: Secret
metadata: {name: auth}
type: kubernetes.io/dockerconfigjson
data: {.dockerconfigjson: {{ required "give a token" .Values.auth.token | b64enc }}}
{{ if not (hasPrefix "sk-" .Values.auth.token) }}{{ fail "wrong start" }}{{ end }}
{{ if .Values.broken }}{{ .Values.absent.key }}{{ end }}
-- chart/values.schema.json --
{"properties": {
  "replicas": {"type": "integer", "minimum": 2},
  "auth": {"required": ["token"], "properties": {"token": {"anyOf": [{"type": "null"}, {"pattern": "^sk-"}]}}}}}
`

func TestCheckWithStandIns(t *testing.T) {
	for _, c := range []struct{ name, fields, file, want string }{
		{
			name:   "a SOPS file, with a misspelt key",
			fields: "valuesFrom: [{sops: s.yaml}]\noverrides: {auth: {token: 5}}",
			file:   "auth:\n  token: <a:str>\nreplicas: <b:int>\nbroken: <c:bool>\nreplica: <d:int>",
			want:   "overlays/lab.yaml:8 secret-value\ns.yaml:5 dead-value",
		},
		{
			name: "a misspelt path",
			fields: "valuesFrom:\n  - {secret: {name: a, key: b}, path: auth.token}\n" +
				"  - secret: {name: a, key: c}\n    path: auth.tokne",
			want: "overlays/lab.yaml:9 secret-value\noverlays/lab.yaml:11 dead-value",
		},
		{
			name:   "a required value that no reference gives",
			fields: "valuesFrom: [{secret: {name: a, key: b}, path: auth.tokne}]",
			want:   "overlays/lab.yaml:6 template\noverlays/lab.yaml:8 values-schema",
		},
		{
			name:   "a text where the schema wants a number",
			fields: "valuesFrom: [{secret: {name: a, key: b}, path: replicas}]\noverrides: {auth: {token: sk-1}}",
			want:   "overlays/lab.yaml:6 invalid-object\noverlays/lab.yaml:8 values-schema",
		},
		{
			name:   "a fault of the chart's own",
			fields: "valuesFrom: [{secret: {name: a, key: b}, path: auth.token}]\noverrides: {broken: true}",
			want:   "overlays/lab.yaml:6 template",
		},
		{
			name:   "a whole Secret",
			fields: "valuesFrom: [{secret: {name: v}}]\noverrides: {replicas: 1, auth: {token: ''}}",
			want: "overlays/lab.yaml:8 secret-value\noverlays/lab.yaml:8 secret-value\n" +
				"overlays/lab.yaml:9 values-schema",
		},
		{
			name:   "a whole Secret without which nothing renders",
			fields: "valuesFrom: [{secret: {name: v}}]",
			want:   "overlays/lab.yaml:8 unchecked",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := webRecipe(t, c.fields, demandingChart+"-- s.yaml --\n"+encrypted(c.file))
			findings := findingsOf(t, compile(t, r, "flux", bundle.Options{}), bundle.CheckOptions{})
			var got []string
			for _, f := range findings {
				got = append(got, fmt.Sprintf("%s:%d %s", f.Pos.File(), f.Pos.Line, f.Code))
			}
			testcatalog.Equal(t, strings.Join(got, "\n"), c.want)
		})
	}
}

const encryptedSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\ndata:\n  image: <%s:str>"

func TestCheckLooksForTheSecretOfAReference(t *testing.T) {
	const reference = "valuesFrom: [{secret: {name: db, key: %s}, path: image}]\n"
	for _, c := range []struct{ key, field, name, want string }{
		{"image", "preManifestFiles", "db", ""},
		{"image", "manifestFiles", "other", ""},
		{"imgae", "preManifestFiles", "db", `Secret db has no key imgae`},
		{"image", "manifestFiles", "db", "web-post makes it only afterwards"},
		{"image", "preManifestFiles", "Not_a_name", "error[invalid-object]"},
	} {
		file := "-- s.yaml --\n" + encrypted(fmt.Sprintf(encryptedSecret, c.name, "a"))
		r := webRecipe(t, fmt.Sprintf(reference, c.key)+c.field+": [s.yaml]", file)
		got := findingsOf(t, compile(t, r, "flux", bundle.Options{}), bundle.CheckOptions{})
		if len(got) != min(len(c.want), 1) || !strings.Contains(got.String(), c.want) {
			t.Errorf("%v: got %s", c, got)
		}
	}

	const existing = "-- chart/existing.txt --\n" +
		"{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: web}, stringData: {user: hunter2222}}\n"
	b := compile(t, webRecipe(t, fmt.Sprintf(reference, "image"), existing), "flux", bundle.Options{})
	got := findingsOf(t, b, bundle.CheckOptions{Existing: []string{"chart/existing.txt"}}).String()
	if !strings.Contains(got, "has no key image") || strings.Contains(got, "hunter") {
		t.Errorf("got %s", got)
	}
}

func TestDiffShowsReferencesAndEncryptedKeys(t *testing.T) {
	web := func(references, values, data, mac string) *bundle.Bundle {
		files := "-- v.yaml --\n" + encrypted(values) +
			"-- s.yaml --\n" + encrypted(fmt.Sprintf(encryptedSecret, "db", data))
		fields := "preManifestFiles: [s.yaml]\nvaluesFrom: [{sops: v.yaml}" + references + "]"
		files = strings.ReplaceAll(files, "data:mac", "data:"+mac)
		return compile(t, webRecipe(t, fields, files), "flux", bundle.Options{})
	}
	plain := web("", "a: <1:str>\nb: <2:str>", "3", "4")
	testcatalog.Equal(t, diffText(t, plain, web("", "a: <1:str>\nb: <2:str>", "3", "4")), "No changes.")
	testcatalog.Equal(t, diffText(t, plain, web("", "a: <1:str>\nb: <5:str>\nc: <6:int>", "7", "8")), `
~ web-pre (changed, namespace web)
    objects:
      ~ Secret db
          ~ data.image: "(encrypted)" -> "(encrypted, new)"
~ web (changed, namespace web)
    encrypted values in v.yaml:
      ~ b: "(encrypted)" -> "(encrypted, new)"
      + c: "(encrypted, new)"
Releases: 0 added, 0 removed, 0 moved, 2 changed.`)
	rekeyed := web("", "a: <1:str>\nb: <2:str>", "3", "9")
	if got := diffText(t, plain, rekeyed); strings.Count(got, "its encryption") != 2 {
		t.Errorf("new metadata gave:\n%s", got)
	}

	reading := web(", {secret: {name: db, key: image}, path: image}", "a: <1:str>\nb: <2:str>", "3", "4")
	testcatalog.Equal(t, diffText(t, plain, reading), `
~ web (changed, namespace web)
    valuesFrom:
      + [1].path: "image"
      + [1].secret.key: "image"
      + [1].secret.name: "db"
    objects:
      ~ Deployment web
          ~ spec.template.spec.containers[0].image: "(masked)" -> "(set at install)"
Releases: 0 added, 0 removed, 0 moved, 1 changed.`)
	if got := diffText(t, reading, plain); !strings.Contains(got, "DANGER web no longer reads a Secret") {
		t.Errorf("the last reference leaving gave:\n%s", got)
	}
}

func TestAnImageByReferenceIsNotListed(t *testing.T) {
	r := webRecipe(t, "valuesFrom: [{secret: {name: db, key: image}, path: image}]", "")
	images, d := compile(t, r, "flux", bundle.Options{}).Images(t.Context(), bundle.ImagesOptions{})
	if len(images) > 0 {
		t.Errorf("got %v", images)
	}
	testcatalog.Expect(t, d,
		"overlays/lab.yaml:8:19: warning: an image of web is named through valuesFrom, so it is not known")
}

func TestExplainShowsReferencesPatchesAndStacking(t *testing.T) {
	r := webRecipe(t, `valuesFiles: [v.yaml]
append: {env: [{name: DB_PASSWORD, value: hunter2222}]}
valuesFrom: [{env: IMAGE, path: image}]
patches: [p.yaml]
install: {wait: false}`, "-- v.yaml --\nenv: []\n-- p.yaml --\n"+webPatch)
	explanation, d := bundle.Explain(t.Context(), r, bundle.Options{}, "web")
	if d.HasErrors() {
		t.Fatal(d)
	}
	_, got, _ := strings.Cut(explanation.Text(), "install.wait")
	testcatalog.Equal(t, got, `= false
  set by overlays/lab.yaml:12 (overlay lab)
namespace = "web"
  set by no namespace (default rule)
valuesFiles[0] = "v.yaml"
  set by overlays/lab.yaml:8 (overlay lab)
append.env[0] = "(masked)"
  set by overlays/lab.yaml:9 (overlay lab)
valuesFrom[0] = {"env":"IMAGE","path":"image"}
  set by overlays/lab.yaml:10 (overlay lab)
patches = ["p.yaml"]
  set by overlays/lab.yaml:11 (overlay lab)
patchTargets[0] = {"kind":"Deployment","name":"web"}
  set by p.yaml:2
For its values: aicr explain web:PATH, or web: for all`)
}
