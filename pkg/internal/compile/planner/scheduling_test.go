package planner

import (
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// scheduled is a registry with a path for each scheduling flag.
const scheduled = `components:
- name: app
  nodeScheduling:
    system: {nodeSelectorPaths: [sel], tolerationPaths: [tol]}
    accelerated: {nodeSelectorPaths: [gpuSel], tolerationPaths: [gpuTol], taintStrPaths: [gate]}
    nodeCountPaths: [count]
  podScheduling: {workload: {workloadSelectorPaths: [pods]}}
  storageClassPaths: [class]
`

func TestScheduling(t *testing.T) {
	const defaults = "defaultTolerations: {system: [{key: s}], accelerated: [{key: g}]}\n" + scheduled
	run(t, showValues, []fixture{
		{
			name:     "no flag tolerates all",
			registry: scheduled,
			want:     `{"gpuTol": [{"operator": "Exists"}], "tol": [{"operator": "Exists"}]}`,
		},
		{
			name:     "every flag",
			registry: scheduled,
			refs:     overriding("{sel: {old: x}}"),
			flags: settings.Settings{
				SystemNodeSelector:         []string{"a=1,b=2"},
				SystemNodeTolerations:      []string{"k=v:NoExecute"},
				AcceleratedNodeSelector:    []string{"gpu=true"},
				AcceleratedNodeTolerations: []string{"k:NoSchedule", "*"},
				WorkloadSelector:           []string{"job=x"},
				WorkloadGate:               "g=1:NoSchedule",
				Nodes:                      4,
				StorageClass:               "123",
			},
			want: `{"class": "123", "count": 4, "gate": "g=1:NoSchedule", "gpuSel": {"gpu": "true"}, ` +
				`"gpuTol": [{"effect": "NoSchedule", "key": "k", "operator": "Exists"}, {"operator": "Exists"}], ` +
				`"pods": {"job": "x"}, "sel": {"a": "1", "b": "2"}, ` +
				`"tol": [{"effect": "NoExecute", "key": "k", "operator": "Equal", "value": "v"}]}`,
		},
		{
			name:     "--set wins key by key",
			registry: defaults,
			flags: settings.Settings{
				SystemNodeSelector: []string{"a=flag", "b=flag"},
				StorageClass:       "flag",
				Set:                []string{"app:sel.a=set", "app:class=set"},
			},
			want: `
--storage-class flag: warning: --storage-class reaches no component of this bundle
  hint: it writes to the paths that the registry lists, unless --set, --dynamic or an empty override takes them
{"class": "set", "gpuTol": [{"key": "g"}], "sel": {"a": "set", "b": "flag"}, "tol": [{"key": "s"}]}`,
		},
		{
			name:     "tolerations append to overrides and replace files",
			registry: scheduled,
			files:    testcluster.Files{"v.yaml": "gpuTol: [{key: file}]"},
			refs:     "valuesFile: v.yaml, " + overriding("{tol: [{key: own}]}"),
			want:     `{"gpuTol": [{"operator": "Exists"}], "tol": [{"key": "own"}, {"operator": "Exists"}]}`,
		},
		{
			name:     "an empty override opts out",
			registry: scheduled,
			refs:     overriding("{tol: [], gpuTol: null}"),
			want:     `{"gpuTol": null, "tol": []}`,
		},
		{
			name:     "defaults fill only unset paths",
			registry: defaults,
			refs:     overriding("{tol: [{key: own}]}"),
			want:     `{"gpuTol": [{"key": "g"}], "tol": [{"key": "own"}]}`,
		},
		{
			name:     "a flag beats its default",
			registry: defaults,
			flags:    settings.Settings{AcceleratedNodeTolerations: []string{"*"}},
			want:     `{"gpuTol": [{"operator": "Exists"}], "tol": [{"key": "s"}]}`,
		},
		{
			name:     "malformed",
			registry: scheduled,
			flags: settings.Settings{
				SystemNodeSelector:    []string{"pool", "a=1", "a=2"},
				SystemNodeTolerations: []string{"k=v", "k:NoSchedul"},
				WorkloadGate:          "*",
				Nodes:                 -1,
				StorageClass:          "Fast",
			},
			want: `
--nodes -1: error: the number of nodes cannot be negative
--storage-class Fast: error: "Fast" cannot name a StorageClass
  hint: use lower-case letters, digits, dashes and dots
--system-node-selector a=2: error: the selector already needs a=1, and a label has one value
  hint: keep one of the two
--system-node-selector pool: error: "pool" is not a label
  hint: write KEY=VALUE, as in pool=gpu
--system-node-toleration k:NoSchedul: error: unknown taint effect "NoSchedul"
  hint: did you mean "NoSchedule"?
--system-node-toleration k=v: error: "k=v" is not a taint
  hint: write KEY=VALUE:EFFECT or KEY:EFFECT, as in dedicated=gpu:NoSchedule
--workload-gate *: error: "*" is not a taint
  hint: write KEY=VALUE:EFFECT or KEY:EFFECT, as in dedicated=gpu:NoSchedule`,
		},
	})
}
