package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const fluxSecretsSpec = `
  componentRefs:
    - {name: driver, valuesFrom: [{sops: second.json}]}
    - name: app
      dependencyRefs: [driver]
      preManifestFiles: [db.yaml]
      overrides: {plain: kept, a: static, b: static, c: static, dynamic: static, db: {user: app, pass.word: static}}
      valuesFrom:
        - {sops: first.yaml}
        - {secret: {name: db, key: password}, path: 'db.pass\.word'}
        - {secret: {name: db, key: password}, path: c}
        - {secret: {name: db}}
        - {sops: second.json}
`

const fluxSecretsManifest = `apiVersion: v1
kind: Secret
metadata: {name: db}
stringData:
  password: "007,{a}${b}\n"
  values.yaml: "{b: secret, c: secret}"
---
apiVersion: v1
kind: Secret
metadata: {name: other, namespace: NAMESPACE-other}
stringData: {token: abc}
`

// asKustomizeController builds a bundle in that controller's order: it decrypts the generators' files in the
// format of their keys, runs Kustomize, and decrypts each encrypted object without checking its MAC.
func (s site) asKustomizeController(key testcluster.AgeKey) string {
	withKey := s.With("SOPS_AGE_KEY_FILE=" + key.File)
	sops := need.Tool(s.t, "sops")
	type kustomization struct{ SecretGenerator []struct{ Files []string } }
	root := decodeAll[kustomization](s.t, s.gitopsRead("out/kustomization.yaml"))
	for _, generator := range root[0].SecretGenerator {
		name, file, _ := strings.Cut(generator.Files[0], "=")
		format := strings.TrimPrefix(filepath.Ext(name), ".")
		withKey.Run(sops, "decrypt", "--in-place", "--input-type", format, "--output-type", format, "out/"+file)
	}
	var objects []string
	for _, o := range decodeAll[tree](s.t, s.Run(need.Tool(s.t, "kustomize"), "build", "out").Stdout) {
		text := toYAML(s.t, o)
		if o["sops"] != nil {
			testcluster.Files{"object.yaml": text}.Write(s.t, s.Dir)
			text = withKey.Run(sops, "decrypt", "--ignore-mac", "object.yaml").Stdout
		}
		objects = append(objects, text)
	}
	return strings.Join(objects, "---\n")
}

type fluxReference struct {
	Kind, Namespace, Name, ValuesKey, TargetPath string
	Literal                                      bool
}

type fluxRelease struct {
	Spec struct {
		Suspend               bool
		Values                tree
		DependsOn, ValuesFrom []fluxReference
		Chart                 struct {
			Spec struct{ SourceRef fluxReference }
		}
	}
}

func (s site) fluxRelease(namespace, name string) fluxRelease {
	stored := s.Run("kubectl", "get", "helmrelease", name, "-n", namespace, "-oyaml")
	return decodeAll[fluxRelease](s.t, stored.Stdout)[0]
}

// fluxValues merges what the cluster has for a HelmRelease, as helm-controller does.
func (s site) fluxValues(namespace string, release fluxRelease) tree {
	values := tree{}
	for _, ref := range release.Spec.ValuesFrom {
		if ref.ValuesKey == "" {
			ref.ValuesKey = "values.yaml"
		}
		format := `{{index .data "` + ref.ValuesKey + `"}}`
		if ref.Kind == "Secret" {
			format = strings.Replace(format, "}}", " | base64decode}}", 1)
		}
		text := s.Run("kubectl", "get", ref.Kind, ref.Name, "-n", namespace, "-o", "go-template="+format).Stdout
		if ref.TargetPath == "" {
			values = chartutil.MergeTables(decodeAll[tree](s.t, text)[0], values)
			continue
		}
		if !ref.Literal {
			s.t.Errorf("%s would be parsed as by --set", ref.TargetPath)
		}
		escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
		if err := strvals.ParseIntoString(ref.TargetPath+"="+escaped, values); err != nil {
			s.t.Fatal(err)
		}
	}
	return chartutil.MergeTables(release.Spec.Values, values)
}

func TestFluxGetsEachSecretValueInOrder(t *testing.T) {
	s := deploySite(t)
	s.gitopsEngines("application")
	home := s.namespace + "-flux"
	s.Run("kubectl", "create", "namespace", home)
	key := s.AgeKey()
	manifest := strings.ReplaceAll(fluxSecretsManifest, "NAMESPACE", s.namespace)
	files := catalog("https://charts.example.test", s.namespace, fluxSecretsSpec)
	files["first.yaml"] = key.Encrypt("first.yaml", "{a: first, b: first, dynamic: first, replicas: 3}")
	files["second.json"] = key.Encrypt("second.json", `{"a": "second"}`)
	files["db.yaml"] = key.Encrypt("db.yaml", manifest, "--encrypted-regex", "^(data|stringData)$")
	s.bundle("out", files, "--deployer=flux", "--repo=https://git.example.test/fleet.git", "--offline",
		"--flux-namespace="+home, "--dynamic=app:plain")
	// An edited file survives a rebuild whole, with the namespace from before the move.
	const editable = "out/app/configmap-values.yaml"
	edit := strings.NewReplacer("namespace: "+s.namespace, "namespace: "+home, "plain: kept", "plain: edited")
	testcluster.Files{editable: edit.Replace(s.gitopsRead(editable))}.Write(t, s.Dir)

	testcluster.Files{"built.yaml": s.asKustomizeController(key)}.Write(t, s.Dir)
	s.Run("kubectl", "apply", "--server-side", "--validate=strict", "-f", "built.yaml")

	s.object(s.namespace+"-other", "secrets/other")
	app := s.fluxRelease(s.namespace, "app")
	want := tree{
		"plain": "edited", "a": "second", "b": "secret", "c": "secret", "dynamic": "first", "replicas": 3.0,
		"db": tree{"user": "app", "pass.word": "007,{a}${b}\n"},
	}
	if diff := cmp.Diff(want, s.fluxValues(s.namespace, app)); diff != "" {
		t.Errorf("the values of app (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(tree{"a": "second"}, s.fluxValues(home, s.fluxRelease(home, "driver"))); diff != "" {
		t.Errorf("the values of driver (-want +got):\n%s", diff)
	}
	source := app.Spec.Chart.Spec.SourceRef
	s.Run("kubectl", "get", source.Kind, source.Name, "--namespace="+source.Namespace)
	s.fluxRelease(app.Spec.DependsOn[0].Namespace, app.Spec.DependsOn[0].Name)
	if app.Spec.Suspend || !s.fluxRelease(home, "app").Spec.Suspend {
		t.Error("want the HelmRelease in Flux's namespace suspended, and only that")
	}
}

func TestSveltosProfileWithASecretIsAccepted(t *testing.T) {
	s := deploySite(t)
	s.gitopsEngines("application")
	const spec = "\n  componentRefs: [{name: app, valuesFrom: [{secret: {name: db}}]}]"
	s.bundle("out", catalog("https://charts.example.test", s.namespace, spec),
		"--deployer=sveltos", "--cluster-selector=site=lab", "--offline")
	s.gitopsWantAccepted(s.gitopsRead("out/*/*.yaml"), map[string]int{"clusterprofile": 1, "configmap": 1})
}
