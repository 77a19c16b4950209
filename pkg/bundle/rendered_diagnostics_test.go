package bundle_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

const waivedByDigest = "waivers: [{code: plain-secret, subject: Secret/s@5e21d86b709b, reason: default}]"

func secretWith(value string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: " + value + "} }"
}

func TestRenderedDiagnostics(t *testing.T) {
	const boot = "bootstrap: true"
	const random = "{{ randAlphaNum 20 | lower }}"
	job := hookOf("name: job", "pre-install", 0)
	plain := mapOf("a", "")
	stranger := objectOf("example.com/v1", "Late", "name: a")
	large := mapOf("small", "") + mapOf("large", strings.Repeat("x", 4<<20))
	account := func(event string) string {
		return objectOf("v1", "ServiceAccount", "name: a, annotations: {helm.sh/hook: "+event+"}")
	}
	type settings = bundle.DeployerSettings
	for _, c := range []struct {
		deployer string
		parts    []part
		settings settings
		severity diag.Severity
		want     string // empty for no error and no warning
	}{
		{
			deployer: "manifests",
			parts:    []part{{template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {tls.key: ''} }"}},
			severity: diag.Warning,
		},
		{
			deployer: "manifests",
			parts: []part{
				{
					ref:      "waivers: [{code: plain-secret, subject: Secret/s, reason: public}]",
					template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {ca: eA==} }",
				},
			},
			severity: diag.Info,
			want:     "waived: public",
		},
		{
			deployer: "manifests",
			parts:    []part{{ref: waivedByDigest, template: secretWith("eA==")}},
			severity: diag.Info,
			want:     "waived: default",
		},
		{
			deployer: "manifests",
			parts:    []part{{ref: waivedByDigest, template: secretWith("eQ==")}},
			severity: diag.Warning,
			want:     "as plain text",
		},
		{
			deployer: "manifests",
			parts: []part{
				{
					ref:      "waivers: [{code: lookup, reason: harmless}]",
					template: `{{ $_ := lookup "v1" "Secret" "a" "b" }}` + plain,
				},
			},
			severity: diag.Info,
			want:     "waived: harmless",
		},
		{
			deployer: "manifests",
			parts:    []part{{ref: "waivers: [{code: lokup, reason: harmless}]", template: plain}},
			severity: diag.Warning,
			want:     `no warning has the code "lokup"`,
		},
		{
			deployer: "manifests",
			parts:    []part{{template: mapOf("key", random)}},
			severity: diag.Error,
			want:     "ConfigMap key of a differs between two renders",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: plain + hookOf("name: x"+random, "test", 0)}},
			severity: diag.Info,
			want:     "left out: Job/* in a/templates/all.yaml (test)",
		},
		{
			deployer: "manifests",
			parts: []part{
				{
					template: hookOf("name: j", "test", 0) +
						hookOf("name: j, labels: {a: x"+random+"}", "pre-install", 0),
				},
			},
			severity: diag.Error,
			want:     "Job j of a differs",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: plain + hookOf("name: j, labels: {a: x"+random+"}", "test", 0)}},
		},
		{
			deployer: "manifests",
			parts:    []part{{template: mapOf("a", "{{ lookup `v1` `Secret` `shop` `old` | len }}")}},
			severity: diag.Warning,
			want:     "calls lookup",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}"}},
			severity: diag.Warning,
			want:     "Secret s of a",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: hookOf("name: j", "pre-install,post-install", 0)}},
			severity: diag.Warning,
			want:     "runs only before",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: job + hookOf("name: job", "post-install", 1)}},
			severity: diag.Error,
			want:     "two hooks",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: plain}},
			settings: settings{MaxInlineBytes: 1},
			severity: diag.Error,
			want:     "it is for: talos",
		},
		{
			deployer: "talos",
			parts:    []part{{template: job}},
		},
		{
			deployer: "talos",
			parts:    []part{{entry: boot, template: job}},
			severity: diag.Error,
			want:     "Talos keeps no order",
		},
		{
			deployer: "talos",
			parts:    []part{{entry: boot, ref: "bootstrap: false", template: job}},
		},
		{
			deployer: "talos",
			parts: []part{
				{template: plain},
				{ref: boot + ", dependencyRefs: [a]", template: mapOf("b", "")},
			},
			severity: diag.Error,
			want:     "needs a, which is not",
		},
		{
			deployer: "talos",
			parts:    []part{{ref: boot, template: plain}},
			settings: settings{MaxInlineBytes: 100},
			severity: diag.Error,
			want:     "over the budget of 100",
		},
		{
			deployer: "talos",
			parts:    []part{{ref: boot, template: large}},
			severity: diag.Error,
			want:     "4097 KiB: ConfigMap large of a",
		},
		{
			deployer: "talos",
			parts:    []part{{ref: boot, template: large}},
			settings: settings{MaxInlineBytes: 8 << 20},
			severity: diag.Warning,
			want:     "before Talos 1.13",
		},
		{
			deployer: "omni",
			parts:    []part{{template: job}},
			severity: diag.Error,
			want:     "Omni keeps no order, and a has install hooks: Job/job",
		},
		{
			deployer: "omni",
			parts:    []part{{entry: "hooks: keep", template: job}},
		},
		{
			deployer: "omni",
			parts:    []part{{entry: "hooks: keep", ref: "hooks: drop", template: job}},
			severity: diag.Info,
			want:     "left out: Job/job (pre-install)",
		},
		{
			deployer: "omni",
			parts:    []part{{template: stranger}},
			severity: diag.Warning,
			want:     "the CRD of Late/a",
		},
		{
			deployer: "omni",
			parts:    []part{{template: stranger}, {template: crdOf("Late", "Cluster")}},
		},
		{
			deployer: "omni",
			parts: []part{
				{template: crdOf("Late", "Cluster")},
				{template: crdOf("Late", "Cluster")},
			},
		},
		{
			deployer: "omni",
			parts: []part{
				{template: crdOf("Late", "Cluster")},
				{template: crdOf("Late", "Namespaced")},
			},
			severity: diag.Warning,
			want:     "differs from the one in a",
		},
		{
			deployer: "omni",
			parts:    []part{{template: plain}, {template: mapOf("a", "b")}},
			severity: diag.Error,
			want:     "in the bundle twice",
		},
		{
			deployer: "talos",
			parts:    []part{{ref: boot, template: plain}, {template: mapOf("a", "b")}},
			severity: diag.Error,
			want:     "in the bundle twice",
		},
		{
			deployer: "manifests",
			parts:    []part{{template: plain}, {template: mapOf("a", "b")}},
			severity: diag.Error,
			want:     "twice, and differs: in a and in b",
		},
		{
			deployer: "manifests",
			parts: []part{
				{template: crdOf("Late", "Cluster")},
				{template: crdOf("Late", "Namespaced")},
			},
			severity: diag.Warning,
			want:     "differs from the one in a",
		},
		{
			deployer: "omni",
			parts:    []part{{ref: "hooks: keep", template: account("pre-install") + account("post-install")}},
		},
		{
			deployer: "talos",
			parts: []part{
				{ref: boot, template: objectOf("v1", "ConfigMap", "name: a, namespace: far")},
				{template: objectOf("v1", "Namespace", "name: far")},
			},
			severity: diag.Warning,
			want:     "nothing that Talos applies creates the namespace far",
		},
		{
			deployer: "omni",
			parts:    []part{{template: plain}},
			settings: settings{ClusterName: "A b"},
			severity: diag.Error,
			want:     "cannot name a cluster",
		},
		{
			deployer: "omni",
			parts:    []part{{template: plain}},
			settings: settings{ControlPlaneClass: "cp:unlimited"},
			severity: diag.Error,
			want:     "a fixed size",
		},
		{
			deployer: "omni",
			parts:    []part{{template: plain}},
			settings: settings{WorkerClasses: []string{"gpu:-1"}},
			severity: diag.Error,
			want:     "not NAME[:SIZE]",
		},
		{
			deployer: "omni",
			parts:    []part{{template: plain}},
			settings: settings{WorkerClasses: []string{"gpu", "gpu:2"}},
			severity: diag.Error,
			want:     "another machine set",
		},
	} {
		t.Run(c.deployer+"/"+c.want, func(t *testing.T) {
			for i := range c.parts {
				c.parts[i].name = string(rune('a' + i))
			}
			options := optionsFor(c.deployer, bundle.Options{DeployerSettings: c.settings})
			b, d := bundle.Build(t.Context(), recipeOf(t, c.parts...), options)
			if c.want == "" {
				// The shared recipe has a machine section, which not every deployer reads.
				isExpected := func(e *diag.Diagnostic) bool {
					return e.Severity == diag.Info || strings.HasPrefix(e.Message, "machine.")
				}
				quiet(t, slices.DeleteFunc(d, isExpected))
				return
			}
			reported := slices.ContainsFunc(d, func(e *diag.Diagnostic) bool {
				return e.Severity == c.severity && strings.Contains(diag.List{e}.String(), c.want)
			})
			refused := b == nil
			if !reported || refused != (c.severity == diag.Error) {
				t.Errorf("got %.900s", d)
			}
		})
	}
}

func TestRenderedRefusesWhatNeedsHelm(t *testing.T) {
	r := recipeOf(t, part{name: "app", ref: "overrides: {size: 1}", template: mapOf("a", "{{ .Values.size }}")})
	for _, deployer := range flatteners() {
		assertRefused(t, r, optionsFor(deployer, bundle.Options{VendorCharts: true}), "needs no chart")
		dynamic := bundle.Options{Settings: bundle.Settings{Dynamic: []string{"app:size"}}}
		assertRefused(t, r, optionsFor(deployer, dynamic), "is rendered now")
	}
}
