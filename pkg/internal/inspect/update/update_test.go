package update

import (
	"cmp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// notInstalled is the outcome under a method that refuses the old manifest.
const notInstalled = "not installed"

func methods() map[string]Method {
	return map[string]Method{"helm3": HelmPatch, "helm4": HelmApply, "sync": SyncApply, "kubectl": KubectlApply}
}

func parse(t *testing.T, texts ...string) kube.Object {
	t.Helper()
	var n *yml.Node
	for _, text := range texts {
		if text == "" {
			continue
		}
		var d diag.List
		n = yml.Merge(n, yml.ParseOne(&diag.Source{Name: "test.yaml", Text: strings.ReplaceAll(text, "\t", " ")}, &d))
		if d.HasErrors() {
			t.Fatal(d)
		}
	}
	return kube.Object{Node: n}
}

func (u upgrade) change(t *testing.T, method Method, name string) Change {
	t.Helper()
	metadata := "{metadata: {namespace: default, name: " + name + "}}"
	c := Change{
		Method:       method,
		Server:       admit.Server{Minor: 34},
		Old:          parse(t, u.base, u.old, metadata),
		New:          parse(t, u.base, u.new, metadata),
		StorageClass: parse(t, u.class),
	}
	if u.base == aWidget {
		c.Definition = admit.NewDefinition(parse(t, widgetCRD))
	}
	return c
}

func (u upgrade) wantUnder(method Method) string {
	switch method {
	case SyncApply:
		return cmp.Or(u.sync, u.serverSide, u.want)
	case HelmApply:
		return cmp.Or(u.serverSide, u.want)
	}
	return u.want
}

// outcome describes a result in the words of the table.
func outcome(r Result) string {
	switch {
	case r.Replaced:
		return replaced
	case len(r.Faults) == 0:
		return ok
	case r.Faults[0].Tolerated:
		return "lost " + r.Faults[0].Path.String()
	case r.Faults[0].Code == MergeConflict:
		return "conflict " + r.Faults[0].Path.String()
	}
	return "immutable " + r.Faults[0].Path.String()
}

func TestUpgrades(t *testing.T) {
	for _, u := range upgrades() {
		for name, method := range methods() {
			want := u.wantUnder(method)
			if want == notInstalled {
				continue
			}
			r := Play(u.change(t, method, "app"))
			if !strings.HasPrefix(outcome(r), want) {
				t.Errorf("%s, %s: got %s, want %s\n%v", u.name, name, outcome(r), want, r.Faults)
			}
			for _, f := range r.Faults {
				if method == HelmPatch || method == HelmApply && u.serverSide != "" {
					t.Logf("SHOW %s %s: %v", u.name, name, f)
				}
				if f.Hint == "" {
					t.Errorf("%s, %s: no way through for %v", u.name, name, f)
				}
			}
		}
	}
}
