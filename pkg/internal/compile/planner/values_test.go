package planner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

const (
	aliased   = "components: [{name: app, valueOverrideKeys: [first, second]}]"
	scheduled = `components:
- name: app
  nodeScheduling:
    system: {nodeSelectorPaths: [sel], tolerationPaths: [tol]}
    accelerated: {nodeSelectorPaths: [gpuSel], tolerationPaths: [gpuTol], taintStrPaths: [gate]}
    nodeCountPaths: [count]
  podScheduling: {workload: {workloadSelectorPaths: [pods]}}
  storageClassPaths: [class]
`
)

func words(s string) []string { return strings.Fields(s) }

func overriding(overrides string) string { return "name: app, overrides: " + overrides + ", " + remote }

func showValues(r plan.Release) string {
	chart, ok := r.Chart()
	switch {
	case !ok:
		return r.Name
	case chart.ClusterValues.IsEmpty():
		return flow(chart.Values)
	}
	return flow(chart.Values) + " dynamic " + flow(chart.ClusterValues)
}

func TestAssignments(t *testing.T) {
	var items []string
	for i := range 11 {
		items = append(items, fmt.Sprintf("app:l[%d]=%d", i, i))
	}
	run(t, showValues, []fixture{
		{name: "each source beats the one before", refs: "name: app, valuesFile: v.yaml, overrides: {c: 3, d: 3, e: 3, f: 3}, " + remote,
			files: testcluster.Files{"components/app/values.yaml": "{a: 1, b: 1}", "v.yaml": "{b: 2, c: 2}", "file.yaml": "5"},
			flags: settings.Settings{Set: words("app:d=4 app:e=4 app:f=4"), SetFile: words("app:e=c/file.yaml"), SetJSON: words("app:f=6")}, want: `
--set app:e=4: warning: this has no effect: --set-file applies later and sets the same value
  --set-file app:e=c/file.yaml: note: this one wins
--set app:f=4: warning: this has no effect: --set-json applies later and sets the same value
  --set-json app:f=6: note: this one wins
{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6}`},
		{name: "a file's text is taken whole, quoted or as a block", files: testcluster.Files{"a": "token\n", "b": "# b\n'x y'", "c": "---\n|\n  #!/bin/sh\n  true\n"},
			flags: settings.Settings{SetFile: words("app:a=c/a app:b=c/b app:c=c/c")}, want: `{"a": "token", "b": "x y", "c": "#!/bin/sh\ntrue\n"}`},
		{name: "a scalar from --set stays at a scheduling path", registry: scheduled, flags: settings.Settings{Set: words("app:tol=x app:gpuTol=y")},
			want: `{"gpuTol": "y", "tol": "x"}`},
		{name: "no file is read without valuesFile", files: testcluster.Files{"components/app/values.yaml": "a: 1"}, want: "{}"},
		{name: "typing and paths", refs: overriding("{gone: {a: 1}, l: [{k: 1}]}"),
			flags: settings.Settings{Set: words(`app:a=1.10 app:b=007 app:c=true app:d= app:e\.f=x=y,z app:gone=null app:l[0].k=2`)}, want: `{"a": "1.10", "b": "007", "c": true, "d": "", "e.f": "x=y,z", "gone": null, "l": [{"k": 2}]}`},
		{name: "name beats aliases, and the last repeat wins", registry: aliased,
			flags: settings.Settings{Set: words("app:a=0 app:a=1 first:a=2 first:b=2 second:b=3 second:c=3")}, want: `{"a": 1, "b": 2, "c": 3}`},
		{name: "JSON merges, shallowest first", refs: overriding("{m: {a: 1, b: 1}}"),
			flags: settings.Settings{SetJSON: words(`app:m.c=3 app:m={"b":null,"c":2}`)}, want: `{"m": {"a": 1, "b": null, "c": 3}}`},
		{name: "JSON list items apply by number", flags: settings.Settings{SetJSON: items}, want: `{"l": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}`},
		{name: "JSON beats a file", flags: settings.Settings{SetJSON: words("app:a=1"), SetFile: words("app:a=c/cm.yaml")}, want: `
--set-file app:a=c/cm.yaml: warning: this has no effect: another flag sets the same path
  --set-json app:a=1: note: this one wins
{"a": 1}`},
		{name: "malformed", flags: settings.Settings{Set: words("a=1 app:a..b=1 ap:a=1 app:enabled=maybe"), SetJSON: words("app:a={ app:enabled=true"),
			SetFile: words("app:a=absent.yaml"), Dynamic: words("app:a=1")}, want: `
--dynamic app:a=1: error: --dynamic needs COMPONENT:PATH
  hint: the recipe's components are app
--set a=1: error: --set needs COMPONENT:PATH=VALUE
  hint: the recipe's components are app
--set ap:a=1: error: the recipe has no component "ap"
  hint: did you mean "app"?
--set app:a..b=1: error: "a..b" is not a path into values: it has an empty key
  hint: write keys as a.b, a key with a dot as a\.b, and a list item as l[0]
--set app:enabled=maybe: error: enabled switches a component and must be true or false
--set-json app:a={: error: invalid JSON: unexpected end of JSON input
  hint: text needs double quotes, and the shell single quotes around those: '"text"'
--set-json app:enabled=true: error: enabled switches a component and cannot be given to --set-json
  hint: use --set app:enabled=false
absent.yaml: error: cannot read the --set-file value: no such file or directory`},
		{name: "shape", refs: overriding("{l: [1], s: x}"), flags: settings.Settings{Set: words("app:l=1 app:l[2]=1 app:s.k=1")}, want: `
--set app:l=1: error: l is a list, and --set would replace it with a number
  c/overlays/base.yaml:5:32: note: it is set here
    5 |   - {name: app, overrides: {l: [1], s: x}, source: oci://r.invalid, version: 1.0.0}
      |                                ^
  hint: name one of its entries, or use --set-json 'app:l=JSON'
--set app:l[2]=1: error: cannot reach l[2]: the catalog's l has length 1
  hint: a list replaces the chart's own whole, so give its items in order from [0], or use --set-json
--set app:s.k=1: error: cannot reach s.k: s is text
  c/overlays/base.yaml:5:40: note: it is set here
    5 |   - {name: app, overrides: {l: [1], s: x}, source: oci://r.invalid, version: 1.0.0}
      |                                        ^
  hint: to change its shape, use --set-json 'app:s=JSON'`},
		{name: "disabled", refs: overriding("{enabled: false}") + "\nname: db, " + remote,
			flags: settings.Settings{Set: words("app:enabled=true db:enabled=false db:a=1")}, want: `
error: the recipe has no enabled component, so there is nothing to install
  hint: enable one, or give criteria that select an overlay; aicr recipe list shows them
--set app:enabled=true: error: the recipe disables app, and a flag cannot enable it again
  c/overlays/base.yaml:5:38: note: disabled here
    5 |   - {name: app, overrides: {enabled: false}, source: oci://r.invalid, version: 1.0.0}
      |                                      ^
  hint: enable it in an overlay, so that it is ordered and checked
--set db:a=1: error: db is disabled, so this would have no effect
  --set db:enabled=false: note: disabled here
  hint: remove the flag`},
		{name: "nothing reads it", refs: "name: app, manifestFiles: [cm.yaml]", flags: settings.Settings{Set: words("app:a=1")}, want: `
--set app:a=1: error: app has no chart and no templated manifest, so nothing reads its values
  hint: change its manifests, or patch them`},
	})
}

