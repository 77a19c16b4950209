package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const (
	// canary is in every secret value. Three in a row are in base64 what one of canaryForms finds.
	canary = "Zq7canaryXZq7canaryXZq7canaryX"
	// awkward is what --set, YAML, templates and shells would each take for something else.
	awkward = canary + ",a=b \"q\" 'r' \\n $HOME {{ .x }} é☃\x01\x7f\u0085\u2028\n---\n#x: y\n\n"
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// canaryForms finds the canary as text, and at any place in a text that is in base64.
func canaryForms() *regexp.Regexp {
	forms := []string{"Zq7canary"}
	for offset := range 3 {
		forms = append(forms, regexp.QuoteMeta(encode(canary[offset:offset+12])))
	}
	return regexp.MustCompile(".{0,80}(" + strings.Join(forms, "|") + ").{0,80}")
}

// vault is a site whose scripts leave their temporary files behind, and whose output is searched for secrets.
type vault struct {
	site
	key testcluster.AgeKey
	// disk is the home, the cache and the temporary folder.
	disk string
}

func newVault(s site) vault {
	s.t.Helper()
	v := vault{site: s, key: s.AgeKey(), disk: s.t.TempDir()}
	testcluster.Files{"bin/rm": "#!/bin/sh\n"}.Write(s.t, v.disk)
	if err := os.Chmod(filepath.Join(v.disk, "bin/rm"), 0o700); err != nil {
		s.t.Fatal(err)
	}
	path := filepath.Join(v.disk, "bin") + ":" + strings.TrimSpace(s.Run("printenv", "PATH").Stdout)
	v.Shell = s.With("PATH="+path, "HOME="+v.disk, "TMPDIR="+v.disk, "AICR_CACHE_DIR="+v.disk,
		"HELM_CACHE_HOME="+v.disk)
	return v
}

// unlocked returns the site with the key, by a relative path, and the variables of vaultCatalog.
func (v vault) unlocked() vault {
	v.t.Helper()
	key, err := filepath.Rel(v.Dir, v.key.File)
	if err != nil {
		v.t.Fatal(err)
	}
	return v.with("SOPS_AGE_KEY_FILE="+key, "APP_TOKEN="+awkward, "APP_PIN=007", "APP_EMPTY=")
}

func (v vault) with(env ...string) vault {
	v.Shell = v.With(env...)
	return v
}

// want runs a program, and checks its exit status, its output, and that this holds no secret.
func (v vault) want(status int, command []string, mentions ...string) testcluster.Result {
	v.t.Helper()
	result := v.Try(command[0], command[1:]...)
	output := result.Stdout + result.Stderr
	if result.Status != status {
		v.t.Fatalf("%q exited %d, want %d:\n%s", command, result.Status, status, output)
	}
	for _, text := range mentions {
		if !strings.Contains(output, text) {
			v.t.Errorf("the output of %q lacks %q:\n%s", command, text, output)
		}
	}
	if leak := canaryForms().FindString(output); leak != "" {
		v.t.Errorf("%q shows a secret: %s", command, leak)
	}
	return result
}

func (v vault) wantNoSecretOnDisk() {
	v.t.Helper()
	forms := canaryForms()
	search := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if leak := forms.Find(data); leak != nil {
			v.t.Errorf("%s holds a secret: %s", path, leak)
		}
		return err
	}
	for _, dir := range []string{v.Dir, v.disk} {
		if err := filepath.WalkDir(dir, search); err != nil {
			v.t.Fatal(err)
		}
	}
}

func (v vault) secretKey(name, key string) string {
	v.t.Helper()
	text, err := base64.StdEncoding.DecodeString(v.object(v.namespace, "secrets/"+name).Data[key])
	if err != nil {
		v.t.Fatal(err)
	}
	return string(text)
}

