package fleet_test

import (
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/fleet"
)

func TestOnlyTheClustersWithCiphertextNeedAKey(t *testing.T) {
	const encrypted = "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"
	const footer = "sops:\n  mac: " + encrypted + "\n"
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  "
	for field, text := range map[string]string{
		"valuesFrom: [{sops: secrets/s.yaml}]": "password: " + encrypted + "\n" + footer,
		"preManifestFiles: [secrets]":          secret + "password: " + encrypted + "\n" + footer,
	} {
		s := newSite(t, `  defaults: {criteria: {service: lab}, deployer: flux, repo: "https://git.example.com/f"}
  clusters:
    - {name: a, labels: {site: ams}}
    - {name: b, labels: {site: ams}, fluxSopsSecret: own-key}
    - {name: c, labels: {site: fra}}
`)
		s.edit("c/overlays/all.yaml", "overrides: {size: 2}", field)
		s.write("c/secrets/s.yaml", text)
		s.build("out", fleet.BuildOptions{})
		const decryption = "  decryption:\n    provider: sops\n    secretRef:\n      name: "
		contains(t, s.read("out/_fleet/flux/a/aicr.yaml"), decryption+"sops-age\n")
		contains(t, s.read("out/_fleet/flux/b/aicr.yaml"), decryption+"own-key\n")
		equal(t, strings.Contains(s.read("out/_fleet/flux/c/aicr.yaml"), "decryption"), false)
		equal(t, len(s.diff().Root), 0)

		s.build("part", selecting("site=fra"))
		equal(t, s.tree("part/_fleet"), s.tree("out/_fleet"))
	}
}