func TestScheduling(t *testing.T) {
	const defaults = "defaultTolerations: {system: [{key: s}], accelerated: [{key: g}]}\n" + scheduled
	run(t, showValues, []fixture{
		{name: "no flag tolerates all", registry: scheduled, want: `{"gpuTol": [{"operator": "Exists"}], "tol": [{"operator": "Exists"}]}`},
		{name: "every flag", registry: scheduled, refs: overriding("{sel: {old: x}}"), flags: settings.Settings{
			SystemNodeSelector: words("a=1,b=2"), SystemNodeTolerations: words("k=v:NoExecute"), AcceleratedNodeSelector: words("gpu=true"),
			AcceleratedNodeTolerations: words("k:NoSchedule *"), WorkloadSelector: words("job=x"), WorkloadGate: "g=1:NoSchedule", Nodes: 4, StorageClass: "123",
		}, want: `{"class": "123", "count": 4, "gate": "g=1:NoSchedule", "gpuSel": {"gpu": "true"}, "gpuTol": [{"effect": "NoSchedule", "key": "k", "operator": "Exists"}, {"operator": "Exists"}], "pods": {"job": "x"}, "sel": {"a": "1", "b": "2"}, "tol": [{"effect": "NoExecute", "key": "k", "operator": "Equal", "value": "v"}]}`},
		{name: "--set wins key by key", registry: defaults, flags: settings.Settings{
			SystemNodeSelector: words("a=flag b=flag"), StorageClass: "flag", Set: words("app:sel.a=set app:class=set"),
		}, want: `
--storage-class flag: warning: --storage-class reaches no component of this bundle
  hint: it writes to the paths that the registry lists, unless --set, --dynamic or an empty override takes them
{"class": "set", "gpuTol": [{"key": "g"}], "sel": {"a": "set", "b": "flag"}, "tol": [{"key": "s"}]}`},
		{name: "tolerations append to overrides and replace files", registry: scheduled, files: testcluster.Files{"v.yaml": "gpuTol: [{key: file}]"},
			refs: "valuesFile: v.yaml, " + overriding("{tol: [{key: own}]}"), want: `{"gpuTol": [{"operator": "Exists"}], "tol": [{"key": "own"}, {"operator": "Exists"}]}`},
		{name: "an empty override opts out", registry: scheduled, refs: overriding("{tol: [], gpuTol: null}"), want: `{"gpuTol": null, "tol": []}`},
		{name: "defaults fill only unset paths", registry: defaults, refs: overriding("{tol: [{key: own}]}"), want: `{"gpuTol": [{"key": "g"}], "tol": [{"key": "own"}]}`},
		{name: "a flag beats its default", registry: defaults, flags: settings.Settings{AcceleratedNodeTolerations: words("*")}, want: `{"gpuTol": [{"operator": "Exists"}], "tol": [{"key": "s"}]}`},
		{name: "malformed", registry: scheduled, flags: settings.Settings{
			SystemNodeSelector: words("pool a=1 a=2"), SystemNodeTolerations: words("k=v k:NoSchedul"), WorkloadGate: "*", Nodes: -1, StorageClass: "Fast",
		}, want: `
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
  hint: write KEY=VALUE:EFFECT or KEY:EFFECT, as in dedicated=gpu:NoSchedule`},
	})
}

