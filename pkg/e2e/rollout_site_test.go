package e2e

import (
	gocmp "cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// atFullSize is true under make e2e-long.
func atFullSize() bool { return os.Getenv("AICR_E2E_LONG") == "1" }

// stack is a site whose bundles hold releases of one chart. That makes a ConfigMap of the release's
// name with one value, and whatever other objects it is given.
type stack struct {
	site
	source string
	// deployer is the default one if empty.
	deployer string
}

// member is one release of a stack.
type member struct {
	name, value, needs, objects string
	// namespace is the site's if empty.
	namespace string
	// fields are more of its componentRef's.
	fields string
}

func newStack(t *testing.T, helm testcluster.Helm) stack {
	t.Helper()
	s := newSite(t, helm)
	chart := testcluster.Chart{Name: "member", Version: "1.0.0", Files: testcluster.Files{
		"values.yaml":           "value: ''\nobjects: ''\n",
		"templates/cm.yaml":     configMap("{{ .Release.Name }}", "v: {{ .Values.value | quote }}"),
		"templates/others.yaml": "{{ .Values.objects }}\n",
	}}
	return stack{site: s, source: testcluster.ServeCharts(t, chart)}
}

// build compiles a bundle, named after the site, into the folder out.
func (s stack) build(out string, members ...member) {
	s.t.Helper()
	const entry = "  - {name: %s, helm: {defaultRepository: %q, defaultChart: member, defaultVersion: 1.0.0, " +
		"defaultNamespace: %s}}\n"
	const ref = "\n    - {name: %s, dependencyRefs: [%s], overrides: {value: %q, objects: %q}, %s}"
	registry := header + "kind: ComponentRegistry\ncomponents:\n"
	refs := "\n  componentRefs:"
	for _, m := range members {
		if m.namespace == "" {
			m.namespace = s.namespace
		}
		registry += fmt.Sprintf(entry, m.name, s.source, m.namespace)
		refs += fmt.Sprintf(ref, m.name, m.needs, m.value, m.objects, m.fields)
	}
	files := catalog(s.source, s.namespace, refs)
	files["registry.yaml"] = registry
	s.bundle(out, files, "--name", s.namespace, "--deployer", gocmp.Or(s.deployer, "helm"))
}

// tryRollback runs aicr rollback in an empty folder.
func (s stack) tryRollback(flags ...string) testcluster.Result {
	s.t.Helper()
	elsewhere := s.Shell
	elsewhere.Dir = s.t.TempDir()
	return elsewhere.Try(binary, append([]string{"rollback", "--name", s.namespace}, flags...)...)
}

func (s stack) rollback(flags ...string) string {
	s.t.Helper()
	result := s.tryRollback(flags...)
	if result.Status != 0 {
		s.t.Fatalf("rollback %q exited %d\n%s%s", flags, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

// wantValues checks which ConfigMaps the namespace has, and their values, given as NAME=VALUE.
func (s stack) wantValues(want ...string) {
	s.t.Helper()
	var got []string
	for _, o := range testcluster.List[testcluster.Object](s.t, s.cluster, corePath(s.namespace, "configmaps")) {
		if value, isMember := o.Data["v"]; isMember {
			got = append(got, o.Metadata.Name+"="+value)
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		s.t.Fatalf("ConfigMaps (-want +got):\n%s", diff)
	}
}

// records returns the labels of the last of Helm's records of each release.
func (s stack) records() map[string]map[string]string {
	s.t.Helper()
	latest := map[string]map[string]string{}
	path := corePath(s.namespace, "secrets?labelSelector=owner%3Dhelm")
	for _, o := range testcluster.List[testcluster.Object](s.t, s.cluster, path) {
		labels := o.Metadata.Labels
		if revisionOf(labels) > revisionOf(latest[labels["name"]]) {
			latest[labels["name"]] = labels
		}
	}
	return latest
}

func revisionOf(labels map[string]string) int {
	number, _ := strconv.Atoi(labels["version"])
	return number
}

// revisions counts the revisions that have been made of the releases that are installed.
func (s stack) revisions() (count int) {
	s.t.Helper()
	for _, labels := range s.records() {
		count += revisionOf(labels)
	}
	return count
}

// wantDeployed checks that just these releases exist, and that each is deployed and the bundle's.
func (s stack) wantDeployed(names ...string) {
	s.t.Helper()
	records := s.records()
	for name, labels := range records {
		isOurs := labels["bundle.aicr/name"] == s.namespace
		if !slices.Contains(names, name) || labels["status"] != "deployed" || !isOurs {
			s.t.Fatalf("want %v deployed, and release %s has the labels %v", names, name, labels)
		}
	}
	if len(records) != len(names) {
		s.t.Fatalf("want %v deployed, got %v", names, records)
	}
}

// history returns each run as "KIND STATUS".
func (s stack) history() []string {
	s.t.Helper()
	var report []struct{ Kind, Status string }
	output := s.Run(binary, "history", "--name", s.namespace, "--format", "json").Stdout
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		s.t.Fatalf("%v in:\n%s", err, output)
	}
	var runs []string
	for _, run := range report {
		runs = append(runs, run.Kind+" "+run.Status)
	}
	return runs
}

func (s stack) wantHistory(want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.history()); diff != "" {
		s.t.Errorf("history (-want +got):\n%s", diff)
	}
}

func (s stack) wantMentions(output string, mentions ...string) {
	s.t.Helper()
	for _, text := range mentions {
		if !strings.Contains(output, text) {
			s.t.Errorf("the output lacks %q:\n%s", text, output)
		}
	}
}

// uids returns the UIDs of objects, none of which may be gone or going.
func (s stack) uids(paths ...string) (uids []string) {
	s.t.Helper()
	for _, path := range paths {
		object, found := s.cluster.Object(s.t, path)
		if !found || object.Metadata.DeletionTimestamp != "" {
			s.t.Fatalf("%s is lost", path)
		}
		uids = append(uids, object.Metadata.UID)
	}
	return uids
}

// watchData returns a check that objects are still the very same.
func (s stack) watchData(paths ...string) func() {
	s.t.Helper()
	before := s.uids(paths...)
	return func() {
		s.t.Helper()
		if !slices.Equal(before, s.uids(paths...)) {
			s.t.Fatalf("one of %v was deleted and made again", paths)
		}
	}
}

func (s stack) claimPath(name string) string {
	return corePath(s.namespace, "persistentvolumeclaims/"+name)
}

func crdPath(group string) string {
	return "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets." + group
}
