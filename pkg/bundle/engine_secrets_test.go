package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
	"github.com/aicr/aicr/pkg/recipe"
)

// These have the shape of what SOPS writes, which is all that a build looks at.
const (
	someCiphertext = "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"
	sopsFooter     = "sops:\n  mac: " + someCiphertext + "\n"
	sopsValues     = "size: " + someCiphertext + "\n" + sopsFooter
	sopsSecret     = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n" +
		"stringData:\n  values.yaml: " + someCiphertext + "\n" + sopsFooter
)

// secretShop returns the shop's chart as a component with more fields, and the way to that chart.
func secretShop(t *testing.T, fields string) (*recipe.Recipe, bundle.Sources) {
	t.Helper()
	dir, from := shop(t)
	const chart = `source: "https://charts.example.invalid", chart: web, version: 1.0.0, `
	testcluster.Files{
		"overlays/own.yaml": fmt.Sprintf(shopOverlay, "own", chart+fields),
		"values.sops.yaml":  sopsValues,
		"quoted.sops.yaml":  strings.Replace(sopsValues, "mac: "+someCiphertext, "mac: '"+someCiphertext+"'", 1),
		"secret.sops.yaml":  sopsSecret,
		"secret.yaml":       objectOf("v1", "Secret", "name: db"),
		"patch.yaml":        mapOf("web", "{{ patched }}"),
	}.Write(t, dir)
	return resolveIn(t, dir, "own"), from
}

func TestEnginesRefuseTheSecretsThatTheyWouldMisread(t *testing.T) {
	for _, c := range []struct{ deployer, fields, reason string }{
		{"flux", "valuesFrom: [{env: A, path: a}]", "cannot take valuesFrom with env"},
		{"flux", "valuesFrom: [{secret: {name: db, key: k}, path: 'a:b'}]", "Flux cannot set the path a:b"},
		{"flux", "overrides: {a: null}, valuesFrom: [{secret: {name: db, key: k}, path: a.b}]", "because a is null"},
		{"flux", "valuesFrom: [{sops: values.sops.yaml}, {secret: {name: db, key: k}, path: size.b}]", "because size"},
		{"flux", "valuesFrom: [{sops: quoted.sops.yaml}]", "would not see that quoted.sops.yaml is encrypted"},
		{"flux", "preManifestFiles: [secret.sops.yaml], manifestFiles: [secret.sops.yaml]", "in the bundle twice"},
		{"sveltos", "valuesFrom: [{sops: values.sops.yaml}]", "cannot take valuesFrom with sops"},
		{"sveltos", "valuesFrom: [{secret: {name: db, key: k}, path: a}]", "only whole values files"},
		{"sveltos", "valuesFrom: [{secret: {name: db}}, {secret: {name: db, key: k}}]", "cannot tell k from"},
		{"sveltos", "preManifestFiles: [secret.yaml], valuesFrom: [{secret: {name: db}}]", "on the managed one"},
		{"sveltos", "manifestFiles: [secret.sops.yaml]", "cannot decrypt"},
		{"argocd", "valuesFrom: [{secret: {name: db}}]", "names an existing Secret"},
		{"argocd-helm", "valuesFrom: [{sops: values.sops.yaml}]", "names an existing Secret"},
	} {
		r, from := secretShop(t, c.fields)
		assertRefused(t, r, optionsFor(c.deployer, bundle.Options{Sources: from}), c.reason)
	}
}

func TestEnginesReadBackSecretsAndPatches(t *testing.T) {
	const both = "overrides: {other: 41}, patches: [patch.yaml], "
	for deployer, fields := range map[string]string{
		"flux": both + "preManifestFiles: [secret.sops.yaml], " +
			"valuesFrom: [{sops: values.sops.yaml}, {secret: {name: db}}]",
		"sveltos": both + "valuesFrom: [{secret: {name: db}}]",
	} {
		t.Run(deployer, func(t *testing.T) {
			r, from := secretShop(t, fields)
			b := compile(t, r, deployer, bundle.Options{Sources: from})
			assertReadsBack(t, b, from)
			other := compile(t, r, deployer, bundle.Options{Settings: bundle.Settings{Set: []string{"web:other=42"}}})
			changes, d := bundle.Diff(t.Context(), b, other, bundle.DiffOptions{Access: from.Access})
			quiet(t, d)
			text := changes.Text()
			if !strings.Contains(text, "~ other: 41 -> 42") || strings.Contains(text, " file ") {
				t.Errorf("want the changed value, and no change to a file, in:\n%s", text)
			}
		})
	}
}