func TestDynamic(t *testing.T) {
	const reader = "manifestFiles: [m.yaml], "
	run(t, showValues, []fixture{
		{name: "moves", refs: overriding("{m: {a: 1}}"), flags: settings.Settings{Dynamic: words("app:m.a app:absent")}, want: `{"m": {}} dynamic {"absent": "", "m": {"a": 1}}`},
		{name: "a child before its parent", refs: overriding("{m: {a: 1, b: 2}}"), flags: settings.Settings{Dynamic: words("app:m.a app:m")},
			want: `{} dynamic {"m": {"a": 1, "b": 2}}`},
		{name: "list item", refs: overriding("{l: [1]}"), flags: settings.Settings{Dynamic: words("app:l[0]")}, want: `
--dynamic app:l[0]: error: a list item cannot be dynamic, since Helm replaces lists whole
  hint: name the list`},
		{name: "no chart", refs: "name: app, manifestFiles: [cm.yaml]", flags: settings.Settings{Dynamic: words("app:a")}, want: `
--dynamic app:a: error: app has no chart: its manifests are rendered when the bundle is built, so --dynamic would have no effect
  hint: give the value with --set`},
		{name: "printed or compared by a manifest", refs: reader + overriding("{printed: a, compared: a, free: a}"), files: testcluster.Files{
			"m.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Values.app.printed }}{{ if eq .Values.app.compared \"b\" }}b{{ end }}",
		}, flags: settings.Settings{Dynamic: words("app:printed app:compared app:free")}, want: `
--dynamic app:compared: error: compared is rendered into c/m.yaml when the bundle is built, so editing it later would not take effect there
  hint: give it its value with --set, and leave out --dynamic
--dynamic app:printed: error: printed is rendered into c/m.yaml when the bundle is built, so editing it later would not take effect there
  hint: give it its value with --set, and leave out --dynamic`},
	})
}

