package resolve

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

func TestSelection(t *testing.T) {
	const tree = `
		base componentRefs: [{name: db}]
		parent base: base
		z-eks criteria: {service: EKS}, base: parent
		eks-talos criteria: {service: eks, os: talos}, base: z-eks
		h100 criteria: {accelerator: h100}, base: parent
		always criteria: {}
		big criteria: {service: eks, nodes: 8}
		own criteria: {service: own, os: ubuntu}`
	ask := func(c spec.Criteria) Query { return Query{Criteria: c} }
	applied := func(names string) map[string]string {
		return map[string]string{"metadata.appliedOverlays": yml.From(strings.Fields(names)).String()}
	}
	run(t, map[string]scenario{
		"ancestors first": {
			overlays: tree,
			recipe:   applied("base always parent z-eks"),
		},
		"leaves by rank, then name": {
			overlays: tree,
			query:    ask(spec.Criteria{Service: " Eks", OS: "talos", Accelerator: "h100", Nodes: 8}),
			recipe:   applied("base always parent h100 big z-eks eks-talos"),
		},
		"declared value": {
			overlays: tree,
			query:    ask(spec.Criteria{Service: "own", OS: "ubuntu"}),
			recipe:   applied("base always own"),
		},
		"strict": {
			overlays: tree,
			query:    Query{Criteria: spec.Criteria{Service: "own"}, CriteriaStrict: true},
			want:     `--service own: error: unknown service "own"`,
		},
		"unknown value": {
			overlays: tree,
			query:    ask(spec.Criteria{OS: "plan9", Nodes: -1}),
			want: `
--nodes -1: error: the number of nodes cannot be negative
--os plan9: error: unknown os "plan9"
  hint: choose from: talos, ubuntu`,
		},
		"no criteria": {
			overlays: tree,
			query:    ask(spec.Criteria{Service: "vanilla"}),
			want:     ": error: no criteria are given",
		},
		"OS required": {
			overlays: tree,
			query:    ask(spec.Criteria{Service: "own"}),
			want: `
: error: an OS is required for service=own
  hint: add --os and choose from: ubuntu`,
		},
		"not served": {
			overlays: tree,
			query:    ask(spec.Criteria{Service: "eks", OS: "ubuntu"}),
			want: `
--os ubuntu: error: no overlay serves os=ubuntu for service=eks os=ubuntu
  overlays/o.yaml:16:11: note: the nearest overlay that serves it needs service=own os=ubuntu
  hint: choose from: talos; --allow-partial goes on without it`,
		},
		"partial": {
			overlays: tree,
			query:    Query{Criteria: spec.Criteria{Intent: "training"}, AllowPartial: true},
			recipe:   applied("base always"),
			want:     "--intent training: warning: no overlay serves intent=training for intent=training",
		},
		"missing parent": {
			overlays: "eks base: clod, criteria: {}\ncloud",
			want: `
overlays/o.yaml:2:7: error: overlay "eks" inherits from "clod", which does not exist
  hint: did you mean "cloud"?`,
		},
		"loop": {
			overlays: "a base: b, criteria: {}\nb base: a",
			want:     "overlays/o.yaml:4:7: error: overlays inherit from each other: a -> b -> a",
		},
		"mixins on the base": {
			overlays: "base mixins: [m]\neks criteria: {service: eks}",
			want:     "overlays/o.yaml:2:1: warning: mixins have no effect on the base overlay",
		},
	})
}

func TestTies(t *testing.T) {
	sets := func(name, head string, value int) string {
		return fmt.Sprintf("%s componentRefs: [{name: db, overrides: {x: %d}}], %s\n", name, value, head)
	}
	const match = "criteria: {service: eks}"
	two := map[string]string{"componentRefs[0].overrides.x": "2"}
	run(t, map[string]scenario{
		"disagree": {
			overlays: sets("b", match, 2) + sets("a", match, 1),
			recipe:   two,
			want: `
overlays/o.yaml:2:43: warning: overlays "a" and "b" rank equally and disagree; "b" wins by its name
  overlays/o.yaml:4:43: note: this is overridden`,
		},
		"one of three disagrees": {
			overlays: sets("a", match, 1) + sets("b", match, 2) + sets("c", match, 2),
			recipe:   two,
			want: `
overlays/o.yaml:6:43: warning: overlays "a" and "c" rank equally and disagree; "c" wins by its name
  overlays/o.yaml:2:43: note: this is overridden`,
		},
		"only a parent disagrees": {
			overlays: sets("p", "", 1) + sets("a", match+", base: p", 2) + sets("b", match, 2),
			recipe:   two,
		},
		"ranks differ": {
			overlays: sets("z", "criteria: {}", 1) + sets("a", match, 2),
			recipe:   two,
		},
	})
}