func TestFluxKeepsEncryptedSecretsOutOfCharts(t *testing.T) {
	r, from := secretShop(t, "preManifestFiles: [secret.sops.yaml, pre.yaml]")
	b := compile(t, r, "flux", bundle.Options{Sources: from})
	var holders []string
	for _, name := range b.Paths() {
		if strings.Contains(string(b.File(name)), someCiphertext) {
			holders = append(holders, name)
		}
	}
	assertLines(t, holders, "web-pre/secrets/manifest-1.sops.yaml")
	assertLines(t, strings.Fields(string(b.File("web-pre/.helmignore"))), "secrets/")
	const field = "spec:\n  decryption:\n    provider: sops\n    secretRef:\n      name: sops-age\n"
	if readme := string(b.File("README.md")); !strings.Contains(readme, field) {
		t.Errorf("the README does not ask for decryption:\n%s", readme)
	}
}

func TestFluxMovesAHelmReleaseWithoutUninstallingIt(t *testing.T) {
	plain, _ := secretShop(t, "overrides: {size: 1}")
	reading, _ := secretShop(t, "overrides: {size: 1}, valuesFrom: [{secret: {name: db}}]")
	rebuild := func(before, after *recipe.Recipe, namespace string) (*bundle.Bundle, diag.List) {
		options := bundle.Options{DeployerSettings: bundle.DeployerSettings{FluxNamespace: namespace}}
		options.Previous = write(t, compile(t, before, "flux", options))
		return bundle.Build(t.Context(), after, optionsFor("flux", options))
	}

	moved, d := rebuild(plain, reading, "")
	quiet(t, d)
	var places []string
	for _, name := range []string{"web/helmrelease.yaml", "web/suspended.yaml"} {
		o := objectsIn(t, moved.File(name))[0]
		places = append(places, fmt.Sprint(o.ID(), " ", o.Node.Get("spec", "suspend").IsTrue()))
	}
	assertLines(t, places, "HelmRelease/shop/web false", "HelmRelease/flux-system/web true")

	_, d = rebuild(reading, plain, "")
	if d.HasErrors() || !strings.Contains(d.String(), "`flux suspend helmrelease web --namespace shop`") {
		t.Errorf("want the steps for the way back, got %q", d)
	}
	_, d = rebuild(reading, reading, "")
	quiet(t, d)
	_, d = rebuild(reading, plain, "shop") // the HelmRelease never moved
	quiet(t, d)
}

func TestSveltosSaysWhereASecretMustLie(t *testing.T) {
	r, _ := secretShop(t, "valuesFrom: [{secret: {name: db}}]")
	options := bundle.Options{Settings: bundle.Settings{Set: []string{"web:size=1"}, Dynamic: []string{"web:size"}}}
	b, d := bundle.Build(t.Context(), r, optionsFor("sveltos", options))
	if d.Strict().HasErrors() || !strings.Contains(d.String(), "in the namespace shop of the management cluster") {
		t.Fatalf("want a remark, got %q", d)
	}
	var order []string
	chart := objectsIn(t, b.File("001-web/clusterprofile.yaml"))[0].Node.Get("spec", "helmCharts").List()[0]
	for _, ref := range chart.Get("valuesFrom").List() {
		order = append(order, ref.Get("namespace").Str()+"/"+ref.Get("name").Str())
	}
	assertLines(t, order, "projectsveltos/default.web.values", "projectsveltos/default.web.cluster-values", "shop/db")
	if readme := string(b.File("README.md")); !strings.Contains(readme, "create secret generic db --namespace shop") {
		t.Errorf("the README lacks the command:\n%s", readme)
	}
}