func TestRegistryFeatures(t *testing.T) {
	const gateway, rules = "name: agentgateway, " + remote, `components:
- name: app
  validations:
  - {function: CheckWorkloadSelectorMissing, severity: error, message: pick Pods, conditions: {service: [eks]}}
  - {function: CheckAcceleratedSelectorMissing, severity: info, message: pick nodes}
  - {function: CheckHostMofedWithoutNetworkOperator, message: no MOFED}`
	const networked = "name: app, " + remote + "\nname: network-operator, " + remote
	run(t, showValues, []fixture{
		{name: "default ranges", refs: gateway, want: `{"allowedSourceRanges": ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]}`},
		{name: "the registry beats compat.yaml", refs: gateway, registry: "components: [{name: agentgateway, cidrLists: []}]", want: "{}"},
		{name: "bad ranges", refs: gateway, flags: settings.Settings{Set: words("agentgateway:allowedSourceRanges={0.0.0.0/0,office}")}, want: `
--set agentgateway:allowedSourceRanges={0.0.0.0/0,office}: warning: 0.0.0.0/0 opens agentgateway to every address
  hint: list only the ranges that need it
--set agentgateway:allowedSourceRanges={0.0.0.0/0,office}: error: "office" in allowedSourceRanges is not an address range
  hint: write it as in 192.0.2.0/24`},
		{name: "version annotation", refs: "name: gpu-operator, " + remote + "\nname: nvidia-dra-driver-gpu, " + remote, want: `
{}
{"controller": {"podAnnotations": {"aicr.run/gpu-operator-chart-version": "1.0.0"}}, "kubeletPlugin": {"podAnnotations": {"aicr.run/gpu-operator-chart-version": "1.0.0"}}}`},
		{name: "blank storage class", refs: overriding("{disk: {size: 1Gi}}"), registry: "components: [{name: app, storageClassPaths: [disk.class]}]", want: `
c/overlays/base.yaml:5:35: warning: app claims a volume without a storage class, so the cluster needs a default one
  5 |   - {name: app, overrides: {disk: {size: 1Gi}}, source: oci://r.invalid, version: 1.0.0}
    |                                   ^
  hint: name one with --storage-class
{"disk": {"size": "1Gi"}}`},
		{name: "validations fire", refs: networked, registry: rules, flags: settings.Settings{Set: words("network-operator:enabled=false")}, want: `
c/registry.yaml:6:5: info: app: --accelerated-node-selector is not given
  6 |   - {function: CheckAcceleratedSelectorMissing, severity: info, message: pick nodes}
    |     ^
  hint: pick nodes
c/registry.yaml:7:5: warning: app: network-operator is disabled
  7 |   - {function: CheckHostMofedWithoutNetworkOperator, message: no MOFED}
    |     ^
  hint: no MOFED
{}`},
		{name: "validations are met", refs: networked, registry: rules + "\n  nodeScheduling: {accelerated: {nodeSelectorPaths: [sel]}}", flags: settings.Settings{
			Set: words("network-operator:enabled=false app:driver.rdma.useHostMofed=false"), AcceleratedNodeSelector: words("a=b"),
		}, want: `{"driver": {"rdma": {"useHostMofed": false}}, "sel": {"a": "b"}}`},
	})
	run(t, func(r plan.Release) string {
		text := fmt.Sprintf("%s wait=%t timeout=%s retries=%d", r.Name, r.Wait, r.Timeout, r.Retries)
		manifests, _ := r.Manifests()
		for _, m := range manifests.Files {
			text += " " + m.Name + " " + flow(m.Objects[0].Node.Get("spec", "hard"))
		}
		return text
	}, []fixture{
		{name: "install settings and the GKE quota", refs: "name: kai-scheduler, " + remote,
			registry: "components: [{name: kai-scheduler, gkeCriticalPriority: true}]", flags: settings.Settings{Nodes: 3}, want: `
kai-scheduler-pre wait=true timeout=10m retries=5 gke-critical-pods-quota.yaml {"pods": "96"}
kai-scheduler wait=false timeout=20m retries=1`},
	})
}