// vaultChart stores its values, and shows them wherever a chart can. Its claim has undeploy.sh rewrite the release.
func (v vault) vaultChart() testcluster.Chart {
	chart := v.deployCRDChart("one")
	chart.Files["crds/Dog.yaml"] = "# Source: app/templates/dog.yaml\n" + chart.Files["crds/Dog.yaml"]
	chart.Files["templates/NOTES.txt"] = "{{ toJson .Values }}"
	chart.Files["templates/all.yaml"] = `{{ if .Values.explain }}{{ fail (printf "bad %q" .Values.got.env) }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: got}
data: {json: {{ required "got is required" .Values.got | toJson | b64enc }}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
`
	return chart
}

// vaultCatalog gives app a value from each kind of source, and a patch. Its encrypted manifest makes the Secrets.
func (v vault) vaultCatalog() testcluster.Files {
	v.t.Helper()
	files := v.deployCatalog(testcluster.ServeCharts(v.t, v.vaultChart()), deployComponent{
		name: "app", entry: "ownsCRDs: true, install: {wait: false}",
		ref: `overrides: {got: {plain: kept, sops: lost}}, preManifestFiles: [db.sops.yaml], patches: [patch.yaml],
        valuesFrom: [{env: APP_PIN, path: got.order}, {sops: a.sops.yaml}, {sops: b.sops.json}, {secret: {name: all}},
          {secret: {name: db, key: password}, path: got.key}, {env: APP_TOKEN, path: got.env},
          {env: APP_PIN, path: got.pin}, {env: APP_EMPTY, path: got.empty}]`,
	})
	files["patch.yaml"] = "{apiVersion: v1, kind: Secret, metadata: {name: got, labels: {patched: by-aicr}}}"
	files["a.sops.yaml"] = v.key.Encrypt("a.yaml", "got: {sops: "+canary+", order: later, port: 5432, word: 'on'}")
	files["b.sops.json"] = v.key.Encrypt("b.json", `{"got": {"json": "`+canary+`"}}`)
	const secrets = `{apiVersion: v1, kind: Secret, metadata: {name: all}, stringData: {values.yaml: %q}}
---
{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: %s}, stringData: {text: %q}}`
	plain := fmt.Sprintf(secrets, "got: {file: "+canary+"}\n", encode(awkward+"\x00"), canary+" {{ .x }}\n\n\n")
	files["db.sops.yaml"] = v.key.Encrypt("db.yaml", plain, "--encrypted-regex", "^(data|stringData)$")
	return files
}

func (v vault) wantVaultValues() {
	v.t.Helper()
	var got map[string]any
	if err := json.Unmarshal([]byte(v.secretKey("got", "json")), &got); err != nil {
		v.t.Fatal(err)
	}
	want := map[string]any{
		"plain": "kept", "sops": canary, "order": "later", "port": 5432.0, "word": "on", "json": canary,
		"file": canary, "key": awkward + "\x00", "env": awkward, "pin": "007", "empty": "",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		v.t.Errorf("the chart's values (-want +got):\n%s", diff)
	}
	if text := v.secretKey("db", "text"); text != canary+" {{ .x }}\n\n\n" {
		v.t.Errorf("the decrypted Secret holds %q", text)
	}
	if v.object(v.namespace, "secrets/got").Metadata.Labels["patched"] != "by-aicr" {
		v.t.Error("the patch was not applied")
	}
	v.deployWantCRDs("one")
}

func TestSecretsReachTheChartAndNothingElse(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		locked := newVault(newSite(t, helm))
		locked.bundle("out", locked.vaultCatalog(), "--name", locked.namespace)
		v := locked.unlocked()
		deploy := []string{"out/deploy.sh"}

		locked.want(2, deploy, "001-app-pre: sops cannot decrypt", "002-app: sops cannot decrypt secrets/values-2",
			"APP_TOKEN is not set", "APP_EMPTY is not set", "nothing was changed")
		v.wantAbsent(v.namespace, "")

		loud := v.with("SHELLOPTS=xtrace", "HELM_DEBUG=true", "HELM_DEBUG_FLAG=--debug")
		loud.want(0, deploy, "2 of 2")
		v.wantVaultValues()
		loud.with("DRY_RUN_FLAG=--dry-run=server").want(0, []string{"out/001-app-pre/install.sh"})
		v.deployValues("002-app", "explain: true")
		v.want(1, []string{"out/deploy.sh", "--only=2"}, "execution error at (app/templates/all.yaml", "bad ***")

		locked.with("SHELLOPTS=xtrace").want(0, []string{"out/undeploy.sh"})
		v.wantAbsent(v.namespace, "secrets/db")
		v.wantAbsent(v.namespace, "secrets/got")
		v.object(v.namespace, "persistentvolumeclaims/data")
		v.wantNoSecretOnDisk()
	})
}

func TestHelmfileTakesSecretsAndPatches(t *testing.T) {
	testcluster.EachHelm(t, func(t *testing.T, helm testcluster.Helm) {
		locked := newVault(newSite(t, helm))
		locked.bundle("out", locked.vaultCatalog(), "--deployer=helmfile", "--name", locked.namespace)
		locked.Shell = locked.deployDecoy()
		v := locked.unlocked().with("SOPS_AGE_KEY_FILE=" + locked.key.File)
		helmfile := func(args ...string) []string {
			program := []string{need.Tool(t, "helmfile"), "-f=out/helmfile.yaml", "--kube-context", testcluster.Context}
			return append(program, args...)
		}

		locked.with("SOPS_AGE_KEY_FILE="+v.key.File).want(1, helmfile("sync"), "002-app: the environment variable")
		v.wantAbsent(v.namespace, "")

		v.want(0, helmfile("sync", "--debug"))
		v.wantVaultValues()
		v.want(0, helmfile("lint", "--skip-deps"), "0 chart(s) failed")
		v.want(1, helmfile("template", "--skip-deps", "--output-dir", v.disk), "would write the secret values")
		template := helmfile("template", "--skip-deps", "-l", "name=app")
		if objects := v.Run(template[0], template[1:]...).Stdout; !strings.Contains(objects, "patched: by-aicr") {
			t.Errorf("helmfile template is not patched:\n%s", objects)
		}
		v.wantNoSecretOnDisk()
	})
}

// makerChart makes the Secret db, or asks an operator for it.
func (s site) makerChart() testcluster.Chart {
	chart := s.deployCRDChart("one")
	chart.Files["templates/maker.yaml"] = `{{ if eq .Values.greeting "secret" }}
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: from-chart}}
{{ else if eq .Values.greeting "operator" }}
{apiVersion: ` + s.namespace + `.test/v1, kind: Cat, metadata: {name: db}}
{{ end }}`
	return chart
}

func TestAMissingSecretNeedsAnEarlierStepThatMakesIt(t *testing.T) {
	v := newVault(deploySite(t))
	v.bundle("out", v.deployCatalog(testcluster.ServeCharts(t, v.makerChart()), deployComponent{name: "a"},
		deployComponent{
			name: "app", ref: "dependencyRefs: [a], valuesFrom: [{secret: {name: db, key: password}, path: greeting}]",
		}), "--name", v.namespace)
	deploy := []string{"out/deploy.sh"}
	missing := "Secret db in namespace " + v.namespace + " does not exist"

	v.want(2, deploy, "002-app: "+missing, "nothing was changed")
	v.deployValues("001-a", "greeting: secret")
	v.want(2, append(deploy, "--skip=a"), missing)
	v.with("DRY_RUN_FLAG=--dry-run").want(0, deploy, "002-app cannot be tried until an earlier step has run")
	v.wantAbsent(v.namespace, "")

	printed := v.want(0, append(deploy, "--dry-run"), "helm upgrade --install app")
	v.deployValues("001-a", "greeting: operator")
	v.with("AICR_SECRET_WAIT=2").want(1, deploy, missing+"; waiting", "step 002-app failed")
	v.wantReleases(v.namespace, "a")

	v.deployValues("001-a", "greeting: secret")
	v.Run("bash", "-ec", printed.Stdout)
	v.wantGreeting("from-chart")
}
